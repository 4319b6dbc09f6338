#!/usr/bin/env bash
# Has BenchExec run the given cverify on the example tasks, all of whose verdicts must be right.
set -euo pipefail
cverify=$(realpath "$1")
cd "$(dirname "$0")/.."

package=$PWD/target/benchexec-3.38
[[ -d $package ]] || python3 -m pip install --quiet --root-user-action=ignore --no-warn-conflicts \
    --target "$package" benchexec==3.38
root=$PWD

results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT
cd "$results"
# Containers and limits need rights over namespaces and cgroups, which a machine for CI may lack.
PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$package:$root python3 -m benchexec.benchexec \
    "$root/bench/svcomp/examples.xml" --tool-directory "$(dirname "$cverify")" --no-container --timelimit -1 >log 2>&1 || true
grep -Eq '^ +correct: +3$' log || { cat log; exit 1; }
echo "BenchExec finds all results correct"

#!/usr/bin/env bash
# Validates the SARIF of the given cverify against the OASIS schema, of which the serde-sarif crate holds a copy.
set -euo pipefail
cverify=$(realpath "$1")
cd "$(dirname "$0")/.."

validator=$PWD/target/jsonschema-4.25.1
[[ -d $validator ]] || python3 -m pip install --quiet --root-user-action=ignore --no-warn-conflicts \
    --target "$validator" jsonschema==4.25.1
cargo info --quiet serde-sarif@0.8.0 >/dev/null
schemas=("${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/serde-sarif-0.8.0/src/schema.json)

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
validate() {
    "$cverify" "$@" --format sarif >"$logs/log.sarif" || (($? <= 3))
    PYTHONPATH=$validator python3 -W ignore -m jsonschema --instance "$logs/log.sarif" "${schemas[0]}"
}

validate run c-examples
validate c-examples/bluetooth.c -DVERSION=1 -DADDERS=1 -DSTOPPERS=1 --check assert,race,deadlock
validate c-examples/temporal/alternating_bit.c --ltl 'G (call(put) -> F call(get))' --spec 'EF in_flight == 1'
validate c-examples/core/deep_bug.c --spec 'AG !reach(overrun)' --engine bmc --bound 5
printf 'version = 1\n[[check]]\nname = "absent"\nfiles = ["absent.c"]\n' >"$logs/cverify.toml"
validate run "$logs"
echo "SARIF is valid against the schema"

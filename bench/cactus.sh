#!/usr/bin/env bash
# Draws how many tasks each tool answers rightly within a time, as SVG on standard output.
#   cactus.sh MANIFEST NAME=RESULTS...
# All files are tab-separated. The manifest has columns `id` and `expected`; results have id, verdict and seconds.
set -euo pipefail

manifest=$1
shift

right_answers_by_time() {
    awk -F '\t' '
        NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
        NR == FNR { expected[$column["id"]] = $column["expected"]; next }
        expected[$1] == $2 { print ($3 < 0.01 ? 0.01 : $3) }' "$manifest" "$1" | sort -g
}

{
    echo 'set terminal svg size 720,400 font "sans-serif,14" background "white"'
    echo 'set xlabel "Tasks solved"; set ylabel "Seconds for each"; set logscale y; set grid; set key top left'
    plots=
    for tool in "$@"; do
        plots+="'-' using (\$0 + 1):1 with lines linewidth 2 title '${tool%%=*}', "
    done
    echo "plot ${plots%, }"
    for tool in "$@"; do
        right_answers_by_time "${tool#*=}"
        echo e
    done
} | gnuplot

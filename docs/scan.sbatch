#!/bin/bash
# Scans a tree as a Slurm job array, and merges the shards when all have ended:
#
#   job=$(sbatch --parsable --array=1-40 scan.sbatch compile_commands.json drivers)
#   sbatch --dependency=afterany:"$job" --wrap "cverify merge scan-$job/*.json --report scan-$job"
#
# The cache must be on a file system that all nodes share. A shard that is requeued goes on where it was stopped.
#SBATCH --job-name=cverify
#SBATCH --cpus-per-task=2
#SBATCH --requeue
set -euo pipefail

out=scan-$SLURM_ARRAY_JOB_ID
mkdir -p "$out"
status=0
cverify scan --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --jobs "$SLURM_CPUS_PER_TASK" --cache cverify-cache \
    --report "$out" --format json --output "$out/$SLURM_ARRAY_TASK_ID.json" "$@" || status=$?
# Findings are for the merge to judge. The job fails only if it has no result.
[[ -s $out/$SLURM_ARRAY_TASK_ID.json ]] || exit "$status"

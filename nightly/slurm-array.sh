#!/usr/bin/env bash
# Runs one campaign as a Slurm job array, one shard for each task, and then merges the shards.
#
#   SHARDS=8 nightly/slurm-array.sh /shared/nights/$(date +%F) --time 30m
#
# The directory must be on storage that every node sees. Further arguments go to `gemmfuzz fuzz`. The script waits, and
# exits as `gemmfuzz merge` does.
#
#   SHARDS       tasks in the array (default 4)
#   SBATCH_ARGS  resources of each task (default: one GPU and 16 cores)
#   CORPUS       shared by all shards and all runs (default: `corpus` beside the directory)
#   GEMMFUZZ     the program (default: the one on PATH)
set -euo pipefail

if [[ ${1:-} == --shard-of ]]; then
  exec "$GEMMFUZZ" fuzz --shard "$SLURM_ARRAY_TASK_ID/$SHARDS" --seed "$SEED" --corpus "$CORPUS" \
    --report "$2/shard-$SLURM_ARRAY_TASK_ID" "${@:3}"
fi

mkdir -p "${1:?usage: slurm-array.sh FOLDER [options of gemmfuzz fuzz]}"
directory=$(realpath "$1")
export SHARDS=${SHARDS:-4} SEED=${SEED:-$((RANDOM << 15 | RANDOM))} CORPUS=${CORPUS:-$(dirname "$directory")/corpus}
export GEMMFUZZ=${GEMMFUZZ:-gemmfuzz}
read -ra resources <<<"${SBATCH_ARGS---gpus=1 --cpus-per-task=16}"

shards=()
for ((shard = 0; shard < SHARDS; ++shard)); do shards+=("$directory/shard-$shard"); done
# An earlier night's report must not stand in for a shard that never starts.
rm -f "${shards[@]/%//summary.json}"

# SIGTERM ahead of the time limit lets a shard write its report, which has the shard's status: 3 if it was cut short.
sbatch --wait --job-name=gemmfuzz --array="0-$((SHARDS - 1))" --signal=B:TERM@60 --output="$directory/shard-%a.log" \
  ${resources[@]+"${resources[@]}"} "$0" --shard-of "$directory" "${@:2}" || true
exec "$GEMMFUZZ" merge "${shards[@]}" --corpus "$CORPUS" --report "$directory/merged"

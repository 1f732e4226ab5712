#!/usr/bin/env bash
# Bakes a manifest as a Slurm job array, in a folder that the nodes share.
# Usage: sbatch --wait [--array 1-N] [--cpus-per-task N] slurm.sbatch MANIFEST
#SBATCH --job-name texbake
#SBATCH --array 1-4
#SBATCH --output texbake-%a.log
set -euo pipefail
texbake batch "$1" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --threads "$SLURM_CPUS_ON_NODE" \
  --report "reports/$SLURM_ARRAY_TASK_ID.jsonl"

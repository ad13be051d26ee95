#!/usr/bin/env bash
# Runs a whole recipe as one job, which suits a corpus that fits one node. Submit it again to resume.
#
#   sbatch recipe.sbatch pbsmt --src en --tgt de --train corpus --work run
#
#SBATCH --job-name=mtkit-recipe
#SBATCH --cpus-per-task=16
#SBATCH --mem=32G
#SBATCH --time=8:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120

# The tools use SLURM_CPUS_PER_TASK threads. Only through exec does the signal reach the recipe, which then stops cleanly.
exec mtkit recipe "$@"

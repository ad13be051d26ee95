#!/usr/bin/env bash
# Trains on every GPU of several nodes. The arguments are train-nmt's; submit it again to resume.
#
#   sbatch train-nmt-nodes.sbatch tok.en tok.de --dev dev.en dev.de --codes codes --preset base --output model
#
#SBATCH --job-name=train-nmt
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --gres=gpu:4
#SBATCH --cpus-per-task=8
#SBATCH --mem=64G
#SBATCH --time=24:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=TERM@120

# This script runs on the first node, where the others meet. The port differs between jobs that share a node.
rendezvous=${MASTER_ADDR:-$(hostname)}:$((20000 + SLURM_JOB_ID % 10000))

# torchrun passes TERM on to its workers, and gives them 30 seconds to save.
trap : TERM
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    torchrun --nnodes "$SLURM_NNODES" --nproc-per-node "$SLURM_GPUS_ON_NODE" \
    --rdzv-backend c10d --rdzv-endpoint "$rendezvous" --rdzv-id "$SLURM_JOB_ID" --no-python train-nmt "$@"

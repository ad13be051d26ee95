"""Running work as shards or as Slurm jobs. Slurm does the scheduling; this only submits, waits and checks."""

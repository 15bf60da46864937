"""A researcher's own task or learner, run in other processes so that it can harm nobody else."""

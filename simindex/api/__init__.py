"""The library: arguments in, results out. The commands call nothing else."""

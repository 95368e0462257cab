"""A command from its options to its files: refuse bad targets, run the jobs, write the reports."""

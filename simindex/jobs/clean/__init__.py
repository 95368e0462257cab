"""The corpus without its duplicates, in its own layout and formats."""

"""Finding which passages of a paper come from where."""

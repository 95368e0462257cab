"""Keys to candidates. Nothing here knows of texts or paths."""

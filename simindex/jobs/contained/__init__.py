"""`dedup --contained`: texts that lie inside others."""

"""Exact comparison of texts: Jaccard, passages, attribution and clustering. No I/O."""

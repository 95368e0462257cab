"""Deduplication. Large arrays live in scratch files, so the same tasks run here or on a cluster."""

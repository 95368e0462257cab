"""Segments, manifest and commit: the only code that changes an index folder."""

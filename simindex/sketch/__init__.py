"""Shingles to SimHashes, MinHashes and passage marks."""

"""One module a suite. Each lists its functions in `BENCHMARKS`."""

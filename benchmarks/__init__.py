"""The commands behind every figure in the docs. Each runs as `python -m benchmarks.NAME`."""

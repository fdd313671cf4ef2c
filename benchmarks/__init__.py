"""The measurements behind docs/results.md. Run each with `python -m benchmarks.NAME`."""

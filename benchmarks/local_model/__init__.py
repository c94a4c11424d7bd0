"""Benchmarks of the built-in models: `scores`, `speed` and `first_visit`. docs/local-model.md has the results."""

"""Benchmarks. Each module here is one section: it has a docstring for a title and `run()`, which yields `Row`s."""

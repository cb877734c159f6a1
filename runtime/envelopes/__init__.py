"""Telling frames apart, and finding the generated function for each."""

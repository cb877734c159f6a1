"""Putting generated text on disk."""

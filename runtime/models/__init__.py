"""The bases of the generated pydantic classes."""

"""Telling a model from any other value, without importing pydantic."""


def class_name(value: object) -> str | None:
    """The name of the version-free class that a value is of, or that the user's subclass extends. None if no model."""
    return getattr(type(value), "__class_name__", None)

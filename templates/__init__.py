"""The Jinja templates."""

"""The protocol-neutral code that the generated modules call."""

"""Emitting the classes: `version_free` writes `types`, and `per_revision` the surfaces and the wire TypedDicts."""

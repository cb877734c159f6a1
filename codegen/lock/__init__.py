"""`revgen.lock`: the lowered revisions on disk."""

from .text import Lock, Locked, lock_path, may_be_lock, open_lock, parse_lock, read_lock, write_lock

__all__ = ["Lock", "Locked", "lock_path", "may_be_lock", "open_lock", "parse_lock", "read_lock", "write_lock"]

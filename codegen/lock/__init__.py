"""`revgen.lock`: the lowered revisions on disk."""

from .revisions import lock_path, lock_revisions, revisions_of
from .text import Locked, may_be_lock, read_lock, write_lock

__all__ = ["Locked", "lock_path", "lock_revisions", "may_be_lock", "read_lock", "revisions_of", "write_lock"]

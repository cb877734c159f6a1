"""Joining an extension to the aligned model, which it must leave exactly as it is.

So the extension's definitions are put into copies of its revisions (`linking.py`), those are aligned on their own, and
only what is the extension's is taken from the outcome (`grafting.py`).
"""

from .grafting import graft
from .linking import link

__all__ = ["graft", "link"]

"""What the generator shares with the runtime.

The folder `runtime/` is installed as `revgen.runtime`, but a type checker knows it by the folder's own name.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from runtime.errors import JSON_RPC_CODES
    from runtime.faults import either
else:
    from .runtime.errors import JSON_RPC_CODES
    from .runtime.faults import either

__all__ = ["JSON_RPC_CODES", "either"]

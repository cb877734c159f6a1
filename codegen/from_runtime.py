"""What the generator shares with the runtime.

The folder `runtime/` is installed as `revgen.runtime`, but a type checker knows it by the folder's own name.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from runtime.errors import JSON_RPC_CODES
    from runtime.faults import either
    from runtime.patterns import compile_pattern, matches, tokens
    from runtime.steps.constraints import is_multiple
else:
    from .runtime.errors import JSON_RPC_CODES
    from .runtime.faults import either
    from .runtime.patterns import compile_pattern, matches, tokens
    from .runtime.steps.constraints import is_multiple

__all__ = ["JSON_RPC_CODES", "compile_pattern", "either", "is_multiple", "matches", "tokens"]

"""The exact check behind the surface classes, for what annotations cannot say."""

from typing import Any

from ..explain import protocol_error
from ..faults import Fault
from ..json.values import to_plain_json
from ..limits import DEFAULT_LIMITS
from ..notes import Notes
from ..protocol import Protocol


def verify(protocol: Protocol, revision: str, definition: str, value: Any) -> None:
    """Raise a `ValueError` unless a plain value is of a definition, as the schema has it."""
    try:
        protocol.import_surface_checks()[revision][definition](to_plain_json(value, DEFAULT_LIMITS), Notes())
    except (Fault, RecursionError) as error:
        raise protocol_error(error, protocol.revisions[revision]) from None

"""The exact check behind the surface classes, for what annotations cannot say."""

from typing import Any

from ..._checks import SURFACE_CHECKS
from ..explain import protocol_error
from ..faults import Fault
from ..json.values import vet_within
from ..limits import Limits
from ..notes import Notes


def verify(revision: str, definition: str, value: Any) -> None:
    """Raise a `ValueError` unless a plain value is of a definition, as the schema has it."""
    try:
        SURFACE_CHECKS[revision][definition](vet_within(value, Limits()), Notes())
    except (Fault, RecursionError) as error:
        raise protocol_error(error, revision) from None

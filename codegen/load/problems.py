"""Errors in a schema that say enough for `revgen init` to write the entry that mends them."""

from collections.abc import Sequence

from ..errors import RevgenError


class Correctable(RevgenError):
    """The value at the pointer `at` was most likely meant to be `new`."""

    def __init__(self, error: RevgenError, new: str, at: str | None = None) -> None:
        super().__init__(*error.args)
        self.new = new
        self.at = at or error.pointer


class Unpinned(RevgenError):
    """A reference leads to a URL that the config does not list."""

    def __init__(self, error: RevgenError, url: str) -> None:
        super().__init__(*error.args)
        self.url = url


class Several(RevgenError):
    """All the errors that one pass found. It reads as the first."""

    def __init__(self, errors: Sequence[RevgenError]) -> None:
        self.errors: list[RevgenError] = [
            each for error in errors for each in (error.errors if isinstance(error, Several) else [error])
        ]
        super().__init__(*self.errors[0].args)

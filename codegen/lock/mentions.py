"""The config's names for lowering. One revision may lack any of them, so only all together can show a typo."""

from collections.abc import Iterator, Sequence

from ..config import Config
from ..errors import RevgenError
from ..files import pointer_to, suggest
from ..model.revision import Revision


def check_mentions(config: Config, revisions: Sequence[Revision]) -> None:
    for place, cause, mend in _faults(config, revisions):
        raise RevgenError(str(config.file), pointer_to(place), cause, mend)


def _faults(config: Config, revisions: Sequence[Revision]) -> Iterator[tuple[tuple[str, ...], str, str]]:
    defined = sorted({name for each in revisions for name in each.definitions if name.isidentifier()})
    methods = sorted({method.name for each in revisions for method in each.methods})
    for old, new in config.names.types.items():
        if new not in defined:
            yield ("names", "types", old), f"no revision has a type {old!r} to rename", suggest(old, defined)
    for key, unions in (("requests", config.methods.requests), ("notifications", config.methods.notifications)):
        for sender, union in unions.items():
            if union not in defined:
                yield ("methods", key, sender), f"no revision defines {union!r}", suggest(union, defined)
    for method, results in config.methods.results.items():
        place = ("methods", "results", method)
        if method not in methods:
            yield place, f"no revision has the method {method!r}", suggest(method, methods)
        for result in results:
            if result not in defined:
                yield place, f"no revision defines {result!r}", suggest(result, defined)

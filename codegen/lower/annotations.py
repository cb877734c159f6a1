"""Methods that a schema declares by annotating the definitions of their params and results."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from ..config import AnnotationsSection
from ..files import suggest
from ..model.revision import Envelope, Method
from ..model.types import Enum, Field, Object, Ref, Type, json_text
from ..model.walk import arms
from .catalogue import Catalogue
from .methods import one_each, results_of
from .places import Place

_HERE = ("methods", "annotations")


def annotated_methods(
    catalogue: Catalogue, section: AnnotationsSection, envelope: Envelope, places: Mapping[str, Place]
) -> list[Method]:
    """`places` has the definitions that bear the annotation. Each method gains a definition of its whole message."""
    settings = catalogue.config.methods
    if not places:
        cause = f"no definition of {catalogue.revision.name} has the keyword {section.method!r}"
        raise catalogue.error((*_HERE, "method"), cause, "name the keyword whose value is a method")
    bearers: dict[str, list[str]] = defaultdict(list)
    for name, place in places.items():
        if not place.text(section.method):
            raise place.error(section.method, "this is no method's name", "make it a string")
        bearers[place.text(section.method)].append(name)
    found = []
    for method, names in sorted(bearers.items()):
        answers = [name for name in names if _spelt(name, catalogue).endswith(settings.result_suffix)]
        configured = {catalogue.spellings.get(name) for name in settings.results.get(method, ())}
        calls = [name for name in names if name not in answers and name not in configured]
        if len(calls) != 1:
            raise catalogue.error(
                ("methods", "result_suffix"),
                f"at {catalogue.revision.name}, {method} needs one definition for its params, "
                f"and has {' and '.join(calls) or 'only results'}",
                f"set result_suffix to the ending that marks a result; it is {settings.result_suffix!r}",
            )
        params = calls[0]
        if not answers or configured:
            asks = configured or _spelt(params, catalogue).endswith(settings.request_suffix)
            answers = list(results_of(method, params, catalogue)) if asks else []
        message = _define_message(catalogue, method, params, envelope.request if answers else envelope.notification)
        senders = _senders(catalogue, section, places[params])
        found.append(Method(method, "request" if answers else "notification", senders, message, tuple(answers)))
    return one_each(found, catalogue)


def _spelt(name: str, catalogue: Catalogue) -> str:
    return catalogue.definitions[name].source_name


def _senders(catalogue: Catalogue, section: AnnotationsSection, place: Place) -> tuple[str, ...]:
    side = place.text(section.side)
    if not side:
        cause = f"at {catalogue.revision.name}, #{place.pointer} has no keyword {section.side!r}"
        raise catalogue.error((*_HERE, "side"), cause, suggest(section.side, place.schema))
    if side not in section.senders:
        cause = f"at {catalogue.revision.name}, #{place.pointer} has the side {side!r}, whose senders are not given"
        raise catalogue.error((*_HERE, "senders"), cause, f'add it, as in "{side}" = ["client"]')
    return tuple(section.senders[side])


def _define_message(catalogue: Catalogue, method: str, params: str, envelope: str) -> str:
    shape, definition = catalogue.record(envelope), catalogue.definitions[params]
    assert shape is not None
    optional = "params" not in shape.by_key or not shape.by_key["params"].required
    fields = shape.by_key | {
        "method": Field("method", Enum((json_text(method),)), required=True),
        "params": Field("params", Ref(params), required=not (optional and _asks_nothing(Ref(params), catalogue))),
    }
    message = replace(shape, fields=tuple(fields[key] for key in sorted(fields)))
    return catalogue.define(f"{params}Message", message, definition.pointer, definition.description)


def _asks_nothing(params: Type, catalogue: Catalogue) -> bool:
    """JSON-RPC lets a call leave out params that it has no need of."""
    return any(
        isinstance(shape, Object) and not (shape.min_keys or shape.rules or any(f.required for f in shape.fields))
        for shape in map(catalogue.resolve, arms(params, catalogue.resolve))
    )

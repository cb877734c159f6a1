"""Methods that a schema declares by annotating the definitions of their params and results."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from ..config import AnnotationsSection
from ..files import suggest
from ..model.revision import Envelope, Method
from ..model.types import Enum, Field, Object, Ref, Type, json_text
from ..model.walk import arms
from .methods import merge_senders, results_of
from .subschemas import Subschema
from .symbols import SymbolTable

_CONFIG_PATH = ("methods", "annotations")


def annotated_methods(
    symbols: SymbolTable, section: AnnotationsSection, envelope: Envelope, nodes: Mapping[str, Subschema]
) -> list[Method]:
    """`nodes` has the annotated definitions. A definition of the whole message is added for each method."""
    settings = symbols.config.methods
    if not nodes:
        cause = f"no definition of {symbols.revision.name} has the keyword {section.method!r}"
        raise symbols.error((*_CONFIG_PATH, "method"), cause, "name the keyword whose value is a method")
    names_by_method: dict[str, list[str]] = defaultdict(list)
    for name, node in nodes.items():
        if not node.text(section.method):
            raise node.error(section.method, "this is not the name of a method", "make it a string")
        names_by_method[node.text(section.method)].append(name)
    found = []
    for method, names in sorted(names_by_method.items()):
        results = [name for name in names if _source_name(name, symbols).endswith(settings.result_suffix)]
        configured = {symbols.spellings.get(name) for name in settings.results.get(method, ())}
        params_names = [name for name in names if name not in results and name not in configured]
        if len(params_names) != 1:
            raise symbols.error(
                ("methods", "result_suffix"),
                f"at {symbols.revision.name}, {method} needs one definition for its params, "
                f"and has {' and '.join(params_names) or 'only results'}",
                f"set result_suffix to the ending that marks a result; it is {settings.result_suffix!r}",
            )
        params = params_names[0]
        if not results or configured:
            is_request = configured or _source_name(params, symbols).endswith(settings.request_suffix)
            results = list(results_of(method, params, symbols)) if is_request else []
        message = _define_message(symbols, method, params, envelope.request if results else envelope.notification)
        senders = _senders(symbols, section, nodes[params])
        found.append(Method(method, "request" if results else "notification", senders, message, tuple(results)))
    return merge_senders(found, symbols)


def _source_name(name: str, symbols: SymbolTable) -> str:
    return symbols.definitions[name].source_name


def _senders(symbols: SymbolTable, section: AnnotationsSection, node: Subschema) -> tuple[str, ...]:
    side = node.text(section.side)
    if not side:
        cause = f"at {symbols.revision.name}, #{node.pointer} has no keyword {section.side!r}"
        raise symbols.error((*_CONFIG_PATH, "side"), cause, suggest(section.side, node.schema))
    if side not in section.senders:
        cause = f"at {symbols.revision.name}, #{node.pointer} has the side {side!r}, whose senders are not given"
        raise symbols.error((*_CONFIG_PATH, "senders"), cause, f'add it, as in "{side}" = ["client"]')
    return tuple(section.senders[side])


def _define_message(symbols: SymbolTable, method: str, params: str, envelope: str) -> str:
    shape, definition = symbols.record(envelope), symbols.definitions[params]
    assert shape is not None
    optional = "params" not in shape.by_key or not shape.by_key["params"].required
    fields = shape.by_key | {
        "method": Field("method", Enum((json_text(method),)), required=True),
        "params": Field("params", Ref(params), required=not (optional and _requires_no_key(Ref(params), symbols))),
    }
    message = replace(shape, fields=tuple(fields[key] for key in sorted(fields)))
    return symbols.define(f"{params}Message", message, definition.pointer, definition.description)


def _requires_no_key(params: Type, symbols: SymbolTable) -> bool:
    """Whether `{}` would do as params. JSON-RPC then lets a call leave them out."""
    return any(
        isinstance(shape, Object) and not (shape.min_keys or shape.rules or any(f.required for f in shape.fields))
        for shape in map(symbols.resolve, arms(params, symbols.resolve))
    )

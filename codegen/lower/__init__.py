"""Lower: turn a schema's keywords into the model's types, and find its envelope and methods."""

from ..config import Config
from ..load.source import Source
from ..model.frames import add_frames
from ..model.revision import Envelope, Method, Revision
from .annotations import annotated_methods
from .definitions import Definitions
from .jsonrpc import jsonrpc_envelope
from .methods import listed_methods, with_configured_senders
from .names import Names
from .symbols import SymbolTable
from .tagged import tagged_envelope, tagged_methods


def lower(source: Source, name: str, config: Config) -> Revision:
    names = Names(config)
    definitions = Definitions(source, names, config.descriptions, has_methods=bool(config.envelope))
    symbols = SymbolTable(name, definitions.lower(), names, config)
    envelope, methods = _messages(symbols, definitions)
    ordered = dict(sorted(symbols.definitions.items()))
    openapi = max(each.openapi for each in source.documents.values())
    listed = with_configured_senders(methods, config)
    return add_frames(Revision(name, ordered, listed, envelope, openapi=openapi, annotated=True))


def _messages(symbols: SymbolTable, definitions: Definitions) -> tuple[Envelope | None, list[Method]]:
    section, annotations = symbols.config.envelope, symbols.config.methods.annotations
    if section is None:
        return None, listed_methods(symbols)
    if section.tagged:
        envelope = tagged_envelope(symbols, section.tagged)
        return envelope, tagged_methods(symbols, section.tagged, envelope)
    envelope = jsonrpc_envelope(symbols, section.message, generic=annotations is not None)
    if annotations:
        return envelope, annotated_methods(symbols, annotations, envelope, definitions.annotated(annotations.method))
    return envelope, listed_methods(symbols)

"""Lower: the only stage that reads JSON Schema."""

from ..config import Config
from ..load.source import Source
from ..model.frames import add_frames
from ..model.revision import Envelope, Method, Revision
from .annotations import annotated_methods
from .catalogue import Catalogue
from .definitions import Definitions
from .jsonrpc import jsonrpc_envelope
from .methods import listed_methods, with_configured_senders
from .names import Names
from .tagged import tagged_envelope, tagged_methods


def lower(source: Source, name: str, config: Config) -> Revision:
    names = Names(config)
    definitions = Definitions(source, names, config.descriptions)
    catalogue = Catalogue(name, definitions.lower(), names, config)
    envelope, methods = _messages(catalogue, definitions)
    ordered = dict(sorted(catalogue.definitions.items()))
    return add_frames(Revision(name, ordered, with_configured_senders(methods, config), envelope))


def _messages(catalogue: Catalogue, definitions: Definitions) -> tuple[Envelope | None, list[Method]]:
    section, annotations = catalogue.config.envelope, catalogue.config.methods.annotations
    if section is None:
        return None, listed_methods(catalogue)
    if section.tagged:
        envelope = tagged_envelope(catalogue, section.tagged)
        return envelope, tagged_methods(catalogue, section.tagged, envelope)
    envelope = jsonrpc_envelope(catalogue, section.message, generic=annotations is not None)
    if annotations:
        return envelope, annotated_methods(catalogue, annotations, envelope, definitions.annotated(annotations.method))
    return envelope, listed_methods(catalogue)

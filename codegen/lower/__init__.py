"""Lower: the only stage that reads JSON Schema."""

from dataclasses import replace

from ..config import Config
from ..load.source import Source
from ..model.revision import Revision
from .definitions import Definitions
from .frames import add_frames
from .methods import find_envelope, find_methods, unfold_lone_unions


def lower(source: Source, name: str, config: Config) -> Revision:
    revision = Revision(name, Definitions(source, config.names.types, config.descriptions).lower())
    revision = unfold_lone_unions(revision, config)
    revision = replace(revision, envelope=find_envelope(revision, config), methods=find_methods(revision, config))
    return add_frames(revision)

"""The stages for an extension. It is loaded, lowered and locked as if it were the one revision of a document format."""

from collections.abc import Callable
from pathlib import Path

from ..align import align
from ..align.extensions import graft, link
from ..align.summaries import add_summaries
from ..config import Config, DocsSection, RevisionEntry
from ..files import FindSchemas
from ..load import read_summaries
from ..lock import Lock, Locked
from ..model.extension import Extension
from ..model.merged import Model
from .revisions import load_and_lower


def lower_extension(index: int, config: Config, lock: Lock, read: Callable[[Path], bytes], find: FindSchemas) -> Locked:
    entry = config.extensions[index]
    schema = RevisionEntry(name=entry.name, path=entry.path, url=entry.url, sha256=entry.sha256)
    own = config.for_extension(index, revisions=[schema], errata=entry.errata, names=entry.names)
    return load_and_lower(schema, own, Lock(lock.extensions, damage=lock.damage), read, find).locked


def align_extension(
    index: int, lowered: Locked, model: Model, config: Config, read: Callable[[Path], bytes]
) -> Extension:
    entry = config.extensions[index]
    revisions = [each for each in config.revisions if entry.covers(each.name, config.order)]
    own = config.for_extension(
        index,
        revisions=revisions,
        fields=entry.fields,
        names=entry.names,
        envelope=config.envelope,
        docs=DocsSection(summaries=entry.summaries),
    )
    linked = link(lowered.revision, entry, model, own)
    aligned = add_summaries(align([each.revision for each in linked], own), own, read_summaries(own, read))
    return graft(model, aligned, linked, entry, own)

"""Emitting the classes: the version-free types, one surface a revision, and wire TypedDicts."""

from ...config import Config
from ...model.merged import Model
from ...naming import revision_slug
from ..text import render_template
from .declarations import surface_declarations, version_free_declarations
from .hints import render_hints
from .surfaces import SurfaceModule
from .version_free import render_types
from .wire import WireModule


def render(model: Model, config: Config) -> dict[str, str]:
    """Each file's path in the package, and its unformatted source."""
    free = version_free_declarations(model, config)
    surfaces = {
        revision.name: surface_declarations(revision, view, model, config)
        for revision, view in zip(model.revisions, model.views, strict=True)
    }
    hints = render_hints([each for group in (free, *surfaces.values()) for each in group.values()])
    files = render_types(model, free, hints)
    for revision, declarations in surfaces.items():
        slug = revision_slug(revision)
        files[f"{slug}.py"] = SurfaceModule(revision, declarations, hints).source()
        if config.typed_dicts:
            files[f"wire/{slug}.py"] = WireModule(revision, declarations, hints).source()
    if config.typed_dicts:
        files["wire/__init__.py"] = render_template("wire_init.py.jinja")
    return files

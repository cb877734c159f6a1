"""An extension's classes, and the subclasses that give the protocol's classes its fields."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ...config import Config
from ...model.extension import Extension
from ...model.renaming import with_references
from ..models.annotations import Scope
from ..models.declarations import Declaration, version_free_declarations
from ..models.docstrings import docstring
from ..models.order import groups
from ..models.version_free import layout_arguments
from ..text import render_template

_OF_PROTOCOL = "Base"
"""One of the protocol's names takes this prefix where the extension has the same name."""


class _Scope(Scope):
    """A module of the extension lies one level deeper than those of `types`, and imports from there."""

    def __init__(self, declarations: Sequence[Declaration], extension: Extension, borrowed: dict[str, str]) -> None:
        super().__init__(declarations, {})
        self.prefix = f"{extension.module}."
        self._borrowed = borrowed

    def declared(self, name: str) -> str:
        local = f"_{name}" if name in self._hidden else name
        if name in self._borrowed:
            return self._import("..types", self._borrowed[name], local)
        return local if name in self.forward else self._import("._types", name, local)

    def _import(self, module: str, name: str, local: str) -> str:
        deeper = f".{module}" if module.startswith("..") else module
        return super()._import("._layouts" if module == ".._layouts" else deeper, name, local)


def render(extension: Extension, config: Config) -> dict[str, str]:
    every = version_free_declarations(extension.model, config)
    public = {extension.short(name) for name in every if extension.owns(name)} | extension.additions.keys()
    borrowed = {_unlike(name, public): name for name in every if not extension.owns(name)}
    local = {name: each for each, name in borrowed.items()}

    def localized(declaration: Declaration) -> Declaration:
        def rename(name: str) -> str:
            return local.get(name, extension.short(name))

        renamed = with_references(declaration, rename)
        return replace(renamed, name=rename(declaration.name), bases=tuple(map(rename, declaration.bases)))

    own = {extension.short(name): localized(each) for name, each in every.items() if extension.owns(name)}
    ordered = groups({name: Declaration(name, ()) for name in borrowed} | own)
    declarations = [own[name] for group in ordered for name in group if name in own]
    recursive = {name for group in ordered for name in group if name in own and (group[1:] or name in own[name].needs)}
    subclasses = [
        Declaration(owner, own[extension.short(record)].members, bases=(local[owner],))
        for owner, record in extension.additions.items()
    ]
    layouts = {
        extension.short(name): layout_arguments(each, extension.model, extension.short(name) in recursive)
        for name, each in extension.model.classes.items()
        if extension.owns(name)
    }
    return {
        "__init__.py": render_template(
            "extension/init.py.jinja",
            extension=extension,
            names=sorted(own),
            subclasses=subclasses,
            scope=_Scope(subclasses, extension, borrowed),
            docstring=docstring,
        ),
        "_types.py": render_template(
            "types_module.py.jinja",
            declarations=declarations,
            scope=_Scope(declarations, extension, borrowed),
            docstring=docstring,
        ),
        "_layouts.py": render_template("layouts.py.jinja", layouts=layouts, root="..."),
    }


def _unlike(name: str, taken: Collection[str]) -> str:
    return _unlike(_OF_PROTOCOL + name, taken) if name in taken else name

"""An extension's checks, decoders and encoders. For the protocol's own records they call the protocol's."""

from ...model.algebra import union
from ...model.extension import Extension
from ...model.types import Ref, Type
from ...model.walk import arms
from ...naming import snake
from ..codecs import Steps, render_modules
from ..codecs.checks import Checks
from ..codecs.converters import Converters
from ..codecs.decoders import Decoders
from ..codecs.encoders import Encoders
from ..codecs.expressions import Expression, Helper, Module, Template
from ..codecs.functions import Functions
from ..foreign import Foreign
from ..text import literal

_OWN_MODULES = ("._checks", "._decoders", "._protocol")


class _Borrowing(Converters):
    extension: Extension

    def step(self, type_: Type, keep_foreign: bool = False) -> Expression:
        revision = self.view.revision
        if isinstance(type_, Ref) and not keep_foreign and self.holds_class(type_):
            name = revision.origin(type_).name
            if name.isidentifier() and name not in self.extension.definitions.get(revision.name, ()):
                parts = Helper("PROTOCOL"), literal(revision.name), self.module.removeprefix("_"), literal(name)
                return Template("{}.revisions[{}].{}.named[{}]", parts)
        return super().step(type_, keep_foreign)


class _Decoders(_Borrowing, Decoders):
    pass


class _Encoders(_Borrowing, Encoders):
    pass


def render(extension: Extension) -> dict[str, str]:
    model, functions = extension.model, Functions()
    foreign, checks = Foreign(model), [Checks(view, functions) for view in model.views]
    tables: dict[Module, dict[str, object]] = {}
    decoders: dict[str, Converters] = {}
    encoders: dict[str, Converters] = {}
    for each in checks:
        reading = decoders[each.view.revision.name] = _Decoders(each, model, foreign, decoders)
        writing = encoders[each.view.revision.name] = _Encoders(reading, encoders)
        reading.extension = writing.extension = extension
    for module, by_revision in ((Decoders.module, decoders), (Encoders.module, encoders)):
        tables[module] = {name: _steps(by_revision[name], extension) for name in extension.definitions}
    tables["_checks"] = {}
    return render_modules(functions, tables, model, _from_extension)


def _from_extension(origin: str) -> str:
    """An import of the package's own codecs, as the extension's must write it."""
    return f"..{origin}" if origin.startswith(".") and origin not in _OWN_MODULES else origin


def _steps(converters: Converters, extension: Extension) -> Steps:
    view, revision = converters.view, converters.view.revision
    methods, own = extension.methods[revision.name], extension.definitions[revision.name]
    names = {view.classes[name]: name for name in own if name in view.classes and not revision.definitions[name].base}
    names |= {f"{extension.module}.{name}": name for name in own if name.isidentifier()}
    steps: Steps = {"named": {name: converters.step(Ref(names[name])) for name in sorted(names) if "." in name}}
    steps["calls"] = {
        each.name: converters.step(Ref(revision.framed(each.message))) for each in methods if each.message
    }
    steps["results"] = {}
    for method in methods:
        if method.results:
            results = union(Ref(revision.framed(name)) for name in method.results)
            place = converters.checks.places.add(results, f"result_of_{snake(method.name)}")
            steps["results"][method.name] = converters.step(place)
    if isinstance(converters, Encoders):
        sent = [Ref(revision.framed(name)) for each in methods for name in (each.message, *each.results) if name]
        frames = [arm for each in sent for arm in arms(each, revision.resolve)]
        owners = {owner: arm for arm in reversed(frames) if (owner := view.class_of(arm))}
        steps["by_class"] = {owner: converters.step(owners[owner]) for owner in sorted(owners)}
    return steps

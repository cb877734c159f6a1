"""Putting an extension's definitions and methods into copies of the revisions that it applies to."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ...config import Config, ExtensionEntry, ExtensionMethod
from ...files import suggest
from ...model.algebra import Algebra
from ...model.frames import add_frames
from ...model.merged import Model, View
from ...model.renaming import with_references
from ...model.revision import ROOT, Definition, Method, Revision, spellings
from ...model.types import Enum, Field, Object, Ref, json_text
from ...model.walk import arms, constants
from ...naming import pascal, type_name
from .copies import equal_definitions, has_tag, own_definitions, without_copied_arms


@dataclass(frozen=True)
class Linked:
    revision: Revision
    """The protocol's definitions and methods, and the extension's."""
    added_results: Mapping[str, tuple[str, ...]]
    """By method of the protocol."""
    additions: Mapping[str, str]
    """For each of the protocol's classes that gains fields, the definition that declares them."""


def link(extension: Revision, entry: ExtensionEntry, model: Model, config: Config) -> list[Linked]:
    """`config` is the extension's own. The result has an item for each of its revisions, oldest first."""
    pairs = [pair for pair in zip(model.revisions, model.views, strict=True) if pair[0].name in config.order]
    taken = {name for revision, view in pairs for name in (*revision.definitions, *view.revision.definitions)}
    extension = without_copied_arms(extension)
    # A copy of one revision's definition stands for that definition at all of them.
    copies = {name for each in model.revisions for name in equal_definitions(extension, each, entry.shared)}
    return [_Linker(extension, entry, *pair, copies, taken, config).link() for pair in pairs]


class _Linker:
    def __init__(
        self,
        extension: Revision,
        entry: ExtensionEntry,
        base: Revision,
        view: View,
        copies: set[str],
        taken: set[str],
        config: Config,
    ) -> None:
        self._entry, self._base, self._view, self._config = entry, base, view, config
        self._in_base = spellings(base.definitions.values())
        shared = self._shared(extension, copies)
        own = own_definitions(extension, shared)
        self._taken = taken | extension.definitions.keys()
        names = shared | {name: self._free_name(name) if name in taken else name for name in own}
        self._in_extension = {
            spelling: names[name]
            for spelling, name in spellings(extension.definitions.values()).items()
            if name in names
        }
        self._definitions = {
            name: _with_fixed_name(each, view) for name, each in base.definitions.items() if each.origin != "frame"
        }
        self._definitions |= {names[name]: _renamed(extension.definitions[name], names) for name in own}
        self._revision = replace(base, definitions=self._definitions)

    def link(self) -> Linked:
        self._check_fields()
        for name, parent in self._entry.inherit.items():
            self._inherit(name, parent)
        methods, added = list(self._base.methods), {}
        for name, given in self._entry.methods.items():
            results = tuple(self._any_named(each, "methods", name, "results") for each in given.results)
            if given.senders:
                methods.append(self._new_method(name, given, results))
            else:
                added[name] = self._checked_results(name, results)
                methods = [
                    replace(each, results=each.results + results) if _is_request(each, name) else each
                    for each in methods
                ]
        additions = dict(self._addition(target, record) for target, record in self._entry.adds.items())
        revision = replace(self._revision, definitions=dict(sorted(self._definitions.items())), methods=tuple(methods))
        return Linked(add_frames(revision), added, additions)

    def _shared(self, extension: Revision, copies: set[str]) -> dict[str, str]:
        """Those of the extension's copies that this revision has, each with its name here."""
        in_extension = spellings(extension.definitions.values())
        listed = {
            self._named(name, in_extension, "the extension", "shared"): self._base_named(name, "shared")
            for name in self._entry.shared
        }
        return {name: self._in_base[name] for name in sorted(copies) if name in self._in_base} | listed

    def _free_name(self, name: str) -> str:
        while name in self._taken:
            name = pascal(self._entry.module_name) + name
        self._taken.add(name)
        return name

    def _named(self, spelling: str, known: Mapping[str, str], where: str, *path: str) -> str:
        if spelling not in known:
            raise self._config.error(path, f"{where} does not define {spelling}", suggest(spelling, known))
        return known[spelling]

    def _base_named(self, spelling: str, *path: str) -> str:
        return self._named(spelling, self._in_base, self._base.name, *path)

    def _any_named(self, spelling: str, *path: str) -> str:
        return self._named(spelling, self._in_base | self._in_extension, "the extension", *path)

    def _own_record(self, spelling: str, *path: str) -> tuple[str, Object]:
        found = self._revision.origin(Ref(self._named(spelling, self._in_extension, "the extension", *path)))
        if found.name in self._base.definitions or not isinstance(found.type, Object) or not found.is_class:
            cause = f"{spelling} is not one of the extension's own records"
            raise self._config.error(path, cause, "name an object with properties that the protocol does not have")
        return found.name, found.type

    def _check_fields(self) -> None:
        for index, entry in enumerate(self._entry.fields):
            for owner in (at.partition(".")[0] for at in entry.at):
                if owner in self._in_base:
                    cause = f"{owner} is the protocol's, which an extension leaves as it is"
                    fix = "move the entry to the top level, or name the extension's class as it is generated"
                    raise self._config.error(("fields", index, "at"), cause, fix)

    def _inherit(self, spelling: str, parent: str) -> None:
        name, shape = self._own_record(spelling, "inherit", spelling)
        inherited = self._revision.resolve(Ref(self._base_named(parent, "inherit", spelling)))
        merged = Algebra(self._revision.resolve).intersect(shape, inherited)
        if not isinstance(merged, Object):
            cause = f"at {self._base.name}, {spelling} and {parent} do not make one record"
            raise self._config.error(("inherit", spelling), cause, "name a record that agrees with it")
        self._definitions[name] = replace(self._definitions[name], type=replace(merged, hint=""))

    def _new_method(self, name: str, given: ExtensionMethod, results: tuple[str, ...]) -> Method:
        assert self._base.envelope
        method = Method(name, "request" if results else "notification", tuple(given.senders), "", results)
        if any(each.name == name for each in self._base.methods):
            fix = "start the extension at a later revision with since, or give only the results to add"
            raise self._config.error(("methods", name), f"{self._base.name} has the method {name!r} already", fix)
        keys = self._base.envelope.parts(method.kind)
        fixed = Field(keys.method, Enum((json_text(name),)), required=True)
        if given.message:
            message, shape = self._own_record(given.message, "methods", name, "message")
            if constants(shape, self._revision.resolve).get(keys.method) != name:
                cause = f"{given.message} does not fix {keys.method!r} to {name!r}"
                raise self._config.error(("methods", name), cause, "name the whole message, or else give params")
            return replace(method, message=message)
        fields = [fixed]
        if given.params:
            fields.append(Field(keys.params, Ref(self._any_named(given.params, "methods", name, "params")), True))
        message = self._free_name(type_name(f"{name} {method.kind}"))
        shape = Object(tuple(sorted(fields, key=lambda each: each.key)))
        self._definitions[message] = Definition(message, shape, "schema", f"/$defs/{message}", message)
        return replace(method, message=message)

    def _checked_results(self, method: str, results: tuple[str, ...]) -> tuple[str, ...]:
        """A result that is added to one of the protocol's methods is recognised by its constants."""
        requests = [each.name for each in self._base.methods if each.kind == "request"]
        if method not in requests:
            fix = f"give senders if the method is the extension's own, or {suggest(method, requests)}"
            raise self._config.error(("methods", method), f"{self._base.name} has no request {method!r}", fix)
        resolve = self._revision.resolve
        for name in results:
            shapes = [resolve(arm) for arm in arms(Ref(name), resolve)]
            if not all(isinstance(each, Object) and has_tag(each, self._revision) for each in shapes):
                cause = f"{name} has no required constant, so nothing tells it from the other results of {method}"
                raise self._config.error(("methods", method, "results"), cause, "give it one by an erratum")
        return results

    def _addition(self, target: str, record: str) -> tuple[str, str]:
        owner = self._view.class_of(Ref(self._base_named(target, "adds", target)))
        name, shape = self._own_record(record, "adds", target)
        if owner is None:
            raise self._config.error(("adds", target), f"{target} is not a record", "name an object with properties")
        for field in shape.fields:
            if field.required:
                cause = f"{record} requires {field.key!r}, which a peer need not send unless it uses the extension"
                raise self._config.error(("adds", target), cause, "make it optional by an erratum")
        return owner, name


def _is_request(method: Method, name: str) -> bool:
    return (method.name, method.kind) == (name, "request")


def _renamed(definition: Definition, names: Mapping[str, str]) -> Definition:
    name, type_ = names[definition.name], with_references(definition.type, names.__getitem__)
    if isinstance(type_, Object):
        type_ = replace(type_, hint=names.get(type_.hint, ""))
    definition = replace(definition, name=name, type=type_, tags=names.get(definition.tags, ""))
    if definition.origin == "schema" and not definition.renamed:
        return replace(definition, pointer=f"/$defs/{name}", source_name=name)
    return definition


def _with_fixed_name(definition: Definition, view: View) -> Definition:
    """One of the protocol's definitions, in a form that aligning does not rename. It has its configured defaults."""
    name, shape = definition.name, definition.type
    configured = view.revision.definitions.get(name, definition).type
    if isinstance(shape, Object) and isinstance(configured, Object):
        fields = (replace(each, default=configured.by_key.get(each.key, each).default) for each in shape.fields)
        shape = replace(shape, fields=tuple(fields))
    return Definition(name, shape, "schema", "" if name == ROOT else f"/$defs/{name}", name)

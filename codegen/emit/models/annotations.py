"""The annotations of one module of `types`, and the imports that they need."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ...model.types import Anything, Array, Boolean, Enum, Null, Number, Object, Ref, String, Type
from ...model.walk import arms
from ..text import literal
from .declarations import Declaration, Member
from .order import forward_references, hidden_names
from .scalars import among_arguments, enum_annotation, number_annotation

_HELPERS = {
    "typing": ("TYPE_CHECKING", "Annotated", "Any", "ClassVar", "Literal", "TypeAlias", "Union", "cast"),
    "pydantic": ("Field", "StrictBool"),
    "typing_extensions": ("TypeAliasType",),
    ".._layouts": ("LAYOUTS",),
    ".._protocol": ("PROTOCOL",),
    ".._runtime.models.special": ("EMBEDDED", "NoneIfEmbedded"),
    ".._runtime.models.model": ("Model",),
    ".._runtime.models.scalars": ("Among", "Integer", "Nothing", "Number"),
}
_MODULE_OF_HELPER = {name: module for module, names in _HELPERS.items() for name in names}


class Scope:
    """The names of one module. It remembers what it has to import for the annotations that it writes."""

    prefix = ""
    """What the runtime puts before the name of each of its classes."""

    def __init__(self, declarations: Sequence[Declaration], modules: Mapping[str, str]) -> None:
        self._imports: dict[str, set[str]] = defaultdict(set)
        self.forward = forward_references(declarations)
        self._modules = modules
        self._hidden = hidden_names(declarations)
        self._taken = self._hidden.union(self.forward, *(each.needs for each in declarations))

    def imports(self) -> list[dict[str, list[str]]]:
        """The names from each module, in three sections: the standard library, other packages, and this one."""
        sections: list[dict[str, list[str]]] = [{}, {}, {}]
        for module, names in sorted(self._imports.items()):
            sections[0 if module == "typing" else 2 if module.startswith(".") else 1][module] = sorted(names)
        return [each for each in sections if each]

    def helper(self, name: str) -> str:
        """Import one of our own names. It takes an underscore if the schema uses that name too."""
        return self._import(_MODULE_OF_HELPER[name], name, f"_{name}" if name in self._taken else name)

    def declared(self, name: str) -> str:
        """The name for a declaration, which is imported if another module has it."""
        local = f"_{name}" if name in self._hidden else name
        return local if name in self.forward else self._import(f".{self._modules[name]}", name, local)

    def annotation(self, type_: Type, user: Declaration) -> str:
        return self._union(self._arm(arm, user) for arm in arms(type_, lambda each: each) or [type_])

    def value(self, type_: Type) -> str:
        """A type as an expression that runs once the module is loaded, and so needs no forward reference."""
        return self.annotation(type_, Declaration("", type_))

    def attribute(self, member: Member, user: Declaration) -> str:
        """The alias is in the annotation, so that type checkers take the attribute's name as the keyword."""
        annotation = self.annotation(member.type if member.is_required_in_frame else member.type_when_read, user)
        if member.is_required_in_frame:
            annotation = f"{self.helper('NoneIfEmbedded')}[{annotation}]"
        settings = [f"alias={literal(member.key)}"] if member.key != member.name else []
        settings += [f"description={literal(member.summary)}"] if member.summary else []
        if settings:
            annotation = f"{self.helper('Annotated')}[{annotation}, {self.helper('Field')}({', '.join(settings)})]"
        if member.is_required_in_frame:
            return f"{member.name}: {annotation} = {self.helper('EMBEDDED')}"
        if member.required:
            return f"{member.name}: {annotation}"
        default = literal(value := json.loads(member.default or "null"))
        if isinstance(value, list | dict):
            # pydantic copies it for each instance. Without the cast, mypy takes `["a"]` for no list of literals.
            default = f"{self.helper('cast')}({self.helper('Any')}, {default})"
            default = f"{self.helper('Field')}(default={default}{', validate_default=True' * member.has_model_default})"
        return f"{member.name}: {annotation} = {default}"

    def _arm(self, type_: Type, user: Declaration) -> str:
        match type_:
            case Anything():
                return self.helper("Any")
            case Ref(name):
                return literal(self.declared(name)) if name in self.forward.get(user.name, ()) else self.declared(name)
            case Null():
                return "None"
            case Boolean():
                # An alias is also used alone, where no model's config makes it strict.
                return "bool" if user.is_class else self.helper("StrictBool")
            case Number():
                return self.helper(number_annotation(type_))
            case String():
                return "str"
            case Enum():
                return self._enum(type_, user)
            case Array(items):
                return f"list[{self.annotation(items, user)}]"
            case Object(extra=extra):
                return f"dict[str, {self.annotation(extra, user)}]"
        return self.helper("Nothing")

    def _enum(self, enum: Enum, user: Declaration) -> str:
        annotation = self._union(
            f"{self.helper('Literal')}{literal(list(arm.values))}" if isinstance(arm, Enum) else self._arm(arm, user)
            for arm in arms(enum_annotation(enum), lambda each: each)
        )
        among = among_arguments(enum)
        return f"{self.helper('Annotated')}[{annotation}, {self.helper('Among')}({among})]" if among else annotation

    def _union(self, annotations: Iterable[str]) -> str:
        ordered = sorted(dict.fromkeys(annotations), key=lambda arm: arm == "None")
        # `|` does not take the string of a forward reference.
        if len(ordered) > 1 and any(arm.startswith('"') for arm in ordered):
            return f"{self.helper('Union')}[{', '.join(ordered)}]"
        return " | ".join(ordered)

    def _import(self, module: str, name: str, local: str) -> str:
        self._imports[module].add(name if name == local else f"{name} as {local}")
        return local

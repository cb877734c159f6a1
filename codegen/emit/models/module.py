"""One generated module: the names in its scope, and its annotations spelt with them."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ...model.types import Boolean, Enum, Nothing, Number, Ref, String, Type
from ...model.walk import kind_of
from ..text import literal, render_template
from .declarations import Declaration, Declarations, Member
from .docstrings import docstring
from .hints import Hints

_HELPERS = {
    "typing": ("Annotated", "Any", "Literal", "NoReturn", "TypeAlias", "Union"),
    "pydantic": ("Field", "StrictBool"),
    "typing_extensions": ("NotRequired", "TypeAliasType", "TypedDict"),
    "._layouts": ("LAYOUTS",),
    "._runtime.models.model": ("Model",),
    "._runtime.models.scalars": ("Among", "Integer", "Nothing", "Number", "PlainInteger", "Within"),
    "._runtime.models.surface": ("IMPLIED", "Omittable", "Surface", "Verified"),
}
_HOME = {name: module for module, names in _HELPERS.items() for name in names}
_BOUNDS = {"minimum": "ge", "above": "gt", "maximum": "le", "below": "lt"}


@dataclass(frozen=True)
class Line:
    """A statement and its docstring."""

    code: str
    doc: str = ""


@dataclass(frozen=True)
class Block:
    """A top-level statement, simple or with a body."""

    head: Line
    body: Sequence[Line] | None = None
    otherwise: str = ""
    """The `else` of an `if`."""

    @property
    def is_class(self) -> bool:
        return self.head.code.startswith("class ")


class Module:
    """Lays out declarations in the order given. A subclass says what a class looks like."""

    root = ""
    """The dots that lead from this module's package to the generated one."""

    def __init__(self, declarations: Declarations, names: Sequence[str], hints: Hints) -> None:
        self.declarations = declarations
        self.pragmas: list[str] = []
        self._own = [declarations[name] for name in names]
        self._hints = hints
        self._pending = set(names)
        self._in_alias = False
        self._imports: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._attributes = {member.name for each in self._own for member in each.members}
        self._taken = self._attributes.union(names, *(each.needs for each in self._own))

    def class_block(self, declaration: Declaration, hints: Sequence[ast.expr]) -> Block:
        raise NotImplementedError

    def alias_value(self, declaration: Declaration, hint: str) -> str:
        return hint

    def render(self, doc: str, homes: Mapping[str, str] | None = None) -> str:
        """The source. `homes` has the sibling module of each name to import; without it, all is public."""
        for name in {name for each in self._own for name in each.needs} - self._pending:
            self._imports[f".{(homes or {})[name]}"].add((name, self.local(name)))
        blocks = []
        for each in self._own:
            self._in_alias = not each.is_class
            hints = self._hints.of(each)
            blocks.append(self.class_block(each, hints) if each.is_class else self._alias_block(each, hints[0]))
            self._pending.remove(each.name)
            if self.local(each.name) != each.name:
                blocks.append(Block(Line(f"{self.local(each.name)}: {self.helper('TypeAlias')} = {each.name}")))
        return render_template(
            "classes.py.jinja",
            doc=docstring([doc]),
            pragmas=self.pragmas,
            imports=_sections(self._imports),
            public=sorted(each.name for each in self._own) if homes is None else None,
            blocks=blocks,
        )

    def helper(self, name: str) -> str:
        """Import one of our own names. It takes an underscore if the schema has a use for it."""
        home, local = _HOME[name], f"_{name}" if name in self._taken else name
        self._imports[self.root + home if home.startswith(".") else home].add((name, local))
        return local

    def local(self, name: str) -> str:
        """In a script without case, a type and an attribute can share a name, and the attribute would hide it."""
        return f"_{name}" if name in self._attributes else name

    def annotated(self, hint: str, *metadata: str) -> str:
        return f"{self.helper('Annotated')}[{', '.join((hint, *metadata))}]" if metadata else hint

    def attribute(self, member: Member, hint: str, default: str | None) -> Line:
        """A field of a pydantic model. Its alias is in the annotation, so type checkers take the attribute's name."""
        if member.key != member.name:
            hint = self.annotated(hint, f"{self.helper('Field')}(alias={literal(member.key)})")
        code = f"{member.name}: {hint}" + (f" = {default}" if default else "")
        return Line(code, docstring(member.doc, "    "))

    def spell(self, hint: ast.expr, *, null: bool = True) -> str:
        """An annotation; with `null` false, less the None that only stands for an absence."""
        arms = dict.fromkeys(each for arm in _arms(hint) for each in self._spell_arm(arm))
        if len(arms) > 1 and (not null or any(isinstance(arm, ast.Name) and arm.id == "Any" for arm in _arms(hint))):
            arms.pop("None", None)
        return self.union(arms)

    def union(self, arms: Iterable[str]) -> str:
        ordered = sorted(dict.fromkeys(arms), key=lambda arm: arm == "None")
        if len(ordered) > 1 and any(arm.startswith('"') for arm in ordered):
            return f"{self.helper('Union')}[{', '.join(ordered)}]"
        return " | ".join(ordered)

    def _spell_arm(self, arm: ast.expr) -> list[str]:
        match arm:
            case ast.Constant(value):
                return [literal(value)]
            case ast.Name(name) if name in self._hints.custom:
                return self.custom(self._hints.custom[name])
            case ast.Name(name):
                return [self.helper(name) if name in _HOME else name]
            case ast.Subscript(generic, inner):
                arguments = inner.elts if isinstance(inner, ast.Tuple) else [inner]
                return [f"{self.spell(generic)}[{', '.join(map(self.spell, arguments))}]"]
        raise AssertionError(f"datamodel-code-generator wrote an unexpected annotation: {ast.unparse(arm)}")

    def custom(self, type_: Type) -> list[str]:
        """The arms for a type that was exported as a custom one."""
        match type_:
            case Ref(name):
                return [literal(self.local(name)) if name in self._pending else self.local(name)]
            case Boolean():
                # An alias is also used alone, where no model's config makes it strict.
                return [self.helper("StrictBool") if self._in_alias else "bool"]
            case Number():
                name = "PlainInteger" if type_.no_fraction else "Integer" if type_.integer else "Number"
                bounds = {word: getattr(type_, at) for at, word in _BOUNDS.items()}
                return [self._limited(self.helper(name), "Within", bounds)]
            case String():
                lengths = {"min_length": type_.min_length or None, "max_length": type_.max_length}
                return [self._limited("str", "Field", lengths)]
            case Enum():
                among = f"{self.helper('Among')}({', '.join(map(literal, type_.values))})"
                return [self.annotated(self.union(self.enum_arms(type_)), among)]
        assert isinstance(type_, Nothing), type_
        return [self.helper("Nothing")]

    def enum_arms(self, enum: Enum) -> list[str]:
        """What a type checker can be told of constants. A `Literal` holds no float, list or dict."""
        listed = [literal(value) for value in enum.values if isinstance(value, str | int)]
        arms = [f"{self.helper('Literal')}[{', '.join(listed)}]"] if listed else []
        for value in enum.values:
            if not isinstance(value, str | int):
                hint = {"null": "None", "number": "float", "array": "list[{}]", "object": "dict[str, {}]"}[
                    kind_of(value)
                ]
                arms.append(hint.format(self.helper("Any")) if "{}" in hint else hint)
        return arms

    def _limited(self, hint: str, marker: str, limits: Mapping[str, object]) -> str:
        given = ", ".join(f"{word}={literal(value)}" for word, value in limits.items() if value is not None)
        return self.annotated(hint, f"{self.helper(marker)}({given})") if given else hint

    def _alias_block(self, declaration: Declaration, hint: ast.expr) -> Block:
        name, value = declaration.name, self.alias_value(declaration, self.spell(hint))
        plain = f"{name}: {self.helper('TypeAlias')} = {value}"
        if self._pending.isdisjoint(declaration.needs):
            return Block(Line(plain, docstring(declaration.doc)))
        # A recursive alias: pydantic follows only the second form, and mypy only the first.
        return Block(
            Line("if typing.TYPE_CHECKING:"),
            [Line(plain, docstring(declaration.doc, "    "))],
            otherwise=f"{name} = {self.helper('TypeAliasType')}({literal(name)}, {value})",
        )


def _arms(hint: ast.expr) -> list[ast.expr]:
    arms = []
    while isinstance(hint, ast.BinOp):
        arms.append(hint.right)
        hint = hint.left
    return [hint, *reversed(arms)]


def _sections(imports: Mapping[str, set[tuple[str, str]]]) -> list[list[str]]:
    """Import statements as isort has them: the standard library, other packages, then this one."""
    sections: list[list[str]] = [[], [], []]
    for module in sorted(imports, key=lambda each: (not each.startswith(".."), each)):
        names = sorted(imports[module], key=lambda pair: (not pair[0].isupper(), pair[0].lower()))
        statements = [f"{name} as {local}" for name, local in names if name != local]
        if plain := [name for name, local in names if name == local]:
            statements.insert(0 if names[0][0] == plain[0] else len(statements), ", ".join(plain))
        section = sections[0 if module == "typing" else 2 if module.startswith(".") else 1]
        section.extend(f"from {module} import {each}" for each in statements)
    return [each for each in sections if each]

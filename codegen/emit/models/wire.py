"""Wire TypedDicts: one revision's definitions as plain data, under their wire keys."""

import ast
import keyword
from collections.abc import Sequence

from ...model.types import Boolean, Enum, Nothing, Number, String, Type
from ..text import literal
from .declarations import Declaration
from .docstrings import docstring
from .module import Block, Line
from .surfaces import RevisionModule

_BUILTIN_HINTS = frozenset({"bool", "dict", "float", "int", "list", "str"})


class WireModule(RevisionModule):
    root = "."

    def source(self) -> str:
        return self.render(f"Revision {self.revision} as TypedDicts, for code that keeps plain dicts.")

    def class_block(self, declaration: Declaration, hints: Sequence[ast.expr]) -> Block:
        name, typed_dict = declaration.name, self.helper("TypedDict")
        items = {}
        for member, hint in zip(declaration.members, hints, strict=True):
            stated = self.spell(hint, null=member.states_null)
            items[member] = stated if member.required else f"{self.helper('NotRequired')}[{stated}]"
        if all(self._can_be_written_bare(member.key) for member in items):
            body = [Line(f"{member.key}: {hint}", docstring(member.doc, "    ")) for member, hint in items.items()]
            return Block(Line(f"class {name}({typed_dict}):", docstring(declaration.doc, "    ")), body)
        if any(member.key == "" for member in items) or typed_dict != "TypedDict":
            # pyright takes no empty key, and no recursion in this form if `TypedDict` goes by another name.
            self.pragmas = ["pyright: reportGeneralTypeIssues=false, reportInvalidTypeForm=false"]
        fields = ", ".join(f"{literal(member.key)}: {hint}" for member, hint in items.items())
        return Block(Line(f"{name} = {typed_dict}({literal(name)}, {{{fields}}})", docstring(declaration.doc)))

    def custom(self, type_: Type) -> list[str]:
        match type_:
            case Boolean():
                return ["bool"]
            case Number():
                return ["int" if type_.integer else "float"]
            case String():
                return ["str"]
            case Enum():
                return self.enum_arms(type_)
            case Nothing():
                return [self.helper("NoReturn")]
        return super().custom(type_)

    def _can_be_written_bare(self, key: str) -> bool:
        """In a class body Python mangles `__key` and normalises non-ASCII, and a key could hide a type."""
        plain = key.isascii() and key.isidentifier() and not keyword.iskeyword(key) and not key.startswith("__")
        return (
            plain and key not in _BUILTIN_HINTS and key not in self.declarations and not key.lstrip("_")[:1].isupper()
        )

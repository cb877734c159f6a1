"""A surface: pydantic models that are exact for one revision."""

import ast
import json
from collections.abc import Sequence

from ...model.types import ANYTHING
from ..text import literal
from .declarations import Declaration, Declarations
from .docstrings import docstring
from .hints import Hints
from .module import Block, Line, Module
from .order import groups


class RevisionModule(Module):
    """A module with every definition of one revision."""

    def __init__(self, revision: str, declarations: Declarations, hints: Hints) -> None:
        super().__init__(declarations, [name for group in groups(declarations) for name in group], hints)
        self.revision = revision


class SurfaceModule(RevisionModule):
    def source(self) -> str:
        return self.render(
            f"Revision {self.revision} alone, as pydantic models that accept exactly what its schema does."
        )

    def class_block(self, declaration: Declaration, hints: Sequence[ast.expr]) -> Block:
        members = declaration.members
        facts = {
            "__keys__": {each.name: each.key for each in members if each.name != each.key},
            "__tags__": {each.key: json.loads(each.default) for each in members if each.default},
            "__nullable__": tuple(each.name for each in members if each.nullable),
        }
        body = [Line(f"{name} = {literal(value)}") for name, value in facts.items() if value]
        if not declaration.exact:
            body.append(Line(f"__verified__ = {self._verified(declaration)}"))
        for member, hint in zip(members, hints, strict=True):
            stated = self.spell(hint, null=member.states_null)
            if member.required:
                default = self.helper("IMPLIED") if member.default else None
            else:
                default = "None"
                if not member.states_null and member.type != ANYTHING:
                    stated = f"{self.helper('Omittable')}[{stated}]"
            body.append(self.attribute(member, stated, default))
        head = f"class {declaration.name}({self.helper('Surface')}):"
        return Block(Line(head, docstring(declaration.doc, "    ")), body)

    def alias_value(self, declaration: Declaration, hint: str) -> str:
        return hint if declaration.exact else self.annotated(hint, self._verified(declaration))

    def _verified(self, declaration: Declaration) -> str:
        return f"{self.helper('Verified')}({literal(self.revision)}, {literal(declaration.name)})"

"""The `types` package: one private module a class or cycle, loaded on first use; and the layouts."""

import ast
import json
from collections.abc import Sequence

from ...model.merged import Class, Model
from ...naming import snake
from ..text import literal, render_template
from .declarations import Declaration, Declarations
from .docstrings import docstring
from .hints import Hints
from .module import Block, Line, Module
from .order import groups

_DEEPEST_IMPORT = 24
"""Each import in a chain takes several of Python's frames, so whatever lies deeper shares one module."""


class TypesModule(Module):
    root = "."

    def class_block(self, declaration: Declaration, hints: Sequence[ast.expr]) -> Block:
        name = literal(declaration.name)
        body = [Line(f"__kind__ = {name}"), Line(f"__layout__ = {self.helper('LAYOUTS')}[{name}]")]
        for member, hint in zip(declaration.members, hints, strict=True):
            default = None if member.required else literal(json.loads(member.default or "null"))
            body.append(self.attribute(member, self.spell(hint), default))
        spelt = {member.name: hint for member, hint in zip(declaration.members, hints, strict=True)}
        for synonym, attribute in declaration.synonyms:
            getter = f"def {synonym}(self) -> {self.spell(spelt[attribute])}:"
            body += [Line("@property"), Line(getter, f"    return self.{attribute}")]
        if declaration.base:
            # A message narrows the fields of its envelope.
            self.pragmas = [
                'mypy: disable-error-code="assignment"',
                "pyright: reportIncompatibleVariableOverride=false, reportGeneralTypeIssues=false",
            ]
        base = self.local(declaration.base) if declaration.base else self.helper("Model")
        return Block(Line(f"class {declaration.name}({base}):", docstring(declaration.doc, "    ")), body)


def render_types(model: Model, declarations: Declarations, hints: Hints) -> dict[str, str]:
    modules = _modules(declarations)
    homes = {name: module for module, names in modules.items() for name in names}
    files = {
        f"types/{module}.py": TypesModule(declarations, names, hints).render(
            "Part of `types`; import from there.", homes
        )
        for module, names in modules.items()
    }
    files["types/__init__.py"] = render_template("types_init.py.jinja", modules=modules, homes=homes)
    files["_layouts.py"] = render_template(
        "layouts.py.jinja", layouts={name: _layout_arguments(each) for name, each in model.classes.items()}
    )
    return files


def _modules(declarations: Declarations) -> dict[str, list[str]]:
    modules: dict[str, list[str]] = {}
    depths: dict[str, int] = {}
    deep: list[str] = []
    for group in groups(declarations):
        depth = 1 + max((depths.get(each, 0) for name in group for each in declarations[name].needs), default=0)
        depths |= dict.fromkeys(group, depth)
        if depth > _DEEPEST_IMPORT:
            deep += group
        else:
            modules[_file_name(group[0], modules)] = group
    if deep:
        modules[_file_name("Deep", modules)] = deep
    return modules


def _file_name(name: str, taken: dict[str, list[str]]) -> str:
    """Short, lower-case ASCII, so that every file system takes it as it is."""
    stem = "_" + snake(name).encode("ascii", "backslashreplace").decode().replace("\\", "")[:80]
    while stem in taken:
        stem += "_"
    return stem


def _layout_arguments(class_: Class) -> list[str]:
    attributes = class_.attributes
    options = {
        "defaults": {each.name: json.loads(each.default) for each in attributes if each.default},
        "tags": [each.name for each in attributes if each.tag],
        "nullable": [each.name for each in attributes if each.nullable],
    }
    keys = {each.name: each.key for each in attributes}
    return [
        literal(class_.name),
        literal(keys),
        *(f"{word}={literal(value)}" for word, value in options.items() if value),
    ]

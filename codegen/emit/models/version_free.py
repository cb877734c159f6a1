"""The `types` package: one private module a class or cycle, loaded on first use; and the layouts."""

import json

from ...config import Config
from ...model.merged import Class, Model
from ...model.types import Null, Ref, Type, Union
from ...naming import snake
from ..text import literal, render_template
from .annotations import Scope
from .declarations import Declarations, version_free_declarations
from .docstrings import docstring
from .order import groups

_DEEPEST_IMPORT = 24
"""Each import in a chain takes several of Python's frames, so whatever lies deeper shares one module."""


def render(model: Model, config: Config) -> dict[str, str]:
    """Each file's path in the package, and its unformatted source."""
    declarations = version_free_declarations(model, config)
    modules = _modules(declarations)
    module_of = {name: module for module, names in modules.items() for name in names}
    files = {}
    for module, names in modules.items():
        own = [declarations[name] for name in names]
        files[f"types/{module}.py"] = render_template(
            "types_module.py.jinja", declarations=own, scope=Scope(own, module_of), docstring=docstring
        )
    files["types/__init__.py"] = render_template("types_init.py.jinja", modules=modules, module_of=module_of)
    recursive = {
        name for group in groups(declarations) for name in group if group[1:] or name in declarations[name].needs
    }
    files["_layouts.py"] = render_template(
        "layouts.py.jinja",
        root=".",
        layouts={name: layout_arguments(each, model, name in recursive) for name, each in model.classes.items()},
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


def layout_arguments(class_: Class, model: Model, is_recursive: bool) -> list[str]:
    attributes = class_.attributes
    options = {
        "defaults": {each.name: json.loads(each.default) for each in attributes if each.default},
        "required": [each.key for each in attributes if each.required],
        "model_defaults": [each.name for each in attributes if each.model_default],
        "tags": [each.name for each in attributes if each.tag],
        "nullable": [each.name for each in attributes if each.nullable],
        "none_is_absent": [each.name for each in attributes if each.none_is_absent],
        "flags": [each.name for each in attributes if each.is_flag],
        "class_unions": [each.name for each in attributes if _has_class_union(each.type, model)],
        "is_plain": class_.is_plain,
        "is_recursive": is_recursive,
    }
    keys = {each.name: each.key for each in attributes}
    return [
        literal(class_.name),
        literal(keys),
        *(f"{word}={literal(value)}" for word, value in options.items() if value),
    ]


def _has_class_union(type_: Type, model: Model) -> bool:
    within = model.types_within([type_])
    unions = [each for each in within if isinstance(each, Union) and len({*each.arms} - {Null()}) > 1]
    return any(isinstance(each, Ref) and each.name in model.classes for each in model.types_within(unions))

"""The surface and the wire TypedDicts of each revision, which datamodel-code-generator writes.

The library gets the schema from `export`, our base class, and the templates in `templates/datamodel`. It writes the
imports, annotations, aliases and forward references, and formats the module. Its output is used as it is.
"""

import json
import keyword
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from datamodel_code_generator import DataModelType, LiteralType, PythonVersion
from datamodel_code_generator.enums import StrictTypes
from datamodel_code_generator.format import Formatter
from datamodel_code_generator.model import get_data_model_types
from datamodel_code_generator.model.type_alias import TypeAlias
from datamodel_code_generator.parser.jsonschema import JsonSchemaParser

from ...config import Config
from ...files import own_folder
from ...model.merged import Model
from ...naming import revision_slug
from ...progress import Progress
from ..formatting import LINE_LENGTH
from ..text import literal, render_template
from .declarations import Declaration, Declarations, surface_declarations
from .docstrings import docstring
from .export import Exporter, name_constrained_scalars
from .order import forward_references
from .scalars import among_arguments

_RUNTIME = {
    **dict.fromkeys(("Among", "Integer", "Nothing", "Number", "PlainInteger"), "._runtime.models.scalars"),
    **dict.fromkeys(("IMPLIED", "Omittable", "Surface", "Verified"), "._runtime.models.surface"),
    "PROTOCOL": "._protocol",
}
"""What a surface imports from its package. A schema cannot hold a relative path, so these override `runtime.X`."""
_TYPING = ("TYPE_CHECKING", "Any", "Literal", "Optional", "TypeAlias", "TypeAliasType", "Union")
_SURFACE_IMPORTS = {*_TYPING, *_RUNTIME, "Annotated", "ConfigDict", "Field", "StrictBool"}
_WIRE_IMPORTS = {*_TYPING, "NoReturn", "NotRequired", "TypedDict"}
_ALIAS_IMPORTS = ["typing.TYPE_CHECKING", "typing_extensions.TypeAliasType"]


def render(model: Model, config: Config, progress: Progress) -> dict[str, str]:
    """Each file's path in the package, and its formatted source."""
    files = {"wire/__init__.py": render_template("wire_init.py.jinja")} if config.typed_dicts else {}
    for revision, view in zip(model.revisions, model.views, strict=True):
        declarations = surface_declarations(revision, view, model, config)
        if config.surfaces:
            progress.step(f"Generating the surface of {revision.name}")
            files |= _surface(revision.name, declarations)
        if config.typed_dicts:
            progress.step(f"Generating the TypedDicts of {revision.name}")
            files |= _wire(revision.name, declarations)
    return files


def _surface(revision: str, public: Declarations) -> dict[str, str]:
    exporter = Exporter(name_constrained_scalars(public), _SURFACE_IMPORTS, for_pydantic=True)
    source = _generate(
        DataModelType.PydanticV2BaseModel,
        exporter,
        partial(_surface_data, revision),
        base_class="._runtime.models.surface.Surface",
        aliases=exporter.attribute_names(),
        strict_types=[StrictTypes.bool],
        additional_imports=[*_ALIAS_IMPORTS, "typing.Annotated", *(f"runtime.{name}" for name in _RUNTIME)],
        import_overrides=_RUNTIME,
    )
    doc = f"Revision {revision} alone, as pydantic models that accept exactly what its schema does."
    return _files("", revision_slug(revision), doc, {name: exporter.names[name] for name in public}, source)


def _surface_data(revision: str, declaration: Declaration) -> dict[str, Any]:
    verified = None if declaration.exact else f"Verified(PROTOCOL, {literal(revision)}, {literal(declaration.name)})"
    if not isinstance(declaration.body, tuple):
        among = among_arguments(declaration.body)
        return {"metadata": [each for each in (among and f"Among({among})", verified) if each]}
    class_variables = {
        "__keys__": {each.name: each.key for each in declaration.body if each.name != each.key},
        "__tags__": {each.key: json.loads(each.default) for each in declaration.body if each.default},
        "__nullable__": tuple(each.name for each in declaration.body if each.nullable),
        "__any_value__": tuple(each.name for each in declaration.body if each.none_is_absent),
    }
    sources = {name: literal(value) for name, value in class_variables.items() if value}
    return {"class_variables": sources | ({"__verified__": verified} if verified else {})}


def _wire(revision: str, declarations: Declarations) -> dict[str, str]:
    exporter = Exporter(declarations, _WIRE_IMPORTS, for_pydantic=False)
    source = _generate(
        DataModelType.TypingTypedDict,
        exporter,
        lambda each: {"class_syntax": all(_fits_class_syntax(member.key) for member in each.members)},
        additional_imports=_ALIAS_IMPORTS,
        # On Python 3.10, the one in `typing` does not know `NotRequired`.
        import_overrides={"TypedDict": "typing_extensions"},
    )
    doc = f"Revision {revision} as TypedDicts, for code that keeps plain dicts."
    return _files("wire/", revision_slug(revision), doc, exporter.names, source)


def _fits_class_syntax(key: str) -> bool:
    """In a class body Python mangles `__key` and normalises non-ASCII, and a key could hide a type."""
    plain = key.isascii() and key.isidentifier() and not keyword.iskeyword(key) and not key.startswith("__")
    return plain and key not in ("bool", "dict", "float", "int", "list", "str") and not key[:1].isupper()


def _generate(
    kind: DataModelType, exporter: Exporter, data_of: Callable[[Declaration], dict[str, Any]], **options: Any
) -> str:
    if not exporter.ordered:  # The revision has none of the config's roots.
        return ""
    forward = forward_references(exporter.ordered)
    data = {
        exporter.names[each.name]: {
            **data_of(each),
            "declaration": each,
            "members": {member.key: member for member in each.members},
            "recursive": bool(forward[each.name]),
            "docstring": docstring,
            "literal": literal,
        }
        for each in exporter.ordered
    }
    types = get_data_model_types(kind, PythonVersion.PY_310)
    # Unlike `generate()`, the parser can write plain aliases for pydantic, and leave models to be built on first use.
    source = JsonSchemaParser(
        json.dumps(exporter.document()),
        data_model_type=types.data_model,
        data_model_field_type=types.field_model,
        data_model_root_type=TypeAlias,
        data_type_manager_type=types.data_type_manager,
        custom_template_dir=own_folder("templates") / "datamodel",
        extra_template_data=defaultdict(dict, data),
        custom_class_name_generator=lambda name: name,
        skip_root_model=True,
        target_python_version=PythonVersion.PY_310,
        enum_field_as_literal=LiteralType.All,
        keep_self_referencing_array_items=True,
        field_constraints=True,
        use_annotated=True,
        use_standard_collections=True,
        use_union_operator=True,
        formatters=[Formatter.BUILTIN],
        builtin_format_line_length=LINE_LENGTH,
        use_double_quotes=True,
        **options,
    ).parse(disable_future_imports=True)
    assert isinstance(source, str)
    return source


def _files(folder: str, module: str, doc: str, names: dict[str, str], source: str) -> dict[str, str]:
    """The module. If a declaration was written under another name, the module imports all from a private one."""
    text = partial(render_template, "revision.py.jinja", doc=docstring([doc]), module=module)
    if all(name == written for name, written in names.items()):
        return {f"{folder}{module}.py": text(names=names, source=source)}
    return {
        f"{folder}{module}.py": text(names=names, source=None),
        f"{folder}_{module}.py": text(names={}, source=source),
    }

"""The package's entry points: its lazy exports, its constants, and the description that it hands the runtime."""

from collections.abc import Iterable, Iterator

from jsonpointer import JsonPointer

from ..config import Config
from ..errors import RevgenError
from ..from_runtime import JSON_RPC_CODES
from ..model.merged import Model, VersionValue
from ..model.walk import constants
from ..naming import attribute_names, revision_slug, snake
from .hooks import has_connection, rules_hook
from .keys import key_constants
from .tables import envelope_classes
from .text import render_template

_MESSAGES = {"request": "Request", "notification": "Notification", "response": "Response", "error": "ErrorResponse"}
_CONNECTION = {
    "Connection": ("_hooks", "Connection"),
    "Received": ("_hooks", "Received"),
    "Rejected": ("_runtime.session.received", "Rejected"),
}


def render(model: Model, config: Config) -> dict[str, str]:
    style = config.envelope.style if config.envelope else None
    messages = {_MESSAGES[role]: name for role, name in envelope_classes(model).items()}
    exports = {
        "COMPILED": ("_runtime.compiled", "COMPILED"),
        "Codec": ("_protocol", "Codec"),
        "Drop": ("_runtime.errors", "Drop"),
        "Limits": ("_runtime.limits", "Limits"),
        "NULL": ("_runtime.models.special", "NULL"),
        "ProtocolError": ("_runtime.errors", "ProtocolError"),
        "Translation": ("_runtime.translation", "Translation"),
        "translate": ("_hooks", "translate"),
        **(_CONNECTION if has_connection(config) else {}),
        **{public: ("types", name) for public, name in messages.items()},
        **({name: ("_documents", name) for name in ("decode", "revision_of")} if config.version_fields else {}),
        **({"Extension": ("_runtime.extensions.registry", "Extension")} if messages else {}),
        **({"Message": ("_messages", "Message")} if messages else {}),
    }
    parts = {"keys": _tagged_keys(model), "rules": rules_hook(config)}
    files = {
        "_protocol.py": render_template(
            "protocol.py.jinja",
            style=style,
            extensions={each.name: each.module_name for each in config.extensions},
            **parts,
        )
    }
    if config.version_fields:
        files["_documents.py"] = render_template("documents.py.jinja", fields=_version_fields(config))
    if messages:
        files["_messages.py"] = render_template("messages.py.jinja", messages=messages)
        names = sorted({method.name for revision in model.revisions for method in revision.methods})
        files["methods.py"] = _constants("The name of each method, of any revision.", _method_constants(names))
    if style == "jsonrpc":
        files["error_codes.py"] = _constants("The error codes, of any revision.", _error_codes(model, config).items())
    for name in config.keys:
        summary = "The keys that the protocol reserves in a field, of any revision."
        files[f"{name}_keys.py"] = _constants(summary, key_constants(model, config, name).items())
    modules = ["tables", "types", *(revision_slug(each.name) for each in model.revisions if config.surfaces)]
    modules += [name.removesuffix(".py") for name in files if not name.startswith("_")]
    files["__init__.py"] = render_template(
        "init.py.jinja",
        exports=dict(sorted(exports.items())),
        modules=sorted(modules),
    )
    return files


def _version_fields(config: Config) -> dict[tuple[str, ...], dict[str, VersionValue]]:
    """By each field's path, its value at each revision. A later entry overrides an earlier one."""
    fields: dict[tuple[str, ...], dict[str, VersionValue]] = {}
    for entry in config.version_fields:
        values = {name: entry.value_at(name) for name in config.order if entry.covers(name, config.order)}
        fields.setdefault(tuple(JsonPointer(entry.pointer).parts), {}).update(values)
    return {path: {name: own[name] for name in config.order if name in own} for path, own in fields.items()}


def _tagged_keys(model: Model) -> dict[str, object]:
    """The fields of the runtime's `TaggedKeys`, if the envelope is tagged."""
    envelope = model.revisions[-1].envelope
    if not envelope or not (tagging := envelope.tagging):
        return {}
    roles = {
        view.revision.name: {
            constants(view.revision.shape(name), view.revision.resolve)[tagging.tag]: role
            for role, name in view.revision.envelope.roles.items()
            if role != "error"
        }
        for view in model.views
        if view.revision.envelope
    }
    keys = {role: {part: key for part, key in vars(envelope.parts(role)).items() if key} for role in envelope.roles}
    return {"tag": tagging.tag, "success": tagging.success, "roles": roles, "parts": keys}


def _constants(summary: str, values: Iterable[tuple[str, object]]) -> str:
    return render_template("constants.py.jinja", summary=summary, values=list(values))


def _method_constants(methods: list[str]) -> Iterator[tuple[str, str]]:
    used: set[str] = set()
    for method, name in attribute_names(methods).items():
        # In capitals a name is no keyword, so it needs no trailing underscore unless it collides.
        wanted = name.rstrip("_").upper()
        while wanted in used:
            wanted += "_"
        used.add(wanted)
        yield wanted, method


def _error_codes(model: Model, config: Config) -> dict[str, int]:
    """JSON-RPC's own codes, those that an error's definition fixes, and those of the config."""
    codes = dict(JSON_RPC_CODES)
    for view in model.views:
        for name in filter(str.isidentifier, view.classes):
            shape = view.revision.shape(name)
            code = constants(shape, view.revision.resolve).get("code")
            if type(code) is int and "message" in shape.by_key and code not in codes.values():
                words = snake(name).split("_")
                while words[1:] and words[-1] == "error":
                    words.pop()
                codes.setdefault("_".join(words).upper(), code)
    for name in config.error_codes:
        if not (name.isidentifier() and name.isupper()):
            raise RevgenError(
                str(config.file), "/error_codes", f"{name!r} cannot name a constant", "write it LIKE_THIS"
            )
    return codes | config.error_codes

"""The constants of a `[keys.NAME]` section."""

from collections.abc import Iterator

from ..config import Config
from ..model.merged import Model
from ..naming import attribute_name
from .tables.fields import records


def key_constants(model: Model, config: Config, name: str) -> dict[str, str]:
    """Each constant's key. Older revisions choose first, so a new one renames none of theirs."""
    section = config.keys[name]
    if not (name.isascii() and name.isidentifier() and name.islower()) or name.startswith("_"):
        raise config.error(("keys", name), f"{name!r} cannot name a public module", "write it like_this")
    if not any(each.key == section.under for class_ in model.classes.values() for each in class_.attributes):
        raise config.error(("keys", name, "under"), f"no class has the field {section.under!r}", "give its wire key")
    constants: dict[str, str] = {}
    for key in dict.fromkeys([*section.more, *_declared_under(model, section.under)]):
        constant = _constant_name(key.rpartition("/")[2])
        if constant in constants:
            constant = _constant_name(key)
        while constant in constants:
            constant += "_"
        constants[constant] = key
    return dict(sorted(constants.items()))


def _declared_under(model: Model, key: str) -> Iterator[str]:
    for view in model.views:
        fields = (view.revision.shape(name).by_key.get(key) for name in view.classes)
        inside = records(view, [field.type for field in fields if field])
        yield from sorted({each for name in inside for each in view.revision.shape(name).by_key})


def _constant_name(key: str) -> str:
    return attribute_name(key).rstrip("_").upper()

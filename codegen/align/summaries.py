"""Giving each type and field the config's summary of it, and a link to its entry in the specification."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from ..config import Config, Summaries
from ..errors import RevgenError
from ..files import pointer_to, suggest
from ..model.merged import Alias, Class, Model
from ..model.types import Ref


def add_summaries(model: Model, config: Config, summaries: Summaries) -> Model:
    """A type or field without a summary stays as it is, so a new revision never has to wait for one."""
    summaries = _by_current_names(summaries, model, config.file.parent / (config.docs.summaries or ""))
    classes = {}
    for name, each in model.classes.items():
        owners = (name, *each.ancestors, "*")
        attributes = tuple(
            replace(field, summary=next(filter(None, (summaries.fields.get(f"{at}.{field.key}") for at in owners)), ""))
            for field in each.attributes
        )
        classes[name] = replace(
            each, attributes=attributes, summary=summaries.types.get(name, ""), link=_link(each, model, config)
        )
    aliases = {
        name: replace(each, summary=summaries.types.get(name, ""), link=_link(each, model, config))
        for name, each in model.aliases.items()
    }
    return replace(model, classes=classes, aliases=aliases)


def _by_current_names(summaries: Summaries, model: Model, file: Path) -> Summaries:
    """A class that a new revision renames keeps its summaries. A name that no revision has is a mistake."""
    current = {name: name for name in (*model.classes, *model.aliases, "*")}
    current |= {name: each.type.name for name, each in model.aliases.items() if isinstance(each.type, Ref)}
    fields = {
        f"{owner}.{each.key}" for name, it in model.classes.items() for each in it.attributes for owner in (name, "*")
    }
    renamed = {}
    for at, text in summaries.fields.items():
        owner, _, key = at.partition(".")
        renamed[place := f"{current.get(owner, owner)}.{key}"] = text
        if place not in fields:
            raise RevgenError(
                str(file), pointer_to(("fields", at)), f"no revision has the field {at}", suggest(at, sorted(fields))
            )
    for name in summaries.types.keys() - current.keys():
        raise RevgenError(
            str(file),
            pointer_to(("types", name)),
            f"no revision has a type named {name}",
            suggest(name, sorted(current)),
        )
    return Summaries(
        types={current[name]: text for name, text in summaries.types.items()} | summaries.types, fields=renamed
    )


def _link(named: Class | Alias, model: Model, config: Config) -> str:
    """To the newest revision that has the type. An inline record links to the definition that holds it."""
    for view in reversed(model.views):
        if (
            config.docs.link
            and view.revision.name in named.revisions
            and config.docs.covers(view.revision.name, config.order)
        ):
            definitions = view.revision.definitions
            own = definitions.get(named.name) or next(
                (definitions[name] for name, owner in view.classes.items() if owner == named.name), None
            )
            entries = (each.source_name for each in definitions.values() if own and each.pointer == own.pointer)
            if entry := next(filter(None, entries), ""):
                values = {"{revision}": view.revision.name, "{name}": entry, "{lowercase}": entry.lower()}
                link = config.docs.link
                for placeholder, value in values.items():
                    link = link.replace(placeholder, quote(value))
                return link
    return ""

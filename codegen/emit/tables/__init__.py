"""The `tables` module: what each revision has, as literal data."""

from typing import Any

from ...config import Config
from ...model.merged import Alias, Class, Model
from ...model.types import Ref
from ...model.walk import constants
from ..text import render_template
from .alternatives import alternatives, revisions_by_key
from .fields import foreign_fields, records, result_keys


def render(model: Model, config: Config) -> dict[str, str]:
    revisions = model.revisions
    senders = config.senders

    def sent(*wanted: str) -> dict[str, dict[str, frozenset[str]]]:
        return {
            each.name: {
                sender: frozenset(m.name for m in each.methods if m.kind in wanted and sender in m.senders)
                for sender in senders
            }
            for each in revisions
        }

    result_tag = config.envelope.result_tag if config.envelope else None
    arm_revisions, enum_revisions = alternatives(model)
    named: dict[str, Alias | Class] = {**model.aliases, **model.classes}
    context = {
        "revisions": tuple(each.name for each in revisions),
        "senders": tuple(senders),
        "methods": sent("request", "notification"),
        "requests": sent("request"),
        "notifications": sent("notification"),
        "method_revisions": revisions_by_key((method.name, each.name) for each in revisions for method in each.methods),
        "results": {
            (method.name, view.revision.name): tuple(
                view.classes.get(each, each) for name in method.results for each in records(view, [Ref(name)]) or [name]
            )
            for view in model.views
            for method in view.revision.methods
            if method.results
        },
        "calls": {
            (method.name, view.revision.name): tuple(
                view.classes[each] for each in records(view, [Ref(method.message)])
            )
            for view in model.views
            for method in view.revision.methods
        },
        "result_tag": result_tag,
        "result_tag_revisions": tuple(
            view.revision.name
            for view in model.views
            if any(result_tag in result_keys(view, method) for method in view.revision.methods)
        ),
        "min_batch": {
            r.name: r.envelope.min_batch for r in revisions if r.envelope and r.envelope.min_batch is not None
        },
        "type_revisions": dict(sorted((name, each.revisions) for name, each in named.items())),
        "field_revisions": {
            name: {each.key: each.revisions for each in class_.attributes if each.revisions}
            for name, class_ in model.classes.items()
        },
        "arm_revisions": arm_revisions,
        "enum_revisions": enum_revisions,
        "tags": _tags(model),
        **_roles(model),
        **foreign_fields(model),
    }
    return {"tables.py": render_template("tables.py.jinja", **context)}


def envelope_classes(model: Model) -> dict[str, str]:
    view = model.views[-1]
    roles = view.revision.envelope.roles if view.revision.envelope else {}
    return {role: view.classes[name] for role, name in roles.items()}


def _roles(model: Model) -> dict[str, dict[str, str]]:
    envelopes = envelope_classes(model)
    by_class = {name: role for role, name in envelopes.items()}
    roles = {
        name: by_class[each.base or name] for name, each in model.classes.items() if (each.base or name) in by_class
    }
    return {"envelopes": envelopes, "roles": roles}


def _tags(model: Model) -> dict[str, Any]:
    """The constant of each class that has just one."""
    tags = {}
    for view in model.views:
        for name, owner in view.classes.items():
            if len(found := constants(view.revision.shape(name), view.revision.resolve)) == 1:
                tags[owner] = next(iter(found.values()))
    return dict(sorted(tags.items()))

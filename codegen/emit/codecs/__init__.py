"""The checks, decoders and encoders of every revision. Revisions share the functions that come out equal."""

import re

from ...config import Config
from ...model.algebra import union
from ...model.merged import Model, View
from ...model.types import Ref
from ...model.walk import arms
from ..foreign import Foreign, records_by_name, shape_of
from ..models.declarations import needs_check
from ..text import render_template
from .checks import Checks
from .converters import Converters
from .decoders import Decoders
from .encoders import Encoders
from .functions import Functions, Module

_RUNTIME = {
    "steps.constraints": "Cover all_distinct contains count_within each_key exactly_one is_among is_multiple matches "
    "never not_allowed unevaluated",
    "steps.containers": "any_arm as_is best_arm each_item each_position each_value",
    "steps.decoding": "conform is_sound mend passes sort_rest tolerate",
    "models.drafts": "classes drafts is_a",
    "steps.encoding": "SAFE add_rest note_null",
    "faults": "Fault in_field lack refuse refuse_tag",
    "notes": "Notes Step fits foreign_note",
    "json.values": "finite vet",
    "routes": "Routes",
}
_STRING_OR_NAME = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?<![.\w])(\w+)(?![\w=])""")

Table = dict[str, dict[str, str]]


def render(model: Model, config: Config) -> dict[str, str]:
    functions, foreign = Functions(), Foreign(model)
    checks = [Checks(view, functions) for view in model.views]
    routes: dict[Module, dict[str, Table]] = {"_checks": {}}
    for kind in (Decoders, Encoders):
        peers: dict[str, Converters] = {}
        peers.update({each.view.revision.name: kind(each, model, foreign, peers) for each in checks})
        routes[kind.module] = {revision: _routes(each) for revision, each in peers.items()}
    # The surfaces follow the schemas alone, without what the config says of fields.
    surface_checks = {
        each.name: {
            name: exact.step(Ref(name))
            for name, found in each.definitions.items()
            if not found.base and needs_check(found)
        }
        for each in model.revisions
        for exact in [Checks(View(each, {}, {}), functions)]
    }
    modules = functions.finish([each.name for each in model.revisions])
    files = {}
    for module, tables in routes.items():
        body = functions.spell(
            render_template(
                "codecs/body.py.jinja", functions=modules[module], routes=tables, surface_checks=surface_checks
            )
        )
        used = set(_STRING_OR_NAME.findall(body))
        imports = {f"._runtime.{name}": used.intersection(names.split()) for name, names in _RUNTIME.items()}
        imports["."] = used & {"conversions"}
        imports["._checks"] = used & modules["_checks"].keys() if module != "_checks" else set()
        # In the order that isort wants: constants, classes, functions.
        ordered = {
            source: sorted(names, key=lambda name: (not name.isupper(), name))
            for source, names in sorted(imports.items())
            if names
        }
        files[f"{module}.py"] = render_template(
            "codecs/module.py.jinja", module=module, imports=ordered, body=body, used=used
        )
    return files


def _routes(converters: Converters) -> Table:
    view, revision = converters.view, converters.view.revision

    def step(name: str) -> str:
        return converters.step(Ref(name))

    # Of two meanings of a name, the revision's own wins.
    records = records_by_name(view)
    former = {name: each.type.name for name, each in converters.model.aliases.items() if isinstance(each.type, Ref)}
    names = {name: records[owner] for name, owner in former.items() if owner in records}
    names |= {each.source_name: name for name, each in revision.definitions.items() if each.source_name}
    names |= records | {name: name for name in revision.definitions if name.isidentifier()}
    routes: Table = {"named": {name: step(names[name]) for name in sorted(names)}}
    if envelope := revision.envelope:
        roles = {**envelope.roles, "bare_response": revision.framed(envelope.response)}
        if envelope.tagging:
            roles = {role: revision.framed(name) for role, name in envelope.roles.items()}
        requests = [each for each in revision.methods if each.results]
        members = [name for each in revision.methods for name in (each.message, *each.results)]
        # What the envelope itself asks of a result is enough to answer a method that no revision knows.
        payload = shape_of(view, envelope.response).by_key.get("result")
        members += [payload.type.name] if payload and isinstance(payload.type, Ref) else []
        routes |= {
            "envelope": {role: step(name) for role, name in roles.items()},
            "calls": {each.name: step(revision.framed(each.message)) for each in revision.methods},
            "results": {
                each.name: converters.step(union(Ref(revision.framed(name)) for name in each.results))
                for each in requests
            },
        }
        if isinstance(converters, Encoders):
            frames = [arm for name in members for arm in arms(Ref(revision.framed(name)), revision.resolve)]
            owners = {owner: arm for arm in reversed(frames) if (owner := view.class_of(arm))}
            routes["framed"] = {owner: converters.step(owners[owner]) for owner in sorted(owners)}
    return routes

"""The checks, decoders and encoders of every revision. Revisions share the functions that come out equal."""

from collections.abc import Callable

from ...config import Config
from ...model.algebra import union
from ...model.merged import Model, View
from ...model.revision import Method, Revision
from ...model.types import Ref
from ...model.walk import arms
from ...naming import snake
from ..foreign import Foreign, records_by_name
from ..models.declarations import needs_check
from ..text import render_template
from .checks import Checks
from .converters import Converters
from .declarations import render_declarations
from .decoders import Decoders
from .encoders import Encoders
from .expressions import Expression, Module, Source
from .functions import Functions

Steps = dict[str, dict[str, Expression]]
"""The fields of the runtime's `Steps`, for one revision."""


def render(model: Model, config: Config) -> dict[str, str]:
    functions, foreign = Functions(), Foreign(model)
    checks = [Checks(view, functions) for view in model.views]
    tables: dict[Module, dict[str, object]] = {}
    decoders: dict[str, Converters] = {}
    decoders.update({each.view.revision.name: Decoders(each, model, foreign, decoders) for each in checks})
    encoders: dict[str, Converters] = {}
    encoders.update({revision: Encoders(each, encoders) for revision, each in decoders.items()})
    for module, by_revision in ((Decoders.module, decoders), (Encoders.module, encoders)):
        tables[module] = {revision: _steps(each) for revision, each in by_revision.items()}
    tables["_checks"] = {each.name: _surface_checks(each, functions) for each in model.revisions if config.surfaces}
    return render_modules(functions, tables, model)


def render_modules(
    functions: Functions, tables: dict[Module, dict[str, object]], model: Model, moved: Callable[[str], str] = str
) -> dict[str, str]:
    """`moved` gives the module to import from, if these modules are not at the top of the package."""
    plans, names = functions.finish([each.name for each in model.revisions])
    files = {}
    for module, table in tables.items():
        source = Source(module, names)
        own = {names[function]: plan for function, plan in plans.items() if function.module == module}
        body = render_template("codecs/body.py.jinja", module=module, plans=own, table=table, source=source)
        imports = {moved(origin): imported for origin, imported in source.imports.items()}
        files[f"{module}.py"] = render_template(
            "codecs/module.py.jinja", module=module, imports=imports, source=source, body=body
        )
        files[f"{module}.pxd"] = render_declarations(own, source, moved)
    return files


def _surface_checks(revision: Revision, functions: Functions) -> dict[str, Expression]:
    """The surfaces follow the schema alone, without what the config says of fields."""
    checks = Checks(View(revision, {}, {}), functions, "for_surface")
    return {
        name: checks.step(Ref(name))
        for name, each in revision.definitions.items()
        if not each.base and needs_check(each)
    }


def _steps(converters: Converters) -> Steps:
    view, revision = converters.view, converters.view.revision

    def step(name: str) -> Expression:
        return converters.step(Ref(name))

    def result_step(method: Method) -> Expression:
        results = union(Ref(revision.framed(name)) for name in method.results)
        return converters.step(converters.checks.places.add(results, f"result_of_{snake(method.name)}"))

    # Of two meanings of a name, the revision's own wins.
    records = records_by_name(view)
    former = {name: each.type.name for name, each in converters.model.aliases.items() if isinstance(each.type, Ref)}
    names = {name: records[owner] for name, owner in former.items() if owner in records}
    names |= {each.source_name: name for name, each in revision.definitions.items() if each.source_name}
    names |= records | {name: name for name in revision.definitions if name.isidentifier()}
    steps: Steps = {"named": {name: step(names[name]) for name in sorted(names)}}
    if envelope := revision.envelope:
        roles = {**envelope.roles, "around_result": revision.framed(envelope.response)}
        if envelope.tagging:
            roles = {role: revision.framed(name) for role, name in envelope.roles.items()}
        steps["envelope"] = {role: step(name) for role, name in roles.items()}
        steps["calls"] = {each.name: step(revision.framed(each.message)) for each in revision.methods}
        steps["results"] = {each.name: result_step(each) for each in revision.methods if each.results}
        if isinstance(converters, Encoders):
            sent = [name for each in revision.methods for name in (each.message, *each.results)]
            # What the envelope itself asks of a result is enough to answer a method that no revision knows.
            payload = view.revision.shape(envelope.response).by_key.get("result")
            sent += [payload.type.name] if payload and isinstance(payload.type, Ref) else []
            frames = [arm for name in sent for arm in arms(Ref(revision.framed(name)), revision.resolve)]
            owners = {owner: arm for arm in reversed(frames) if (owner := view.class_of(arm))}
            steps["by_class"] = {owner: converters.step(owners[owner]) for owner in sorted(owners)}
    return steps

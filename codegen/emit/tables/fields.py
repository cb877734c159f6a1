"""The later and retired fields, by type and by method."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from ...model.merged import Model, View
from ...model.revision import Method
from ...model.types import Ref, Type
from ...model.walk import arms, parts
from ..foreign import Foreign, Undeclared, records_by_name


def records(view: View, types: Iterable[Type]) -> list[str]:
    """The records that a value of any of the types may be."""
    found = (arm for each in types for arm in arms(each, view.revision.resolve, refined=True))
    return [view.revision.origin(arm).name for arm in found if isinstance(arm, Ref) and view.class_of(arm)]


def result_records(view: View, method: Method) -> list[str]:
    return records(view, (Ref(view.revision.framed(name)) for name in method.results))


def result_keys(view: View, method: Method) -> set[str]:
    return {key for name in result_records(view, method) for key in view.revision.shape(name).by_key}


def foreign_fields(model: Model) -> dict[str, dict[Any, Any]]:
    """Each of the six tables, by its name."""
    foreign = Foreign(model)
    tables: dict[str, dict[Any, Any]] = {
        f"{when}{of}_fields": {} for when in ("later", "retired") for of in ("", "_params", "_result")
    }
    answers: dict[str, dict[int, set[str]]] = defaultdict(dict)
    for index, view in enumerate(model.views):
        for method in view.revision.methods:
            answers[method.name][index] = result_keys(view, method)
    for index, view in enumerate(model.views):
        revision, kept = view.revision, _never_foreign_records(model, view)
        undeclared = {name: foreign.undeclared(view, name, name in kept) for name in view.classes}
        by_name = sorted(records_by_name(view).items())
        for when in ("later", "retired"):
            tables[f"{when}_fields"][revision.name] = {name: _over([each], undeclared, when) for name, each in by_name}
            for method in revision.methods:
                params = _over(_params_records(view, method), undeclared, when)
                tables[f"{when}_params_fields"][method.name, revision.name] = params
        for method in filter(lambda each: each.results, revision.methods):
            # A result that only other revisions have brings its fields too.
            own, others = result_records(view, method), answers[method.name]
            native = others[index] | _over(own, undeclared, "never_foreign")
            later = _over(own, undeclared, "later").union(*(keys for at, keys in others.items() if at > index))
            retired = _over(own, undeclared, "retired").union(*others.values())
            tables["later_result_fields"][method.name, revision.name] = later - native
            tables["retired_result_fields"][method.name, revision.name] = retired - later - native
    return tables


def _over(names: Iterable[str], undeclared: Mapping[str, Undeclared], which: str) -> frozenset[str]:
    return frozenset(key for name in names for key in getattr(undeclared[name], which))


def _params_records(view: View, method: Method) -> list[str]:
    revision = view.revision
    held = revision.envelope and revision.envelope.parts(method.kind).params
    fields = view.revision.shape(revision.framed(method.message)).fields
    return records(view, (each.type for each in fields if each.key == held))


def _never_foreign_records(model: Model, view: View) -> set[str]:
    """The records that are used only under a never-foreign class."""

    def reach(roots: Iterable[str], enter_never_foreign: bool) -> set[str]:
        seen: set[Type] = set()
        stack: list[Type] = [Ref(name) for name in roots]
        while stack:
            type_ = stack.pop()
            if type_ not in seen and (enter_never_foreign or view.class_of(type_) not in model.never_foreign):
                seen.add(type_)
                stack += [view.revision.definitions[type_.name].type] if isinstance(type_, Ref) else parts(type_)
        return {each.name for each in seen if isinstance(each, Ref)}

    under = reach((name for name, owner in view.classes.items() if owner in model.never_foreign), True)
    return under - reach(view.revision.definitions.keys() - under, False)

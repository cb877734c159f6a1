"""Which of a class's fields a record does not declare, and what becomes of them."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from ..model.merged import Cases, Model, View
from ..model.types import Field


@dataclass(frozen=True)
class Undeclared:
    later: tuple[str, ...]
    retired: tuple[str, ...]
    never_foreign: tuple[str, ...]
    """By the config, or because the revision gives them a meaning elsewhere: in the envelope, a rule or another arm."""
    conditional: tuple[Field, ...]
    """Those of `never_foreign` that the record's own rules declare."""
    cases: Cases
    reused: tuple[str, ...]
    """They stand for something else here, so the runtime treats them as it does the retired ones."""
    keep_foreign: bool


class Foreign:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._position = {view.revision.name: index for index, view in enumerate(model.views)}

    @cached_property
    def _declared(self) -> dict[tuple[str, str], list[tuple[View, str, Field]]]:
        """By class and key, each record that declares it, oldest first."""
        found = defaultdict(list)
        for view in self._model.views:
            for name, class_name in view.classes.items():
                for field in (*view.revision.shape(name).fields, *view.conditional[name]):
                    found[class_name, field.key].append((view, name, field))
        return found

    def undeclared(self, view: View, name: str, keep_foreign: bool) -> Undeclared:
        class_name, here = view.classes[name], self._position[view.revision.name]
        keep_foreign = keep_foreign or class_name in self._model.never_foreign
        later, retired, never_foreign, reused = [], [], [], []
        has_meaning = view.kept[name].union(each.key for each in view.conditional[name])
        for attribute in self._model.classes[class_name].attributes:
            if (key := attribute.key) in view.revision.shape(name).by_key:
                continue
            records = self._declared.get((class_name, key), [])
            framed = any(each is view and view.revision.definitions[other].base == name for each, other, _ in records)
            if records and (keep_foreign or framed or key in has_meaning or view.policy(class_name, key).never_foreign):
                never_foreign.append(key)
            elif key in view.reused[name]:
                reused.append(key)
            elif records and self._position[records[-1][0].revision.name] > here:
                later.append(key)
            else:
                retired.append(key)
        return Undeclared(
            tuple(later),
            tuple(retired),
            tuple(never_foreign),
            view.conditional[name],
            view.cases.get(name, {}),
            tuple(reused),
            keep_foreign,
        )

    def later_declarations(self, view: View, class_name: str, key: str) -> list[tuple[View, Field]]:
        here = self._position[view.revision.name]
        records = self._declared[class_name, key]
        return [(each, field) for each, _, field in records if self._position[each.revision.name] > here]

    def nearest_declaration(self, view: View, class_name: str, key: str) -> tuple[View, Field]:
        """The nearest revision that declares a never-foreign field: from this one on, or else before."""
        here = self._position[view.revision.name]
        records = self._declared[class_name, key]
        found, _, field = next((each for each in records if self._position[each[0].revision.name] >= here), records[-1])
        return found, field


def records_by_name(view: View) -> dict[str, str]:
    """The record for each name that callers may use: the revision's own, and those of the classes."""
    own = {name: name for name in view.classes if name.isidentifier()}
    plainest_last = sorted(view.classes, key=lambda name: (name.isidentifier(), name))
    bases = (name for name in plainest_last if not view.revision.definitions[name].base)
    return {view.classes[name]: name for name in bases} | own

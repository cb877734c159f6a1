"""The values that a sender would send: those with no key but the ones that are declared for them."""

from collections.abc import Iterable

from ..model.revision import Revision
from ..model.types import ANYTHING, Array, ExactlyOne, Object, Ref, Refined, Rule, Type, Union
from ..model.walk import reachable, subjects
from .solver.terms import BOTTOM, TOP, ArrayShape, Named, ObjectShape, Term, Terms, Translator


class Declared:
    def __init__(self, terms: Terms, revision: Revision, translate: Translator) -> None:
        self._terms = terms
        self._revision = revision
        self._translate = translate

    def __call__(self, type_: Type, others: frozenset[str] = frozenset()) -> Term:
        """`others` are the keys that are declared for the same value elsewhere, as beside a `oneOf`."""
        terms = self._terms
        match type_:
            case Ref(name):
                shape = self._revision.definitions[name].type
                return terms.intern((self, name, others), lambda: Named(lambda: self(shape, others)))
            case Union(arms):
                # The arms of an `anyOf` can be combined, so a value may have the keys of several.
                return terms.any_of(self(arm, others | self._keys(arms)) for arm in arms)
            case Array():
                items = terms.make(ArrayShape, tuple(map(self, type_.prefix)), self(type_.items))
                return terms.all_of([self._translate(type_), items])
            case Refined(base, rules) | (Object(rules=rules) as base):
                return terms.all_of([self._translate(type_), self._with_rules(base, rules, others)])
        return self._translate(type_)

    def _with_rules(self, base: Type, rules: tuple[Rule, ...], others: frozenset[str]) -> Term:
        choice = next((each for each in rules if isinstance(each, ExactlyOne)), None)
        others |= self._keys(subject for each in rules if each is not choice for subject in subjects(each))
        if choice is None:
            return self._record(base, others) if isinstance(base, Object) else self(base, others)
        # A sender sends only the keys of the arm that it means.
        if isinstance(base, Union):
            return self._terms.any_of(self(arm, others) for arm in base.arms)
        others |= self._keys([base], through_rules=False)
        return self._terms.any_of(self(arm, others) for arm in choice.arms)

    def _record(self, shape: Object, others: frozenset[str]) -> Term:
        """An object that declares no key is a map. If it has a type for other keys, those count as declared."""
        fields = dict.fromkeys(sorted(others), TOP) | {each.key: self(each.type) for each in shape.fields}
        is_record = bool(shape.fields) and shape.extra == ANYTHING and not shape.patterns
        rest = BOTTOM if is_record else TOP if shape.patterns else self(shape.extra)
        return self._terms.make(ObjectShape, tuple(fields.items()), (), (), rest, TOP)

    def _keys(self, types: Iterable[Type], *, through_rules: bool = True) -> frozenset[str]:
        def in_place(each: Type) -> list[Type]:
            rules = each.rules if through_rules and isinstance(each, Object | Refined) else ()
            inner = each.arms if isinstance(each, Union) else (each.base,) if isinstance(each, Refined) else ()
            return [self._revision.resolve(each), *inner, *(subject for rule in rules for subject in subjects(rule))]

        return frozenset(key for each in reachable(types, in_place) if isinstance(each, Object) for key in each.by_key)

"""Deciding which type gets which name. Revisions go oldest first, so that adding one takes no name away."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import NamedTuple

from ...config import Config
from ...model.matching import MIN_OVERLAP, Arm, overlap, tags_conflict
from ...model.renaming import addresses, with_names
from ...model.revision import ROOT, Definition, Revision
from ...model.types import Object, Ref
from ...naming import MAX_LENGTH, ordinal, pascal, singular, type_name, words
from . import candidates
from .paths import Step, steps_to_records
from .twins import twins


@dataclass(eq=False)
class _Type:
    """One or more equal definitions, which get one name."""

    definitions: list[Definition]
    name: str = ""
    chosen: str = ""
    """The name before the config's `[names.types]` is applied."""
    end: str = ""
    """The last step of its path, from which the names of the records inside it start."""
    rivals: Sequence["_Type"] = ()
    """The types that last asked for the same name."""

    @property
    def first(self) -> Definition:
        return self.definitions[0]


@dataclass
class _History:
    """What the earlier revisions have settled."""

    names: dict[Hashable, list[str]] = field(default_factory=dict)
    """By place. Arms of a union that no label tells apart share a place."""
    holders: dict[str, Arm] = field(default_factory=dict)
    """What each name last stood for."""


class Named(NamedTuple):
    revision: Revision
    names: dict[str, str]
    """The final name for each name that the revision had."""


def choose_names(revisions: Sequence[Revision], config: Config, settled: Sequence[Revision] = ()) -> list[Named]:
    """`settled` has the revisions as an earlier call returned them. Only what was added since is then named."""
    history, kept = _History(), {each.name: each.definitions.keys() for each in settled}
    reserved = {name for names in kept.values() for name in names}
    found = []
    for revision in revisions:
        if revision.definitions.keys() == kept.get(revision.name):
            found.append(Named(revision, {}))
        else:
            naming = _Naming(revision, config, history, kept.get(revision.name, ()), reserved)
            found.append(Named(naming.apply(), naming.names()))
    return found


class _Naming:
    def __init__(
        self, revision: Revision, config: Config, history: _History, settled: Collection[str], reserved: Collection[str]
    ) -> None:
        """`settled` has this revision's names that stay as they are, and `reserved` those of every revision."""
        self._settled, self._reserved = settled, reserved
        self._revision, self._config, self._history = revision, config, history
        self._definitions = {name: each for name, each in revision.definitions.items() if each.origin != "frame"}
        self._addresses = addresses(revision)
        self._argument_uses = candidates.argument_uses(self._addresses.values())
        self._steps = steps_to_records(self._definitions)
        self._places: dict[str, tuple[Hashable, ...]] = {}
        applied = {each.renamed for each in self._definitions.values()}
        self._renames = {old: new for old, new in config.names.types.items() if old not in applied}
        """Those that name a type as it is named here. Lowering has applied the others."""
        self._taken: dict[str, _Type] = {}
        kinds = {name: kind for name, each in self._definitions.items() if (kind := self._kind(each))}
        self._types = [each for group in sorted(twins(self._definitions, kinds)) for each in self._merged(group)]
        self._type_of = {each.name: type_ for type_ in self._types for each in type_.definitions}
        self._name_fixed_types()
        self._keep_earlier_names()
        self._share_out([each for each in self._types if each.first.origin == "schema"])
        by_depth = defaultdict(list)
        for each in self._types:
            if each.first.name in self._steps:
                by_depth[len(self._place(each.first.name))].append(each)
        for depth in sorted(by_depth):
            self._share_out(by_depth[depth])
            for each in by_depth[depth]:
                each.end = self._end(each)
        self._remember()

    def _remember(self) -> None:
        names: dict[Hashable, list[str]] = defaultdict(list)
        for each in self._types:
            self._history.holders[each.chosen] = self._arm(each)
            for definition in each.definitions:
                names[self._place(definition.name)].append(each.chosen)
        self._history.names.update(names)

    def names(self) -> dict[str, str]:
        return {each.name: type_.name for type_ in self._types for each in type_.definitions}

    def apply(self) -> Revision:
        marked = {
            each.first.name: replace(each.first, renamed=each.chosen)
            for each in self._types
            if each.chosen != each.name
        }
        return with_names(replace(self._revision, definitions={**self._revision.definitions, **marked}), self.names())

    def _kind(self, definition: Definition) -> Hashable:
        """Equal definitions of one kind are merged. Those of no kind never are."""
        if definition.tags or self._settled:
            return None
        if definition.origin == "schema":
            address = self._addresses[definition.name]
            return address[-1] if address[1:] else None
        # The parts of two messages may be alike today, but each changes with its own method.
        is_shared = self._revision.envelope is None and definition.name in self._steps
        return is_shared and not self._is_whole_holder(definition.name)

    def _merged(self, group: list[str]) -> Iterator[_Type]:
        """Twins are one type, except that two which the config names differently stay apart."""
        members = [self._definitions[name] for name in sorted(group, key=lambda name: (len(self._place(name)), name))]
        renamed = [each for each in members if each.renamed]
        yield _Type(renamed[:1] + [each for each in members if not each.renamed])
        yield from (_Type([each]) for each in renamed[1:])

    def _is_whole_holder(self, name: str) -> bool:
        """Whether this is the only record of a definition that is a union, such as a nullable one."""
        return self._steps[name] == Step(self._steps[name].holder)

    def _place(self, name: str) -> tuple[Hashable, ...]:
        """The address of the definition around a type, and each step from there."""
        if name not in self._places:
            self._places[name] = (self._addresses.get(name, name),)
            if step := self._steps.get(name):
                self._places[name] = (*self._place(step.holder), (step.key, step.members, step.label))
        return self._places[name]

    def _arm(self, type_: _Type) -> Arm:
        return Arm.of(Ref(type_.first.name), self._revision.resolve)

    def _give(self, type_: _Type, name: str) -> None:
        type_.chosen, type_.name = name, name if self._is_fixed(type_.first) else self._renames.get(name, name)
        if type_.name in self._taken:
            raise self._config.name_clash(name, type_.name)
        self._taken[type_.name] = self._taken[name] = type_

    def _is_fixed(self, definition: Definition) -> bool:
        return bool(definition.renamed) or definition.name == ROOT or definition.name in self._settled

    def _name_fixed_types(self) -> None:
        """The root, what the config has named, and what the envelope has added."""
        for each in self._types:
            first = each.first
            if self._is_fixed(first) or (first.origin == "inline" and first.name not in self._steps):
                self._give(each, first.name)

    def _keep_earlier_names(self) -> None:
        """A type that is where it was keeps its name. So does an inline one that has become a definition."""
        claims = []
        for each in (each for each in self._types if not each.name):
            places = (self._place(definition.name) for definition in each.definitions)
            is_inline = each.first.origin == "inline"
            for name in (name for place in places for name in self._history.names.get(place, ())):
                claims.append(
                    (2 if is_inline else 0, -overlap(self._history.holders[name], self._arm(each)), name, each)
                )
            own = "" if is_inline else next(self._candidates(each), "")
            if own in self._history.holders and self._resembles_holder(each, own):
                claims.append((1, 0, own, each))
        for _, _, name, each in sorted(claims, key=lambda claim: claim[:2]):
            if not each.name and name not in self._taken and name not in self._reserved:
                self._give(each, name)

    def _resembles_holder(self, type_: _Type, name: str) -> bool:
        old, new = self._history.holders[name], self._arm(type_)
        return overlap(old, new) >= MIN_OVERLAP and not tags_conflict(old, new)

    def _is_free(self, name: str, type_: _Type) -> bool:
        """Records of one name are aligned, so a name that we choose must not have meant something else before."""
        if name in self._taken or name == ROOT or name in self._reserved:
            return False
        is_given = type_.first.origin == "schema" or name == type_.first.name
        return is_given or name not in self._history.holders or self._resembles_holder(type_, name)

    def _share_out(self, types: Iterable[_Type]) -> None:
        """Each type asks for its best free name. Where several ask for one and none has more right, all ask again."""
        waiting = {each: self._all_candidates(each) for each in types if not each.name}
        while waiting:
            asked: dict[str, list[_Type]] = defaultdict(list)
            for each, names in list(waiting.items()):
                if name := next((name for name in names if self._is_free(name, each)), ""):
                    asked[name].append(each)
                else:
                    del waiting[each]
                    self._give_numbered_name(each)
            for name, askers in asked.items():
                for each in askers:
                    each.rivals = askers if askers[1:] else each.rivals
                rights = [self._right(each, name) for each in askers]
                if rights.count(min(rights)) == 1 and name not in self._taken:
                    winner = askers[rights.index(min(rights))]
                    del waiting[winner]
                    self._give(winner, name)

    def _right(self, type_: _Type, name: str) -> tuple[int, bool]:
        """Lowest for the definition nearest the top of the schema, and then for one that is spelled just so."""
        address = self._addresses.get(type_.first.name, ())
        return len(address) if address else -len(type_.definitions), address[-1:] != (name,)

    def _give_numbered_name(self, type_: _Type) -> None:
        names = (self._base(type_) + ordinal(index) for index in count(1))
        self._give(type_, next(name for name in names if self._is_free(name, type_)))

    def _base(self, type_: _Type) -> str:
        """The name that is added to when no candidate is free."""
        step = self._steps.get(type_.first.name)
        return next(self._from_step(step) if step else self._candidates(type_), type_.first.name)

    def _all_candidates(self, type_: _Type) -> Iterator[str]:
        yield from self._candidates(type_)
        base, shape = self._base(type_), type_.first.type
        holder = self._taken.get(base)
        if not (isinstance(shape, Object) and shape.fields):
            yield base + candidates.kind_word(shape)
            return
        # Another arm of the same union may have kept its name from an earlier revision.
        step = self._steps.get(type_.first.name)
        siblings = [self._type_of[name] for name, other in self._steps.items() if other == step]
        rivals = [each.first.type for each in (*type_.rivals, *siblings, holder) if each and each is not type_]
        records = [each for each in rivals if isinstance(each, Object)]
        if not records:
            yield from candidates.after_holder(base, "Details")
        yield from candidates.from_keys(base, shape, records)

    def _candidates(self, type_: _Type) -> Iterator[str]:
        first = type_.first
        if first.origin == "schema":
            yield from candidates.from_address(self._addresses[first.name], self._argument_uses)
            return
        steps = [self._steps[each.name] for each in type_.definitions]
        if self._revision.envelope and len(first.name) <= MAX_LENGTH:
            yield first.name  # The whole path says which message it belongs to.
        if self._is_whole_holder(first.name):
            yield f"{self._type_of[steps[0].holder].name}Object"
        if title := self._title(type_):
            yield title
        yield from self._shared_names(type_, [step for step in steps if self._type_of[step.holder].name])
        for step in steps:
            if self._type_of[step.holder].name:
                yield from self._from_step(step)

    def _title(self, type_: _Type) -> str:
        """The title that most of its definitions have. A hint that names a definition is the one it was merged from."""
        hints = [each.type.hint for each in type_.definitions if isinstance(each.type, Object)]
        titles = Counter(candidates.from_title(hint) for hint in hints if hint not in self._definitions)
        title = next((title for title, _ in titles.most_common() if title), "")
        # One word that only repeats the key, such as `Data`, says less than the path.
        is_key = title in (pascal(key := self._steps[type_.first.name].key), singular(pascal(key)))
        return "" if is_key and len(words(title)) == 1 else title

    def _shared_names(self, type_: _Type, steps: Sequence[Step]) -> Iterator[str]:
        """Names for a record that stands at several places, and so should not be named for just one."""
        paths = list(dict.fromkeys(chain.from_iterable(list(self._from_step(step))[:1] for step in steps)))
        if not paths[1:]:
            return
        ends = sorted({candidates.step_word(step) for step in steps})
        holders = {self._type_of[step.holder] for step in steps}
        holder = "" if len(holders) > 1 else self._holder_names(steps[0])[0]
        shortest = min(ends, key=len)
        if shared := candidates.shared_end(paths) or (shortest if all(shortest in each for each in ends) else ""):
            names = [shortest] if not holder and shortest in shared and words(shortest)[1:] else []
            names += [candidates.joined(holder, shared), candidates.joined("Common", shared)]
        else:
            keys = self._arm(type_).keys
            listed = "Or".join(ends) if len(ends) == 2 or len(keys) > 2 else "And".join(map(pascal, sorted(keys)))
            names = [candidates.joined(holder, listed)] if all(ends) else []
        yield from (name for name in names if len(name) <= MAX_LENGTH)

    def _holder_names(self, step: Step) -> list[str]:
        """Ever longer ends of the path to a step's holder. The root's name is left out for as long as possible."""
        holder = self._type_of[step.holder]
        if step.holder in self._steps and self._is_whole_holder(step.holder):
            return self._holder_names(self._steps[step.holder])
        if holder.name == ROOT and step.key:
            return ["", ROOT]
        above = self._steps.get(holder.first.name)
        longer = [type_name(each + holder.end) for each in self._holder_names(above)] if above and holder.end else []
        return list(dict.fromkeys([holder.end or holder.name, holder.name, *longer]))

    def _from_step(self, step: Step) -> Iterator[str]:
        holders = self._holder_names(step)
        if step.key:
            word = candidates.step_word(step)
            whole = [pascal(step.key) + "".join(step.members) + step.label] if step.members else []
            paths = [(holder, each) for each in (word, *whole) for holder in holders]
        else:
            paths = [
                (candidates.member_name(each, step.members, step.label).removesuffix(step.label), step.label)
                for each in holders
            ]
            paths += [(holder, "".join(step.members) + step.label) for holder in holders]
        for holder, word in paths:
            yield from candidates.after_holder(holder, word)

    def _end(self, type_: _Type) -> str:
        step = self._steps[type_.first.name]
        is_titled = type_.chosen == self._title(type_)
        if (
            is_titled
            or type_.definitions[1:]
            or self._is_fixed(type_.first)
            or type_.chosen != type_.name
            or not step.key
        ):
            return type_.name
        return candidates.step_word(step)

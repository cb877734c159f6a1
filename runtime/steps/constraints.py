"""The JSON Schema keywords that take more than a comparison to check."""

from __future__ import annotations

from collections.abc import Hashable
from decimal import Decimal
from typing import Any, NamedTuple

from ..faults import Fault
from ..json.equality import equality_key
from ..notes import Notes, Step
from .containers import as_is, each_item, each_value
from .trials import is_valid


def is_multiple(value: float, factor: float) -> bool:
    """Numbers are read as the decimals that JSON writes, so 19.99 is a multiple of 0.01."""
    (a, b), (c, d) = _decimal_ratio(value), _decimal_ratio(factor)
    return a * d % (b * c) == 0


def _decimal_ratio(number: float) -> tuple[int, int]:
    return (Decimal(float.__repr__(number)) if isinstance(number, float) else number).as_integer_ratio()


def check_count(size: int, least: int, most: int | None, what: str) -> None:
    if size < least:
        raise Fault(f"expected at least {least} {what}, got {size}")
    if most is not None and size > most:
        raise Fault(f"expected at most {most} {what}, got {size}")


def check_unique(items: list[Any]) -> None:
    if len(items) < 2 or len({_strings_of(item) for item in items}) == len(items):
        return
    seen: dict[Hashable, int] = {}
    for index, item in enumerate(items):
        if (first := seen.setdefault(equality_key(item), index)) != index:
            raise Fault(f"this repeats item {first}").under(index)


def _strings_of(item: Any) -> Hashable:
    """What equal items have in common. It tells most others apart, without a walk through all that they hold."""
    if type(item) is dict:
        return frozenset([member for member in item.values() if type(member) is str])
    return item if type(item) is str else None


def check_contains(check: Step, items: list[Any], notes: Notes, least: int, most: int | None) -> None:
    check_count(sum(is_valid(check, item, notes) for item in items), least, most, "matching items")


def check_keys(check: Step, data: dict[str, Any], notes: Notes) -> None:
    try:
        each_value(check, {key: key for key in data}, notes)
    except Fault as fault:
        raise Fault(f"this key is not allowed: {fault.text}").under(*fault.path) from None


def refuse_all(value: Any, notes: Notes) -> Any:
    raise Fault("nothing is allowed here")


def check_not(check: Step, value: Any, notes: Notes) -> None:
    if is_valid(check, value, notes):
        raise Fault('this matches what the schema rules out with "not"')


def check_one_of(value: Any, notes: Notes, *checks: Step) -> None:
    if (found := sum(is_valid(check, value, notes) for check in checks)) != 1:
        raise Fault(f"expected exactly one alternative to match, but {found} do")


class Cover(NamedTuple):
    """The members that a subschema evaluates, if the value passes every check in `when`."""

    when: tuple[Step, ...] = ()
    everything: bool = False
    keys: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    prefix: int = 0
    contains: tuple[Step, ...] = ()


def check_unevaluated(kind: Any, check: Step, value: Any, notes: Notes, *covers: Cover) -> None:
    if type(value) is not kind:
        return
    active = [cover for cover in covers if all(is_valid(each, value, notes) for each in cover.when)]
    if any(cover.everything for cover in active):
        return
    if kind is dict:
        patterns = tuple((regex, as_is) for cover in active for regex in cover.patterns)
        each_value(check, value, notes, patterns, tuple(key for cover in active for key in cover.keys))
        return

    def check_item(entry: tuple[int, Any], notes: Notes) -> None:
        index, item = entry
        if not any(index < each.prefix or any(is_valid(c, item, notes) for c in each.contains) for each in active):
            check(item, notes)

    each_item(check_item, enumerate(value), notes)

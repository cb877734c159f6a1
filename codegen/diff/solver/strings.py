"""Finding a shortest string, by walking the automata of all its patterns at once."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, product

from ...model.types import String
from .automata import automaton
from .characters import alphabet
from .goals import MAX_SIZE, TOO_LARGE, UNKNOWN, Answer, Constraint, Found, Mode, satisfies
from .terms import Scalar, Values, between

_MAX_STATES = 20_000
_PROBES = ("", "a", "0", "A", "aa", "ab", "a0", "aA", "-", " ", "a a", "aA0-aA0-")


def find_string(atoms: list[Constraint]) -> Answer:
    strings = [(term.type, mode) for term, mode in atoms if isinstance(term, Scalar) and isinstance(term.type, String)]
    listed = {v for term, _ in atoms if isinstance(term, Values) for v in term.values if isinstance(v, str)}
    own = {pattern for each, mode in strings if mode is Mode.IN for pattern in each.patterns}
    # First solve for length alone, assuming that the required patterns match and that the others do not.
    plain = [(replace(each, patterns=()), mode) for each, mode in strings if own.issuperset(each.patterns)]
    answer = _by_length(plain, listed)
    if answer is None or not any(each.patterns for each, _ in strings):
        return answer
    if answer.built and satisfies(atoms, answer.value):
        return answer
    return _by_patterns(strings, listed, atoms)


def _lengths(strings: list[tuple[String, Mode]]) -> set[int]:
    """Return the lengths at which some bound starts or stops being satisfied."""
    return {
        0,
        *(each.min_length for each, _ in strings),
        *(e.max_length + 1 for e, _ in strings if e.max_length is not None),
    }


def _by_length(strings: list[tuple[String, Mode]], listed: set[str]) -> Found | None:
    for length in sorted(_lengths(strings) | {1}):
        if all(between(each.min_length, length, each.max_length) == (mode is Mode.IN) for each, mode in strings):
            if length >= MAX_SIZE:
                return TOO_LARGE
            texts = ("a" * (length - 1) + chr(code) for code in count(ord("a"))) if length else iter([""])
            if (text := next((each for each in texts if each not in listed), None)) is not None:
                return Found(text, length + 1)
    return None


def _by_patterns(strings: list[tuple[String, Mode]], listed: set[str], atoms: list[Constraint]) -> Answer:
    machines = {pattern: automaton(pattern) for each, _ in strings for pattern in each.patterns}
    readable = {pattern: machine for pattern, machine in machines.items() if machine}
    chars = alphabet((each for machine in readable.values() for each in machine.classes), "".join(listed))
    prefixes = {text[:end] for text in listed for end in range(len(text) + 1)}
    longest = max(_lengths(strings))
    unknown = False
    queue = deque([("", tuple(each.start for each in readable.values()))])
    seen = set()
    while queue:
        text, states = queue.popleft()
        matched = {p: machine.accepts(state) for (p, machine), state in zip(readable.items(), states, strict=True)}
        # A pattern without an automaton is assumed to go the way that is wanted, and then tried.
        if text not in listed and all(
            (
                between(each.min_length, len(text), each.max_length)
                and all(matched.get(p, mode is Mode.IN) for p in each.patterns)
            )
            == (mode is Mode.IN)
            for each, mode in strings
        ):
            if satisfies(atoms, text):
                return Found(text, len(text) + 1)
            unknown = True
        for char in chars:
            longer = text + char
            after = tuple(machine.move(state, char) for machine, state in zip(readable.values(), states, strict=True))
            key = after, min(len(longer), longest), longer if longer in prefixes else None
            if key not in seen:
                seen.add(key)
                queue.append((longer, after))
        if len(seen) > _MAX_STATES:
            unknown = True
            break
    if not unknown:
        return None
    return next((Found(text, len(text) + 1) for text in _guesses(strings) if satisfies(atoms, text)), UNKNOWN)


def _guesses(strings: list[tuple[String, Mode]]) -> Iterator[str]:
    yield from _PROBES
    for length, probe in product(sorted(_lengths(strings)), _PROBES):
        if length < MAX_SIZE:
            yield (probe * length)[:length]

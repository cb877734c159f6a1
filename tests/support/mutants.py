"""Values one edit away from a given one. A mutant may be valid or not: an oracle decides."""

import random

# One of each JSON kind, and the values that a coercing or truthy validator confuses.
WRONG = [None, True, False, 0, 1, -1, 5.0, 1.5, "", "5", "true", "bogus", [], [None], ["a"], [{}], {}, {"k": None}]
ABSENT = object()


def places(value, path=()):
    """Every (path, value) within `value`, itself first."""
    yield path, value
    if isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(child, (*path, step))


def edited(value, path, new):
    """`value` with `new` at `path`, or nothing there if `new` is ABSENT. Parts off the path are shared."""
    if not path:
        return new
    step, copy = path[0], value.copy()
    if len(path) > 1:
        copy[step] = edited(value[step], path[1:], new)
    elif new is ABSENT:
        del copy[step]
    else:
        copy[step] = new
    return copy


def pointer(path):
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)


class Mutants:
    """Seeded edits. They borrow keys, tags and bounds from `documents`: pass every revision's schema."""

    def __init__(self, documents, seed=0):
        self.random = random.Random(seed)
        self._siblings, self._tags, bounds = {}, {}, set()
        for _, node in places(list(documents)):
            if isinstance(node, dict) and isinstance(node.get("properties"), dict):
                for key, member in node["properties"].items():
                    self._siblings.setdefault(key, {}).update(dict.fromkeys(node["properties"]))
                    if isinstance(member, dict):
                        tags = [member["const"]] if "const" in member else member.get("enum", [])
                        self._tags.setdefault(key, []).extend(tags)
                        bounds.update(member[k] for k in ("minimum", "maximum") if type(member.get(k)) is int)
        self._edges = sorted({bound + step for bound in bounds for step in (-1, 0, 1)}) or [0]

    def of(self, value, count):
        """`count` random mutants of `value`."""
        spots = list(places(value))
        return [self._edit(value, spots) for _ in range(count)]

    def _edit(self, value, spots):
        choice = self.random.choice
        path, old = choice(spots)
        roll = self.random.random()
        if roll < 0.2 and path:
            return edited(value, path, ABSENT)
        if roll < 0.5:
            if isinstance(old, dict) and old:
                # A key that some type declares beside one of these: another revision's, or another arm's.
                key = choice(list(self._siblings.get(choice(list(old)), old)))
                return edited(value, (*path, key), choice(self._tags.get(key, [])[:8] + WRONG))
            if isinstance(old, list) and old:
                return edited(value, path, choice([old + old[:1], old[:1] * 101, old[0]]))
            if path and self._tags.get(path[-1]):
                return edited(value, path, choice(self._tags[path[-1]]))
            if type(old) in (int, float):
                return edited(value, path, choice([*self._edges, str(old), float(old)]))
        if roll < 0.6:
            return edited(value, path, choice([[old], choice(spots)[1]]))
        return edited(value, path, choice(WRONG))


def every_mutant(value, replacements=(ABSENT, *WRONG)):
    """Each replacement at each place below the root: exhaustive, so for small values."""
    for path, _ in places(value):
        if path:
            for new in replacements:
                yield edited(value, path, new)

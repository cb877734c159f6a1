"""Seeded instances of any JSON Schema, drawn from the raw schema and so independent of revgen's model of it."""

import math
import random
import re
from urllib.parse import unquote

from jsonschema.validators import Draft202012Validator, validator_for

STRINGS = ["a", "", "tide", "EUR", "5", "true", "naïve 🌊", 'q"\\\n\u2028', "HTTP://Example.COM:80/a/../b", "a/b~c"]
INTEGERS = [0, 1, 7, -3, 60_000, 2**53 + 1, 2**70]
FRACTIONS = [0.5, 1.0, -2.25, 1e-7, 1e22]
FREE_KEYS = ["x-vendor", "com.example/key", "zz~1"]
KINDS = ["null", "boolean", "integer", "number", "string", "array", "object"]
# Below this depth only what is required is drawn, which ends the recursion of self-referring schemas.
FULL_DEPTH = 7


class Instances:
    """Draws values for the parts of one schema document. A part is a subschema or the name of a definition."""

    def __init__(self, document, seed=0, *, unknown_keys=True, integral_floats=True):
        self.document = document
        self.random = random.Random(seed)
        self.unknown_keys = unknown_keys
        self.integral_floats = integral_floats
        self._section = "$defs" if "$defs" in document else "definitions"
        self.definitions = document.get(self._section, {})
        self._root = validator_for(document, Draft202012Validator)(document)
        self._fullness = 0.5

    def schema(self, part):
        return {"$ref": f"#/{self._section}/{part}"} if isinstance(part, str) else part

    def accepts(self, part, value):
        """The verdict of `jsonschema`, which does not assert `format`."""
        return self._root.evolve(schema=self.schema(part)).is_valid(value)

    def valid(self, part, count):
        """`count` values that `jsonschema` accepts: first one with every optional field, then one with none."""
        values = []
        for attempt in range(count * 50):
            fullness = {0: 1.0, 1: 0.0}.get(attempt, self.random.random())
            value = self.draw(part, fullness)
            if self.accepts(part, value):
                values.append(value)
                if len(values) == count:
                    return values
        raise LookupError(f"drew only {len(values)} of {count} valid instances of {str(part)[:200]}")

    def draw(self, part, fullness=0.5):
        """An unchecked value, valid unless `not`, `oneOf` or the like rules it out.

        `fullness` is the chance that an optional field is present.
        """
        self._fullness = fullness
        return self._value([self.schema(part)], 0)

    def _flatten(self, schema):
        """The plain subschemas that a value must satisfy, with one arm chosen from each union."""
        if not isinstance(schema, dict):
            return
        yield schema
        if "$ref" in schema:
            target = self.document
            for step in unquote(schema["$ref"]).split("/")[1:]:
                target = target[int(step) if isinstance(target, list) else step.replace("~1", "/").replace("~0", "~")]
            yield from self._flatten(target)
        for member in schema.get("allOf", ()):
            yield from self._flatten(member)
        for keyword in ("anyOf", "oneOf"):
            if keyword in schema:
                yield from self._flatten(self.random.choice(schema[keyword]))

    def _value(self, schemas, depth):
        facets = [facet for schema in schemas for facet in self._flatten(schema)]
        choices = [[f["const"]] if "const" in f else f["enum"] for f in facets if "const" in f or "enum" in f]
        if choices:
            return self.random.choice(min(choices, key=len))
        match self._kind(facets, depth):
            case "object":
                return self._object(facets, depth)
            case "array":
                return self._array(facets, depth)
            case "string":
                return self._string(facets)
            case "integer" | "number" as kind:
                return self._number(facets, kind)
            case "boolean":
                return self.random.random() < 0.5
        return None

    def _kind(self, facets, depth):
        kinds = KINDS
        for declared in _all(facets, "type"):
            names = [declared] if isinstance(declared, str) else declared
            kinds = [kind for kind in kinds if kind in names or (kind == "integer" and "number" in names)]
        if kinds is KINDS:
            if _all(facets, "properties") or _all(facets, "required"):
                return "object"
            kinds = KINDS if depth < FULL_DEPTH else KINDS[:5]
        return self.random.choice(kinds or KINDS)

    def _wanted(self, depth):
        return depth < FULL_DEPTH and self.random.random() < self._fullness

    def _object(self, facets, depth):
        declared = dict.fromkeys(key for properties in _all(facets, "properties") for key in properties)
        required = dict.fromkeys(key for keys in _all(facets, "required") for key in keys)
        keys = [key for key in declared | required if key in required or self._wanted(depth)]
        closed = False in _all(facets, "additionalProperties") + _all(facets, "unevaluatedProperties")
        if not declared and (not closed or _all(facets, "patternProperties")):
            keys += [key for key in FREE_KEYS[:2] if self._wanted(depth)]
        elif self.unknown_keys and not closed and self.random.random() < 0.2 and self._wanted(depth):
            keys.append(self.random.choice(FREE_KEYS))
        self.random.shuffle(keys)
        return {key: self._value([s for f in facets for s in _member(f, key)], depth + 1) for key in keys}

    def _array(self, facets, depth):
        size = max([sum(self._wanted(depth) for _ in range(2)), *_all(facets, "minItems")])
        size = min([size, *_all(facets, "maxItems")])
        return [self._value(_all(facets, "items"), depth + 1) for _ in range(size)]

    def _string(self, facets):
        low, high = max([0, *_all(facets, "minLength")]), min([math.inf, *_all(facets, "maxLength")])
        fitting = [
            text
            for text in [*STRINGS, "x" * low]
            if low <= len(text) <= high and all(re.search(pattern, text) for pattern in _all(facets, "pattern"))
        ]
        return self.random.choice(fitting or STRINGS)

    def _number(self, facets, kind):
        lows, highs = _all(facets, "minimum"), _all(facets, "maximum")
        pool = INTEGERS + lows + highs + (FRACTIONS if kind == "number" else [5.0] * self.integral_floats)
        fitting = [n for n in pool if all(n >= low for low in lows) and all(n <= high for high in highs)]
        return self.random.choice(fitting or pool)


def _all(facets, keyword):
    return [facet[keyword] for facet in facets if keyword in facet]


def _member(facet, key):
    """The subschemas that `facet` applies to the value at `key`."""
    found = [schema for pattern, schema in facet.get("patternProperties", {}).items() if re.search(pattern, key)]
    if key in facet.get("properties", {}):
        found.append(facet["properties"][key])
    return found or [facet.get("additionalProperties", True)]

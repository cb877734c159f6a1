"""Seeded random schemas of any draft, and values for them. Both use few keys and scalars, so that they often meet."""

import random

DRAFTS = {
    "draft-04": "http://json-schema.org/draft-04/schema#",
    "draft-06": "http://json-schema.org/draft-06/schema#",
    "draft-07": "http://json-schema.org/draft-07/schema#",
    "2019-09": "https://json-schema.org/draft/2019-09/schema",
    "2020-12": "https://json-schema.org/draft/2020-12/schema",
}
KEYS = ["a", "b", "ab", "c"]
SCALARS = [None, True, False, 0, 1, 2, 3, -1, 1.0, 2.5, "", "a", "b", "ab", "abc"]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]
PATTERNS = ["^a", "b$", "c"]


class RandomSchemas:
    def __init__(self, draft, seed):
        self.draft = draft
        self.random = random.Random(f"{draft} {seed}")
        self._age = list(DRAFTS).index(draft)
        self._section = "$defs" if self._age >= 3 else "definitions"

    def document(self, count):
        """The definitions `S0`, `S1` and so on. Each run of five may refer to each other."""
        definitions = {}
        for index in range(count):
            first = index - index % 5
            # Only a member may refer onward or to itself, or checking would never end.
            self._earlier, self._any = range(first, index), range(first, min(first + 5, count))
            definitions[f"S{index}"] = self._object_schema(3, False)
        return {"$schema": DRAFTS[self.draft], self._section: definitions}

    def value(self, depth=2):
        roll, size = self.random.random(), self.random.randrange(4)
        if depth and roll < 0.25 * depth:
            return {key: self.value(depth - 1) for key in self.random.sample(KEYS, size)}
        if depth and roll < 0.35 * depth:
            return [self.value(depth - 1) for _ in range(size)]
        return self.random.choice(SCALARS)

    def _schema(self, depth, inside):
        if self._age and self.random.random() < 0.1:
            return self.random.random() < 0.6
        return self._object_schema(depth, inside)

    def _object_schema(self, depth, inside):
        schema = {}
        groups = [self._scalar, self._reference] + [self._array, self._object, self._object, self._logic] * 2 * bool(
            depth
        )
        for group in self.random.choices(groups, k=self.random.choice([1, 1, 2])):
            options = group(depth - 1, inside)
            for keyword in self.random.sample(sorted(options), min(len(options), self.random.randint(1, 3))):
                schema[keyword] = options[keyword]()
        for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
            if not self._age and flag in schema:
                schema[bound], schema[flag] = schema[flag], self.random.random() < 0.7
        return schema

    def _some(self, pool, most=2):
        return self.random.sample(pool, self.random.randint(1, most))

    def _size(self):
        return self.random.randrange(3)

    def _scalar(self, depth, inside):
        bounds = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength")
        return dict.fromkeys(bounds, self._size) | {
            "type": lambda: self._some(TYPES, 4),
            "enum": lambda: self._some([*SCALARS[:4], *SCALARS[8:], [1], {"a": 1}], 5),
            "const": lambda: self.value(1),
            "default": lambda: self.value(1),
            "multipleOf": lambda: self.random.choice([2, 0.5]),
            "pattern": lambda: self.random.choice(PATTERNS),
        }

    def _reference(self, depth, inside):
        targets = self._any if inside else self._earlier
        return {"$ref": lambda: f"#/{self._section}/S{self.random.choice(targets)}"} if targets else {}

    def _array(self, depth, inside):
        def one():
            return self._schema(depth, True)

        def several():
            return [one() for _ in range(self.random.randint(1, 2))]

        return dict.fromkeys(("minItems", "maxItems", "minContains", "maxContains"), self._size) | {
            "type": lambda: "array",
            # Before 2020-12, `jsonschema` fails on a boolean here if `additionalItems` is beside it.
            "items": one
            if self._age == 4
            else lambda: self.random.choice([several(), self._object_schema(depth, True)]),
            "prefixItems": several,
            "additionalItems": one,
            "contains": one,
            "uniqueItems": lambda: True,
            **({} if self.draft == "2019-09" else {"unevaluatedItems": one}),
        }

    def _object(self, depth, inside):
        def one():
            return self.random.random() < 0.5 if self.random.random() < 0.4 and self._age else self._schema(depth, True)

        def dependent():
            return self._some(KEYS) if self.random.random() < 0.5 else self._schema(depth, inside)

        def keyed(pool, make, most=2):
            return lambda: {key: make() for key in self._some(pool, most)}

        common = {"type": lambda: "object", "properties": keyed(KEYS, lambda: self._schema(depth, True), 3)}
        if self.random.random() < 0.4:
            return common | {"required": lambda: self._some(KEYS)}
        return common | {
            "patternProperties": keyed(PATTERNS, lambda: self._schema(depth, True)),
            "additionalProperties": one,
            "propertyNames": lambda: self._schema(0, True),
            "minProperties": self._size,
            "maxProperties": self._size,
            "dependencies": keyed(KEYS, dependent),
            "dependentRequired": keyed(KEYS, lambda: self._some(KEYS)),
            "dependentSchemas": keyed(KEYS, lambda: self._schema(depth, inside)),
            **({} if self.draft == "2019-09" else {"unevaluatedProperties": one}),
        }

    def _logic(self, depth, inside):
        def one():
            return self._schema(depth, inside)

        def several():
            return [one() for _ in range(self.random.randint(1, 3))]

        return dict.fromkeys(("allOf", "anyOf", "oneOf"), several) | dict.fromkeys(("not", "if", "then", "else"), one)

"""Seeded random schemas, and edits that change or keep their meaning."""

import copy
import random

KEYS = "abcd"
NAMES = ["A", "B", "C"]
CONSTANTS = [0, 1, 2.5, "", "a", "tide", True, None, [], [1], {}]
PATTERNS = ["^a", "^[a-z]+$", "e$", "^.{2,3}$", r"\d", "^x-", "^(a|tide)$"]
SCALARS = [0, 1, 2, 3, 4, 6, -1, 0.5, 2.5, 1.0, "", "a", "ab", "tide", "5", "x-1", "a\n", True, False, None]


class Schemas:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def document(self):
        # Each body is a container, so that no definition refers to itself for the same value.
        definitions = {name: self.random.choice([self._object, self._object, self._array])(2) for name in NAMES}
        return {"$defs": definitions, **self._object(2)}

    def schema(self, depth):
        choose = self.random.choice
        if depth <= 0 or self.random.random() < 0.3:
            return choose([self._number, self._string, self._plain, self._plain])()
        return choose([self._object, self._object, self._array, self._union, self._tagged, self._logic])(depth - 1)

    def _some(self, chance, **keywords):
        return {key: value for key, value in keywords.items() if self.random.random() < chance}

    def _number(self):
        pick = self.random.randint
        bounds = self._some(0.2, minimum=pick(0, 2), maximum=pick(2, 5), exclusiveMinimum=0, multipleOf=pick(2, 3))
        return {"type": self.random.choice(["integer", "number"]), **bounds}

    def _string(self):
        pick, pattern = self.random.randint, self.random.choice(PATTERNS)
        return {"type": "string", **self._some(0.25, minLength=pick(1, 2), maxLength=pick(2, 4), pattern=pattern)}

    def _plain(self):
        choose, sample = self.random.choice, self.random.sample
        return choose(
            [
                {},
                {"type": "boolean"},
                {"type": sample(["string", "null", "integer", "boolean", "number"], 2)},
                {"enum": sample(CONSTANTS, 3)},
                {"const": choose(CONSTANTS)},
                {"$ref": f"#/$defs/{choose(NAMES)}"},
                {"$ref": f"#/$defs/{choose(NAMES)}"},
            ]
        )

    def _object(self, depth):
        keys = self.random.sample(KEYS, self.random.randint(1, 3))
        return {
            "type": "object",
            "properties": {key: self.schema(depth) for key in keys},
            "required": [key for key in keys if self.random.random() < 0.3],
            **self._some(0.25, additionalProperties=self.random.choice([False, self.schema(0)])),
            **self._some(
                0.05,
                minProperties=self.random.randint(1, 2),
                maxProperties=self.random.randint(1, 2),
                patternProperties={self.random.choice(PATTERNS): self.schema(0)},
                propertyNames={"maxLength": 1},
                dependentRequired={keys[0]: [keys[-1]]},
                unevaluatedProperties=False,
            ),
        }

    def _array(self, depth):
        pick = self.random.randint
        return {
            "type": "array",
            "items": self.schema(depth),
            **self._some(0.15, minItems=pick(1, 2), maxItems=pick(1, 3), uniqueItems=True),
            **self._some(0.08, prefixItems=[self.schema(0)], contains=self.schema(0), maxContains=1, minContains=2),
        }

    def _union(self, depth):
        return {self.random.choice(["anyOf", "anyOf", "oneOf"]): [self.schema(depth) for _ in range(2)]}

    def _tagged(self, depth):
        arms = [self._object(depth) for _ in range(self.random.randint(2, 3))]
        for index, arm in enumerate(arms):
            arm["properties"]["kind"] = {"const": f"k{index}"}
            arm["required"].append("kind")
        return {self.random.choice(["anyOf", "oneOf"]): arms}

    def _logic(self, depth):
        first, second, third = (self.schema(depth) for _ in range(3))
        return self.random.choice(
            [{"allOf": [first, second]}, {"not": first}, {"if": first, "then": second, "else": third}]
        )

    def value(self, depth=2):
        """Any value, from the vocabulary of these schemas."""
        kind = self.random.random()
        if depth <= 0 or kind < 0.4:
            return self.random.choice(SCALARS)
        if kind < 0.6:
            return [self.value(depth - 1) for _ in range(self.random.randint(0, 3))]
        return {key: self.value(depth - 1) for key in self.random.sample([*KEYS, "x-e"], self.random.randint(0, 3))}

    def varied(self, value):
        """With other scalars and array lengths here and there, but no key that it did not have."""
        if self.random.random() < 0.12:
            return self.random.choice([*SCALARS, [], {}])
        if isinstance(value, list):
            return [self.varied(item) for item in value for _ in range(self.random.choice([1, 1, 2]))]
        return {key: self.varied(item) for key, item in value.items()} if isinstance(value, dict) else value

    def edited(self, document):
        document = copy.deepcopy(document)
        while not self._edit(self.random.choice(list(subschemas(document))), document):
            pass
        return document

    def _edit(self, schema, document):
        choose, before = self.random.choice, copy.deepcopy(schema)
        is_body = any(schema is each for each in [document, *document["$defs"].values()])
        makers = {"object": lambda: self._object(1), "array": lambda: self._array(1), "string": self._string}
        donor = makers.get(str(schema.get("type")), self._number)()
        key, arms = choose(KEYS), schema.get("anyOf") or schema.get("oneOf")
        match choose(["replace", "drop", "set", "set", "openness", "member", "member", "member"]):
            case "replace" if not is_body:
                schema.clear()
                schema.update(self.schema(1))
            case "drop" if droppable := [each for each in schema if each != "$defs"]:
                del schema[choose(droppable)]
            case "set" if "type" in schema:
                schema.update([choose([each for each in donor.items() if each[0] != "type"] or [("type", "number")])])
            case "openness" if "properties" in schema:
                schema["additionalProperties"] = choose([True, False, self.schema(0)])
            case "member" if arms:
                arms[:] = choose([arms[1:] or arms, [*arms, self.schema(1)]])
            case "member" if "enum" in schema:
                schema["enum"] = choose([schema["enum"][1:] or [7], [*schema["enum"], 7]])
            case "member" if "properties" in schema and self.random.random() < 0.4:
                schema["required"] = sorted(set(schema.get("required", ())) ^ {key})
            case "member" if "properties" in schema and schema["properties"].pop(key, None) is None:
                schema["properties"][key] = self.schema(1)
        return schema != before

    def respelt(self, document):
        """The same values, written another way."""
        document = copy.deepcopy(document)
        for index, schema in enumerate(list(subschemas(document))[1:]):
            for keyword in ("anyOf", "oneOf", "allOf", "enum", "required", "type"):
                if isinstance(schema.get(keyword), list):
                    self.random.shuffle(schema[keyword])
            body = dict(reversed(schema.items()))
            match self.random.randrange(10):
                case 0:
                    schema["description"] = "Reworded."
                    continue
                case 1:
                    document["$defs"][f"Moved{index}"] = body
                    body = {"$ref": f"#/$defs/Moved{index}"}
                case 2:
                    body = {self.random.choice(["allOf", "anyOf", "oneOf"]): [body]}
                case 3 if "required" in body:
                    body = {"allOf": [{"required": body.pop("required")}, body]}
                case 4 if "const" in body:
                    body["enum"] = [body.pop("const")]
                case 5 if isinstance(body.get("type"), list):
                    body = {"anyOf": [{**body, "type": each} for each in body["type"]]}
            schema.clear()
            schema.update(body)
        return document


def subschemas(schema):
    if isinstance(schema, dict):
        yield schema
        for keyword, value in schema.items():
            if keyword in ("properties", "patternProperties", "$defs"):
                value = list(value.values())
            elif keyword in ("enum", "const", "dependentRequired"):
                continue
            for each in value if isinstance(value, list) else [value]:
                yield from subschemas(each)

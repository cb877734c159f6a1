"""Holding a generated codec to an oracle's verdict, in both of its modes."""

import json

from jsonpointer import JsonPointer

from .mutants import ABSENT, edited


def text(value):
    """Equal only for the very same JSON: `1` is neither `1.0` nor `true`."""
    return json.dumps(value, sort_keys=True)


def without(value, drops):
    for drop in drops:
        path, holder = [], value
        for step in JsonPointer(drop.pointer).parts:
            path.append(int(step) if isinstance(holder, list) else step)
            holder = holder[path[-1]]
        value = edited(value, path, ABSENT)
    return value


class Judge:
    """`read(codec, value)` decodes, `write(codec, model)` dumps, and `valid(value)` is the oracle."""

    def __init__(self, package, revision, tolerated=()):
        self.tolerated = tolerated
        """The pointers at which the config lets the default mode replace an invalid value."""
        self.drops = []
        self.refusal = package.ProtocolError
        self.strict = package.Codec(revision, strict=True, on_drop=self.drops.append)
        self.lenient = package.Codec(revision, on_drop=self.drops.append)

    def fault(self, value, read, write, valid):
        """What the codec does wrong with a value, if anything.

        Beside later fields, the default mode may drop only nulls, and what is left must be valid.
        """
        verdict = valid(value)
        for codec in (self.strict, self.lenient):
            self.drops.clear()
            try:
                model = read(codec, value)
            except self.refusal as error:
                if verdict:
                    return f"{codec} refused it: {error}"
                continue
            drops = list(self.drops)
            if not verdict and not codec.strict and any(drop.pointer in self.tolerated for drop in drops):
                continue
            kept = without(value, drops)
            nulls = [drop for drop in drops if "exists from" not in drop.reason]
            if any(drop.value is not None for drop in nulls) or (nulls and (verdict or codec.strict)):
                return f"{codec} dropped {nulls}"
            if not verdict and (codec.strict or not valid(kept)):
                return f"{codec} accepted it"
            try:
                if text(dumped := write(codec, model)) != text(kept):
                    return f"{codec} dumped {dumped}"
            except self.refusal as error:
                # A later field may have been what made it valid, by `minProperties` or the like.
                if valid(kept):
                    return f"{codec} could not dump it: {error}"
        return None

    def fault_as(self, name, value, valid):
        return self.fault(value, lambda codec, v: codec.load(name, v), lambda codec, m: codec.dump(m, name), valid)

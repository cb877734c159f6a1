"""Random schemas and edits, with `jsonschema` as the judge."""

import contextlib
import json
import os
import random
from functools import reduce
from itertools import product

import pytest
import regress

from revgen.diff import compare
from revgen.diff.pairs import Pairs
from revgen.diff.solver import Constraint, Found, Mode, search
from revgen.diff.solver.automata import automaton
from revgen.diff.solver.terms import holds
from revgen.errors import RevgenError
from revgen.model.types import Ref
from support.diffs import changes, proves, side
from support.instances import Instances
from support.schemas import Schemas

SEEDS = range(int(os.environ.get("REVGEN_DIFF_SEEDS", 100)))
ROOTS = ["Document", "A", "B", "C"]


def judge(schema):
    instances = Instances(schema)
    return lambda root, value: instances.accepts(schema if root == "Document" else root, value)


def sent(schema, schemas, seed):
    """Values with no key but those that the schema declares for them."""
    instances = Instances(schema, seed, unknown_keys=False)
    for root, fullness in product(ROOTS, [0, 0.2, 0.3, 0.4, 0.5] * 3):
        with contextlib.suppress(RecursionError):  # A definition that requires itself has no value.
            value = instances.draw(schema if root == "Document" else root, fullness)
            if len(json.dumps(value)) < 1000:
                yield from ((root, each) for each in (value, schemas.varied(value)))


def sought(sender, receiver):
    """What the solver finds for whole definitions, which the changes must account for between them."""
    pairs = Pairs(side(sender).revision, side(receiver).revision)
    for root in ROOTS:
        own, other = pairs.terms_of((Ref(root), Ref(root)))
        answer = pairs.solver.find((Constraint(own), Constraint(other, Mode.REFUSED)))
        # A value may fall into two arms of a `oneOf` by a key that no sender would send.
        sendable = pairs.declared[0](Ref(root)) if "oneOf" in json.dumps(receiver) else own
        if isinstance(answer, Found) and holds(sendable, answer.value):
            yield root, answer.value


@pytest.mark.parametrize("seed", range(2 * len(SEEDS)))
def test_a_value_that_only_one_side_accepts_is_reported_as_a_break(seed):
    schemas = Schemas(seed)
    old = schemas.document()
    new = schemas.edited(old)
    found = changes(old, new)
    for direction, sender, receiver in (("old-senders", old, new), ("old-receivers", new, old)):
        if not any(direction in change.breaks for change in found):
            own, other = judge(sender), judge(receiver)
            values = [*sent(sender, schemas, seed), *sought(sender, receiver)]
            assert [each for each in values if own(*each) and not other(*each)] == []
    for change in found:
        if change.breaks != change.undecided:
            assert change.witness, change
            assert proves(vars(change.witness), old, new), change


@pytest.mark.parametrize("seed", SEEDS)
def test_an_edit_that_keeps_the_meaning_reports_nothing(seed):
    schemas = Schemas(seed)
    old = schemas.document()
    assert changes(old, schemas.respelt(old)) == ()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_solver_and_the_exported_schema_agree_with_jsonschema(seed, monkeypatch):
    if seed % 2:  # These schemas are small: make them take the paths of wide unions and long chains.
        monkeypatch.setattr(search, "_WIDE", 1)
        monkeypatch.setattr(search, "_MAX_DEPTH", 1)
    schemas = Schemas(seed)
    old = schemas.document()
    new = schemas.edited(schemas.edited(old))
    sides = side(old, locked=True), side(new, locked=True)
    pairs, own, other = Pairs(sides[0].revision, sides[1].revision), judge(old), judge(new)
    values = [schemas.value() for _ in range(20)]
    for root in ROOTS:
        inside, outside = pairs.terms_of((Ref(root), Ref(root)))
        answer = pairs.solver.find((Constraint(inside), Constraint(outside, Mode.OUT)))
        if isinstance(answer, Found):
            assert (own(root, answer.value), other(root, answer.value)) == (True, False)
        for value in values:
            assert sides[0].accepts(root, value) == own(root, value)
            assert answer is not None or not own(root, value) or other(root, value)


def test_the_exported_schema_gets_the_verdicts_of_the_official_suite(data):
    checked = 0
    for path in sorted((data / "json-schema-suite").rglob("*.json")):
        groups = json.loads(path.read_text())
        for group in groups if isinstance(groups, list) else ():
            try:
                exported = side(group["schema"], locked=True)
            except RevgenError:
                continue
            for case in group["tests"]:
                assert exported.accepts("Document", case["data"]) == case["valid"], (path.name, group["description"])
                checked += 1
            assert compare(exported, exported).changes == ()
    assert checked > 1000


def test_an_automaton_matches_what_an_ecma_262_engine_matches():
    parts = ["a", "b", ".", r"\d", "[^a]", "[a-c]", "(a|b1)", "a*", "b+", "a?", "(ab){1,2}", "^", "$", "|", "\n"]
    parts += [r"\p{L}", r"[^\W1]", "(?:a|.)", "[^]", r"\u{661}"]
    choose = random.Random(0).choices
    texts = ["".join(each) for size in range(4) for each in product("ab1\n\u0661", repeat=size)]
    for pattern in ("".join(choose(parts, k=size)) for size in (1, 2, 3, 4) for _ in range(150)):
        machine, oracle = automaton(pattern), regress.Regex(pattern, "u")
        for text in texts:
            accepted = machine.accepts(reduce(machine.move, text, machine.start))
            assert accepted == bool(oracle.find(text)), (pattern, text)

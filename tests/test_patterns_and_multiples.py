"""`pattern` is ECMA-262 and `multipleOf` is decimal, in codecs, on surfaces and in the diff."""

import random
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
import regress

from revgen.diff import compare
from revgen.runtime.patterns import matches
from revgen.runtime.steps.constraints import is_multiple
from support.diffs import changes, record, side
from support.packages import build_package

BACKTRACKS = r"^(a+(?!b))+$"


def string(pattern):
    return {"type": "string", "pattern": pattern}


def number(step, **bounds):
    return {"type": "number", "multipleOf": step, **bounds}


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    fields = {
        "a": string(r"^\d+$"),
        "b": string(r"^\p{Lu}+$"),
        "c": string(r"^(\w+\s?)+$"),
        "price": number(0.01),
        "names": record({"É": {}}, patternProperties={r"^\p{L}$": {"type": "integer"}}, additionalProperties=False),
        "other": {"not": string(BACKTRACKS)},
    }
    return build_package(tmp_path_factory.mktemp("patterns"), {"1": record(fields)})


@pytest.mark.parametrize(
    ("key", "valid", "invalid"),
    [
        ("a", "12", "\u0661\u0662"),
        ("a", "12", "12\n"),
        ("b", "ÅB", "Åb"),
        ("c", "a" * 5000, "a" * 5000 + "!"),
        ("price", 19.99, 0.075),
        ("price", 0.07, 1e-9),
        ("names", {"ж": 1}, {"1": 1}),
        ("names", {"É": 1}, {"É": "a"}),
    ],
    ids=lambda each: ascii(each)[:12],
)
def test_codecs_and_surfaces_follow_the_specification(package, key, valid, invalid):
    codec = package.Codec("1", strict=True)
    assert codec.dump(codec.load("Document", {key: valid})) == {key: valid}
    assert package.v1.Document.model_validate({key: valid}).model_dump() == {key: valid}
    with pytest.raises(package.ProtocolError, match=f"^/{key}"):
        codec.load("Document", {key: invalid})
    with pytest.raises(ValueError, match=key):
        package.v1.Document.model_validate({key: invalid})


def test_a_match_that_is_given_up_refuses_the_value_even_under_not(package):
    assert package.Codec("1").load("Document", {"other": "aa!"}).other == "aa!"
    with pytest.raises(package.ProtocolError, match="too much backtracking"):
        package.Codec("1").load("Document", {"other": "a" * 50 + "!"})


def test_the_regex_library_is_needed_only_for_patterns_and_is_imported_late(package, tmp_path):
    output = Path(package.__file__).parents[1]
    assert "jsonschema-rs" in (output / "pyproject.toml").read_text()
    program = f"""
import sys
from {package.__name__} import Codec
for document in ({{"price": 1}}, {{"a": "1"}}):
    Codec("1").load("Document", document)
    print("jsonschema_rs" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=output, text=True).split() == ["False", "True"]
    for name, schema in {"plain": number(2), "in_a_rule": {"not": {"propertyNames": string("a")}}}.items():
        build_package(tmp_path / name, {"1": schema})
        assert ("jsonschema-rs" in (tmp_path / name / "generated/pyproject.toml").read_text()) == (name != "plain")


def test_random_patterns_match_what_another_ecma_262_engine_matches():
    parts = [*"ab-_.^$|*+?{}]é &~#<", "(", ")", "[", "[^", "]", "&&", "--", "{2}", "{1,}", "(?:a|b)", "(?<n>.)"]
    parts += [r"\d", r"\D", r"\w", r"\W", r"\s", r"\S", r"\b", r"\.", r"\-", r"\<", r"\/", r"\n", r"\cJ", r"\x61"]
    parts += [r"[\w-.]", r"[^\s]", r"[\b]", "[--a]", "[^]", "(?:(?=a).)", "(?:(?<!a).)", r"(?:(a)?\1)"]
    choose, compared = random.Random(0).choices, 0
    for pattern in ("".join(choose(parts, k=size)) for size in (1, 2, 3, 4, 5) for _ in range(400)):
        try:
            oracle = regress.Regex(pattern)
        except regress.RegressError:
            continue
        compared += 1
        for text in ("".join(choose("aab-_.{}]é1\u0661 \n\r<&\u2003\b", k=size)) for size in [0, *[1, 2, 4] * 6]):
            assert matches(pattern, text) == bool(oracle.find(text)), (pattern, text)
    assert compared > 1000


@pytest.mark.parametrize(
    ("pattern", "valid", "invalid"),
    [
        (r"^\$\{{.*}}$", "${{ a }}", "${ a }"),
        (r"^.$", "\U0001f600", "\u2028"),
        (r"^\ud83d\ude00$", "\U0001f600", "a"),
        (r"^.$", "\ud800", "\ud800a"),
        (r"^(\p{L} ?){1,255}$", "é " * 255, "é " * 256),
        (r"\Aa\Z", "a", "a\n"),
        (r"(?i)^(?P<word>a)$", "A", "b"),
    ],
    ids=lambda each: ascii(each)[:20],
)
def test_spellings_that_real_schemas_use(pattern, valid, invalid):
    assert matches(pattern, valid) and not matches(pattern, invalid)


def test_every_amount_in_cents_is_a_multiple_of_a_cent():
    for mills in random.Random(0).sample(range(-(10**12), 10**12), 2000):
        assert is_multiple(float(Decimal(mills) / 1000), 0.01) == (mills % 10 == 0)
    assert is_multiple(10**400, 0.5) and is_multiple(1e23, 10) and not is_multiple(1e308, 0.123456789)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (string(r"^\d+$"), string("^[0-9]+$")),
        (string(r"^[\w-.]$"), string("^[-.0-9A-Z_a-z]$")),
        (string(r"^\p{Letter}$"), string(r"^(?<one>\p{Lu}|\p{Ll}|[\p{Lt}\p{Lm}\p{Lo}])$")),
        (string("^a$"), {"const": "a"}),
        (number(0.1), {"allOf": [number(0.1), number(0.01)]}),
        (number(0.1, minimum=0.1, maximum=0.3), {"enum": [0.1, 0.2, 0.3]}),
    ],
)
def test_the_diff_proves_equal_what_codecs_read_alike(old, new):
    assert changes(old, new) == ()


@pytest.mark.parametrize("locked", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "instance"),
    [
        (string(r"^\p{L}$"), string("^[a-zA-Z]$"), "é"),
        (string(r"^\p{Nd}$"), string(r"^\d$"), "\u0660"),
        (string(r"^a\n?$"), string("^a$"), "a\n"),
        (number(0.01, minimum=19.99, maximum=20), number(0.1, minimum=19.99, maximum=20), 19.99),
    ],
)
def test_the_diff_shows_a_witness_that_the_specification_confirms(old, new, instance, locked):
    draft = {"$schema": "http://json-schema.org/draft-07/schema#"}
    (change,) = compare(side(draft | old, locked=locked), side(draft | new, locked=locked)).changes
    assert (change.witness.instance, change.witness.valid_in) == (instance, "old")

"""`revgen diff --against` on a protocol with an extension."""

import json
from pathlib import Path

import pytest

from support.diffs import record, ref
from support.packages import revgen, write_project
from support.repositories import commit

TEXT = {"type": "string"}
PROTOCOL = '[envelope]\n[methods]\nrequests = { client = "Requests" }\n'
LOANS = """
[[extensions]]
name = "org.example/loans"
path = "loans.json"
adds = { Book = "Lending" }
[extensions.methods]
"loans/open" = { senders = ["client"], params = "Loan", results = ["Done"] }
"loans/close" = { senders = ["client"], results = ["Done"] }
read = { results = ["Waiting"] }
"""
LOAN = record({"days": {"type": "integer"}, "from": {**TEXT, "format": "date"}})
STRICTER = LOAN | {"required": ["days"]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def project(entry=LOANS, title=TEXT, done="Done", **definitions):
    catalogue = {
        "Book": record({"title": title}),
        "ReadRequest": record({"method": {"const": "read"}}, "method"),
        "ReadResult": record({"book": ref("Book")}),
        done: record({}),
        "Requests": {"anyOf": [ref("ReadRequest")]},
    }
    write_project(Path(), {name: {"$defs": catalogue} for name in "12"}, PROTOCOL + entry, "library")
    own = {"Loan": LOAN, "Lending": record({"due": TEXT}), "Waiting": record({"state": {"const": "waiting"}}, "state")}
    own = {name: each for name, each in (own | definitions).items() if each}
    Path("loans.json").write_text(json.dumps({"$defs": own}))


def against():
    result = revgen("diff", "--against", "HEAD", "--format", "json")
    assert result.exit_code in (0, 1), result.output
    return result.exit_code, json.loads(result.stdout)["changes"]


def test_a_break_is_reported_once_with_its_peers_witness_and_file():
    project()
    commit()
    project(Loan=STRICTER)
    code, (change,) = against()
    assert (code, change["rule"], change["type"], change["path"]) == (1, "field-required", "Loan", "/days")
    assert (change["revision"], change["methods"]) == ("org.example/loans", ["loans/open"])
    assert (change["peers"], change["witness"]["instance"]) == ({"old-senders": ["client"]}, {})
    assert change["file"] == "loans.json"


EDITS = {
    "nothing": ({}, 0, []),
    "an optional field": ({"Lending": record({"due": TEXT, "note": TEXT})}, 0, ["field-added"]),
    "a format": ({"Loan": record(LOAN["properties"] | {"from": TEXT})}, 1, ["format-changed"]),
    "an added field": ({"Lending": record({"due": {**TEXT, "maxLength": 3}})}, 1, ["bound-changed"]),
    "other params": (
        {"entry": LOANS.replace('"Loan"', '"Lease"'), "Loan": None, "Lease": STRICTER},
        1,
        ["field-required", "type-renamed"],
    ),
    "another record to add": (
        {"entry": LOANS.replace("Lending", "Due"), "Due": record({"due": {**TEXT, "maxLength": 3}})},
        1,
        ["bound-changed"],
    ),
    "a method": ({"entry": LOANS.replace('"loans/close"', "#")}, 1, ["method-removed", "type-removed"]),
    "a result": ({"entry": LOANS.replace("read =", "#")}, 1, ["method-result-removed"]),
    "its revisions": ({"entry": LOANS.replace("adds", 'since = "2"\nadds')}, 1, ["revision-removed"]),
    "all of it": ({"entry": ""}, 1, ["revision-removed"]),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_fails_if_it_breaks_a_peer(edit):
    options, code, rules = EDITS[edit]
    project()
    commit()
    project(**options)
    found, changes = against()
    assert (found, sorted(each["rule"] for each in changes)) == (code, rules)


def test_a_new_extension_is_no_break():
    project("")
    commit()
    project()
    assert against() == (0, [])


def test_a_change_of_the_protocol_is_not_repeated_for_the_extension():
    project()
    commit()
    project(title={**TEXT, "maxLength": 3}, Loan=STRICTER)
    found = [(each["revision"], each["type"]) for each in against()[1]]
    assert found == [("1", "Book"), ("2", "Book"), ("org.example/loans", "Loan")]


def test_the_old_extension_may_use_what_the_protocol_has_lost():
    project()
    commit()
    project(LOANS.replace("Done", "Over"), done="Over", Loan=STRICTER)
    code, changes = against()
    assert (code, [each["type"] for each in changes if each["fails"]]) == (1, ["Loan"])


def test_a_schema_that_the_commit_lacks_comes_from_its_lock():
    project()
    Path(".gitignore").write_text("loans.json\nlibrary\n")
    assert revgen("generate").exit_code == 0
    commit()
    assert against() == (0, [])
    project(Loan=STRICTER)
    code, changes = against()
    assert (code, [each["rule"] for each in changes]) == (1, ["field-required"])

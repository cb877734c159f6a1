"""Extensions of small invented protocols: a library's catalogue over JSON-RPC, a tagged envelope, and a document."""

import hashlib
import importlib
import json
import pickle
import subprocess
import sys

import pytest
from pydantic import BaseModel

from revgen.errors import RevgenError
from revgen.pipeline.generate import generate
from support.packages import import_generated, lint_findings, revgen, write_project

TEXT, INTEGER = {"type": "string"}, {"type": "integer"}


def record(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def catalogue(**book):
    return {
        "$defs": {
            "Book": record("title", title=TEXT, **book),
            "Error": record("code", code=INTEGER),
            "ReadRequest": record("method", "params", method={"const": "read"}, params=record("id", id=INTEGER)),
            "ReadResult": record("book", book=ref("Book")),
            "Done": record(),
            "Requests": {"anyOf": [ref("ReadRequest")]},
        }
    }


REVISIONS = {"1": catalogue(), "2": catalogue(), "3": catalogue(isbn=TEXT)}
CONFIG = 'surfaces = false\n[envelope]\n[methods]\nrequests = { client = "Requests" }\n'
LOANS = {
    "$defs": {
        "Book": record("title", title=TEXT),
        "Error": record("reason", reason=TEXT),
        "Loan": record("book", book=ref("Book"), days={"type": "integer", "minimum": 1}, renews=ref("Loan")),
        "OverdueNotification": record("method", "params", method={"const": "overdue"}, params=ref("Error")),
        "Waiting": record("state", "place", state={"const": "waiting"}, place=INTEGER),
        "Lending": record(dueDate=TEXT, lastLoan=ref("Loan")),
    }
}
LOANS_ENTRY = """
[[extensions]]
name = "org.example/loans"
path = "loans.json"
since = "2"
shared = ["Book"]
adds = { Book = "Lending" }
[extensions.methods]
"loans/open" = { senders = ["client"], params = "Loan", results = ["Loan"] }
"loans/close" = { senders = ["client"], results = ["Done"] }
overdue = { senders = ["server"], message = "OverdueNotification" }
read = { results = ["Waiting"] }
"""
STARS = {"$defs": {"Rating": record(stars=INTEGER), "Hidden": record("hidden", hidden={"const": True})}}
STARS_ENTRY = """
[[extensions]]
name = "star-ratings"
path = "stars.json"
adds = { Book = "Rating" }
methods = { read = { results = ["Hidden"] } }
"""
BOTH = ["org.example/loans", "star-ratings"]
READ = {1: "read"}


def project(folder, config=CONFIG + LOANS_ENTRY + STARS_ENTRY, revisions=REVISIONS, package=None, **schemas):
    file = write_project(folder, revisions, config, package)
    for name, schema in ({"loans": LOANS, "stars": STARS} | schemas).items():
        (folder / f"{name}.json").write_text(json.dumps(schema))
    return file


def build(folder, *arguments, formatted=False, **options):
    file = project(folder, *arguments, **options)
    generate(file, formatted=formatted)
    return import_generated(file)


def subpackage(package, name):
    return importlib.import_module(f"{package.__name__}.extensions.{name}")


def call(method, params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def response(result):
    return {"jsonrpc": "2.0", "id": 1, "result": result}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("library")


@pytest.fixture(scope="module")
def library(folder):
    return build(folder, formatted=True)


@pytest.fixture(scope="module")
def loans(library):
    return subpackage(library, "loans")


def test_a_new_method_is_typed_and_checked_both_ways(library, loans):
    codec = library.Codec("2", extensions=BOTH)
    frame = call("loans/open", {"book": {"title": "Emma"}, "renews": {"book": {"title": "Emma"}, "days": 7}})
    message = codec.decode(frame, "client")
    assert (type(message), type(message.params.renews)) == (loans.LoansOpenRequest, loans.Loan)
    assert type(message.params.book) is library.types.Book
    assert codec.dump(message) == frame
    message.params.days = 0
    with pytest.raises(library.ProtocolError, match="/params/days"):
        codec.encode(message)
    with pytest.raises(library.ProtocolError, match="/params/days"):
        codec.decode(call("loans/open", {"book": {"title": "Emma"}, "days": 0}))
    with pytest.raises(library.ProtocolError, match="is not sent by the server"):
        codec.decode(frame, "server")


def test_a_method_may_have_no_params_and_one_of_the_protocols_results(library, loans):
    client, server = (library.Connection(side, "3", extensions=BOTH) for side in ("client", "server"))
    assert type(server.receive(client.send(loans.LoansCloseRequest(id=1)))[0]) is loans.LoansCloseRequest
    [answer] = client.receive(server.send(library.Response(id=1, result=library.types.Done())))
    assert type(answer.result) is library.types.Done


def test_it_applies_only_to_its_revisions(library):
    frame = call("loans/open", {"book": 5})
    assert library.Codec("2").decode(frame).params == {"book": 5}
    with pytest.raises(library.ProtocolError, match='"loans/open" exists from 2'):
        library.Codec("1", extensions=BOTH).decode(frame)


def test_a_later_field_of_the_protocol_is_dropped_inside_an_extensions_message(library):
    done = library.translate(call("loans/open", {"book": {"title": "Emma", "isbn": "1"}}), "3", "2", extensions=BOTH)
    assert done.frame == call("loans/open", {"book": {"title": "Emma"}})
    assert [each.pointer for each in done.dropped] == ["/params/book/isbn"]


def test_another_type_with_a_name_of_the_protocols_stays_apart(library, loans):
    frame = {"jsonrpc": "2.0", "method": "overdue", "params": {"reason": "lost"}}
    assert type(library.Codec("2", extensions=BOTH).decode(frame).params) is loans.LoansError


def test_two_extensions_add_results_to_one_method(library, loans):
    codec = library.Codec("2", extensions=BOTH)
    results = [{"state": "waiting", "place": 2}, {"hidden": True}, {"book": {"title": "Emma"}, "hidden": 1}]
    messages = [codec.decode(response(each), pending=READ) for each in results]
    assert [type(each.result).__name__ for each in messages] == ["Waiting", "Hidden", "ReadResult"]
    assert [codec.dump(each, pending=READ)["result"] for each in messages] == results
    with pytest.raises(library.ProtocolError, match="/result/book"):
        library.Codec("2", extensions=["star-ratings"]).decode(response(results[0]), pending=READ)


@pytest.mark.parametrize(
    ("revision", "enabled", "kept"),
    [("3", BOTH, {"dueDate", "stars"}), ("1", BOTH, {"stars"}), ("3", BOTH[:1], {"dueDate"}), ("3", [], set())],
)
def test_each_added_field_is_written_only_where_its_extension_applies(library, loans, revision, enabled, kept):
    frame = response({"book": {"title": "Emma", "dueDate": "May", "stars": 5, "shelf": 1}})
    message = library.Codec("3", extensions=BOTH).decode(frame, pending=READ)
    book = message.result.book
    assert isinstance(book, loans.Book) and isinstance(book, subpackage(library, "star_ratings").Book)
    assert (book.due_date, book.stars, book.model_extra) == ("May", 5, {"shelf": 1})
    assert pickle.loads(pickle.dumps(book)) == book == book.model_copy(deep=True)
    dropped = []
    written = library.Codec(revision, extensions=enabled, on_drop=dropped.append).dump(message)["result"]["book"]
    assert written.keys() == {"title", "shelf", *kept}
    assert {each.pointer for each in dropped} == {f"/result/book/{key}" for key in {"dueDate", "stars"} - kept}


def test_a_model_inside_an_added_field_is_written_for_the_revision(library):
    frame = response({"book": {"title": "Emma", "lastLoan": {"book": {"title": "Emma", "isbn": "1", "stars": 2}}}})
    done = library.translate(frame, "3", "2", pending=READ, extensions=BOTH)
    assert done.frame["result"]["book"]["lastLoan"] == {"book": {"title": "Emma", "stars": 2}}
    assert [each.pointer for each in done.dropped] == ["/result/book/lastLoan/book/isbn"]
    message = library.Codec("3", extensions=BOTH).decode(frame, pending=READ)
    written = library.Codec("3", extensions=BOTH[:1]).dump(message)
    assert written["result"]["book"]["lastLoan"] == {"book": {"title": "Emma", "isbn": "1"}}


def test_the_subpackages_pass_ruff_and_mypy(library, folder):
    assert lint_findings(library) == ""
    command = [sys.executable, "-m", "mypy", "--strict", "--config-file=", f"{library.__name__}/extensions"]
    done = subprocess.run(command, cwd=folder / "generated", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_rest_of_the_package_is_as_it_is_without_extensions(tmp_path):
    def files(name, config):
        generate(project(tmp_path / name, config, package="same"), formatted=False)
        root = tmp_path / name / "generated/same"
        return {each.relative_to(root).as_posix(): each.read_text() for each in root.rglob("*.py")}

    without, with_them = files("a", CONFIG), files("b", CONFIG + LOANS_ENTRY + STARS_ENTRY)
    assert [name for name in without if without[name] != with_them[name]] == ["_protocol.py"]
    assert all(name.startswith("extensions/") for name in with_them.keys() - without.keys())


def test_the_lock_stands_in_for_a_pinned_schema_until_its_inputs_change(tmp_path, monkeypatch):
    mirror, schema = tmp_path / "mirror", json.dumps(LOANS).encode()
    mirror.mkdir()
    (mirror / "loans.json").write_bytes(schema)
    monkeypatch.setenv("REVGEN_MIRROR", str(mirror))
    pin = f'url = "https://example.invalid/loans.json"\nsha256 = "{hashlib.sha256(schema).hexdigest()}"'
    file = project(tmp_path / "project", CONFIG + LOANS_ENTRY.replace('path = "loans.json"', pin))
    generate(file, formatted=False)
    (mirror / "loans.json").unlink()
    assert generate(file, formatted=False) == []
    file.write_text(file.read_text().replace('since = "2"', 'since = "1"'))
    assert generate(file, formatted=False)
    erratum = '[[extensions.errata]]\npointer = "/$defs/Loan/minProperties"\nnew = 2\nreason = "A test."\n'
    file.write_text(file.read_text().replace("[extensions.methods]", erratum + "[extensions.methods]"))
    with pytest.raises(RevgenError, match="no file under REVGEN_MIRROR"):
        generate(file, formatted=False)


def test_a_changed_local_schema_is_noticed_and_a_removed_extension_leaves_nothing(tmp_path):
    file = project(tmp_path, CONFIG + STARS_ENTRY)
    generate(file, formatted=False)
    (tmp_path / "stars.json").write_text(json.dumps(STARS).replace('"stars"', '"points"'))
    assert "_types.py" in {each.path.name for each in generate(file, formatted=False)}
    file.write_text(file.read_text().replace(STARS_ENTRY, ""))
    generate(file, formatted=False)
    assert not list(tmp_path.glob("generated/*/extensions/**/*.py"))
    assert "extensions" not in json.loads((tmp_path / "revgen.lock").read_text())


def test_a_schema_that_refers_to_the_protocols_shares_its_classes(tmp_path):
    shelves = {"$defs": {"Shelf": record("first", first={"$ref": "schema0.json#/$defs/Book"})}}
    entry = '[[extensions]]\nname = "shelves"\npath = "shelves.json"\n'
    package = build(tmp_path, 'roots = ["Done"]\n' + CONFIG + entry, shelves=shelves)
    for revision in "13":
        shelf = package.Codec(revision, extensions=["shelves"]).load("shelves.Shelf", {"first": {"title": "Emma"}})
        assert type(shelf.first) is package.types.Book


def check(folder, records, *arguments):
    (folder / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
    return revgen("check", "-c", folder / "revgen.toml", folder / "log.jsonl", "--format", "json", *arguments)


def test_check_calls_nothing_clean_that_is_of_an_extension_which_does_not_apply(library, folder):
    def findings(revision, *arguments):
        book = {"title": "Emma", "dueDate": 1, "stars": 4}
        frames = {"read": response({"book": book}), "loans/open": call("loans/open", {})}
        records = [{"revision": revision, "method": method, "frame": frame} for method, frame in frames.items()]
        found = json.loads(check(folder, records, *arguments).stdout)["findings"]
        return [(each["kind"], each["pointer"]) for each in found]

    assert findings("2") == [("invalid", "/result/book/dueDate"), ("invalid", "/params/book")]
    assert findings("1") == [("foreign", "/result/book/dueDate"), ("invalid", "/method")]
    assert findings("2", "--extension", "star-ratings") == [("foreign", "/result/book/dueDate"), ("unchecked", "")]


def test_check_asks_which_of_two_extensions_with_one_method_applies(tmp_path):
    rival = STARS_ENTRY.replace("read = { results", '"loans/close" = { senders = ["client"], results')
    generate(project(tmp_path, CONFIG + LOANS_ENTRY + rival))
    records = [{"revision": "2", "method": "loans/close", "frame": response({"hidden": True})}]
    done = check(tmp_path, records)
    assert done.exit_code == 2 and "--extension" in done.stderr and "both define 'loans/close'" in done.stderr
    assert check(tmp_path, records, "--extension", "star-ratings").exit_code == 0


def test_a_document_format_gains_fields(tmp_path):
    config = 'surfaces = false\n[[extensions]]\nname = "stars"\npath = "stars.json"\nadds = { Document = "Rating" }\n'
    package = build(tmp_path, config, {"1": record("title", title=TEXT)})
    codec = package.Codec("1", extensions=["stars"])
    document = codec.decode({"title": "Emma", "stars": 4})
    assert (document.stars, codec.dump(document)) == (4, {"title": "Emma", "stars": 4})
    assert package.Codec("1").encode(document) == b'{"title":"Emma"}'
    with pytest.raises(package.ProtocolError, match="/stars"):
        codec.decode({"title": "Emma", "stars": "many"})


def test_a_tagged_envelope_takes_generated_and_own_extensions(tmp_path):
    def frame(kind, *required, **properties):
        return record("kind", "name", *required, kind={"const": kind}, name=TEXT, **properties)

    answer = frame("answer", "to", "ok", to=INTEGER, ok={"type": "boolean"}, body={})
    base = {"Ask": frame("ask", "n", n=INTEGER, args={}), "Tell": frame("tell", body={}), "Answer": answer}
    base["Failure"] = {"allOf": [ref("Answer"), record(why=TEXT)]}
    config = """surfaces = false
[envelope.tagged]
tag = "kind"
success = "ok"
request = { definition = "Ask", sender = "client", id = "n", method = "name", params = "args" }
notification = { definition = "Tell", sender = "server", method = "name", params = "body" }
response = { definition = "Answer", id = "to", method = "name", result = "body" }
error = { definition = "Failure", error = "why" }
[[extensions]]
name = "stars"
path = "stars.json"
methods = { rate = { senders = ["client"], params = "Rating", results = ["Rated"] } }
"""
    stars = {"$defs": STARS["$defs"] | {"Rated": record("body", body=ref("Rating"))}}
    package = build(tmp_path, config, {"1": {"$defs": base}}, stars=stars)

    class Shelf(BaseModel):
        row: int

    codec = package.Codec("1", extensions=["stars", package.Extension(requests={"shelve": (Shelf, Shelf)})])
    for name, payload, model in (("rate", "stars", subpackage(package, "stars").Rating), ("shelve", "row", Shelf)):
        for head, key, part in (
            ({"kind": "ask", "n": 1}, "args", "params"),
            ({"kind": "answer", "to": 1, "ok": True}, "body", "result"),
        ):
            sent = {**head, "name": name, key: {payload: 4}}
            assert type(getattr(codec.decode(sent), part)) is model
            assert codec.dump(codec.decode(sent)) == sent
            with pytest.raises(package.ProtocolError, match=f"/{key}/{payload}"):
                codec.decode(sent | {key: {payload: "4"}})


@pytest.mark.parametrize(
    ("old", "new", "pointer", "words"),
    [
        ('since = "2"', 'since = "9"', "/since", "there is no revision '9'"),
        ('path = "loans.json"', 'url = "https://example.invalid/a.json"', "", "a url must be pinned"),
        ('"org.example/loans"', '"org.example/2"', "/module", "cannot name its subpackage"),
        ('["Book"]', '["Bok"]', "/shared", "did you mean 'Book'"),
        ('params = "Loan"', 'params = "Lone"', "/methods/loans~1open/params", "did you mean 'Loan'"),
        ('["server"]', '["sever"]', "/methods/overdue/senders", "did you mean 'server'"),
        ("overdue =", "late =", "/methods/late", "does not fix 'method' to 'late'"),
        ("read = {", "reed = {", "/methods/reed", "did you mean 'read'"),
        ("read = {", 'read = { senders = ["client"],', "/methods/read", "has the method 'read' already"),
        ('["Waiting"]', '["Loan"]', "/methods/read/results", "no required constant"),
        ('"Lending"', '"Loan"', "/adds/Book", "requires 'book'"),
        ("adds = { Book", "adds = { Document", "/adds/Document", "is not a record"),
        (
            "[extensions.methods]",
            '[[extensions.fields]]\nat = ["Loan.day"]\n[extensions.methods]',
            "/fields/0/at",
            "Loan.days",
        ),
        (
            "[extensions.methods]",
            '[[extensions.fields]]\nat = ["Book.title"]\nopaque = true\n[extensions.methods]',
            "/fields/0/at",
            "the protocol's",
        ),
        ("adds =", 'rules = "mine.rules"\nadds =', "/rules", "mine.py is not among the modules"),
    ],
)
def test_a_wrong_entry_is_named_with_its_mend(tmp_path, old, new, pointer, words):
    assert old in LOANS_ENTRY
    with pytest.raises(RevgenError) as caught:
        generate(project(tmp_path, CONFIG + LOANS_ENTRY.replace(old, new)), formatted=False)
    assert caught.value.pointer == f"/extensions/0{pointer}"
    assert words in f"{caught.value.cause} {caught.value.fix}"

"""The lock's input hash: an edit to the config that changes a lowered revision must not be answered from the lock."""

import json

import pytest

from revgen.config import Config
from revgen.load import parse_config
from revgen.lock import Lock, lock_path, open_lock, write_lock
from revgen.pipeline.revisions import load_and_lower
from support.lowering import INTEGER, TEXT, const, record, ref

ANY_OBJECT = {"type": "object"}
DEFINITIONS = {
    "Note": {"type": "string", "description": "Some prose."},
    "Shared": {"$ref": "https://example.com/shared.json"},
    "Frame": {
        "anyOf": [
            record(id=TEXT, method=TEXT),
            record(method=TEXT),
            record(id=TEXT, result=ANY_OBJECT),
            record(id=TEXT, error=ANY_OBJECT),
        ]
    },
    "Calls": {"anyOf": [ref("PingRequest")]},
    "Events": {"anyOf": [ref("Tick")]},
    "PingRequest": record(method=const("ping")),
    "Tick": record(method=const("tick")),
    "PingResult": record("a"),
    "PingReply": record("b"),
    "PingRequestResult": record("c"),
    "Log": record("line") | {"x-method": "log", "x-alias": "print", "x-side": "near", "x-end": "far"},
    "Ask": record(type=const("ask"), seq=INTEGER, name=TEXT, body=ANY_OBJECT),
    "Tell": record(type=const("tell"), name=TEXT, body=ANY_OBJECT),
    "Answer": record(type=const("answer"), seq=INTEGER, name=TEXT, body=ANY_OBJECT, ok={}, fine={}),
}
FILES = {"a.json": {"$defs": DEFINITIONS}, "b.json": {"$defs": DEFINITIONS, **TEXT}, "s.json": TEXT, "i.json": INTEGER}
COMMON = """
[[revisions]]
name = "1"
path = "a.json"
[[documents]]
url = "https://example.com/shared.json"
path = "s.json"
[[errata]]
pointer = "/$defs/Note/maxLength"
new = 5
reason = "Too long."
"""
LISTED = """
descriptions = true
names = { types = { Note = "Memo" } }
envelope = { message = "Frame" }
[methods]
requests = { client = "Calls" }
notifications = { server = "Events" }
"""
ANNOTATED = """
envelope = {}
[methods.annotations]
method = "x-method"
side = "x-side"
senders = { near = ["client"], far = ["server"] }
"""
TAGGED = """
[envelope.tagged]
tag = "type"
success = "ok"
request = { definition = "Ask", sender = "client", id = "seq", method = "name", params = "body" }
notification = { definition = "Tell", sender = "server", method = "name", params = "body" }
response = { definition = "Answer", id = "seq", method = "name", result = "body" }
error = { definition = "Answer", error = "body" }
"""
EDITS = {
    "descriptions": (LISTED, "descriptions = true", "descriptions = false"),
    "names.types": (LISTED, '"Memo"', '"Remark"'),
    "revisions.path": (LISTED, "a.json", "b.json"),
    "documents.path": (LISTED, "s.json", "i.json"),
    "errata.new": (LISTED, "new = 5", "new = 6"),
    "errata.pointer": (LISTED, "maxLength", "minLength"),
    "envelope.message": (LISTED, 'message = "Frame"', ""),
    "envelope.tagged": (TAGGED, '"ok"', '"fine"'),
    "methods.requests": (LISTED, "client =", "editor ="),
    "methods.notifications": (LISTED, "server =", "client ="),
    "methods.request_suffix": (LISTED, "[methods]", '[methods]\nrequest_suffix = "Call"'),
    "methods.result_suffix": (LISTED, "[methods]", '[methods]\nresult_suffix = "Reply"'),
    "methods.results": (LISTED, "[methods]", '[methods]\nresults = { ping = ["PingReply"] }'),
    "methods.senders": (LISTED, "[methods]", '[methods]\nsenders = { ping = ["server"] }'),
    "methods.annotations.method": (ANNOTATED, "x-method", "x-alias"),
    "methods.annotations.side": (ANNOTATED, "x-side", "x-end"),
    "methods.annotations.senders": (ANNOTATED, '["client"]', '["editor"]'),
}
USED_ONLY_AFTER_LOWERING = {
    "diff",
    "roots",
    "surfaces",
    *("format", "package", "output", "version", "typed_dicts", "modules", "dependencies"),
    *("never_foreign", "fields", "hooks", "error_codes"),
    *("title", "version_fields", "docs", "keys"),
    "extensions",  # Each has a hash of its own, which `test_extensions.py` tests.
}


@pytest.mark.parametrize(("tables", "old", "new"), EDITS.values(), ids=EDITS)
def test_an_edit_that_changes_a_revision_is_not_answered_from_the_lock(tmp_path, tables, old, new):
    for name, schema in FILES.items():
        (tmp_path / name).write_text(json.dumps(schema))
    text = f'package = "sample"\n{tables}{COMMON}'
    before, after = (parse_config(each, tmp_path / "revgen.toml") for each in (text, text.replace(old, new)))

    def lowered(config, lock):
        return load_and_lower(config.revisions[0], config, lock)

    first = lowered(before, Lock()).locked
    lock_path(before).write_text(write_lock([first]))
    assert lowered(before, open_lock(before)).source is None

    # By `repr`, since equality overlooks descriptions.
    from_schema = repr(lowered(after, Lock()).locked.revision)
    assert from_schema != repr(first.revision)
    assert repr(lowered(after, open_lock(after)).locked.revision) == from_schema


def test_every_key_of_the_config_has_an_edit_or_is_known_not_to_need_one():
    assert {key.partition(".")[0] for key in EDITS} == Config.model_fields.keys() - USED_ONLY_AFTER_LOWERING

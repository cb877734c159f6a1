"""What could crash compiled code or make it leak. Each case runs in its own process, on either build."""

from tests.support.fresh import run_fresh


def test_a_value_of_any_type_in_any_attribute_is_written_or_refused():
    output = run_fresh("""
        import enum, types as python_types
        from pydantic import BaseModel
        from mcp_codec import Codec, ProtocolError, types
        from tests.support.session import REVISIONS, pending, session

        class Text(str): pass
        class Map(dict): pass
        class Row(list): pass
        class Other(BaseModel): pass
        WRONG = [None, object(), b"x", 1j, 10**5000, float("nan"), {1}, (1,), {1: 2}, {b"k": 1}, [None], [object()]]
        WRONG += [Text("x"), Map(a=1), Row([1]), enum.IntEnum("Level", "LOW").LOW, "\\ud800", {"\\ud800": 1}, Other()]
        WRONG += [types.Tool, types.Root(uri="file:///"), types.Tool.model_construct(), dict]
        WRONG += [python_types.MappingProxyType({})]

        def models(value):
            if isinstance(value, BaseModel):
                yield value
                value = list(vars(value).values())
            for item in value if isinstance(value, list) else ():
                yield from models(item)

        verdicts = set()
        def attempt(work, *arguments, **options):
            try:
                work(*arguments, **options)
                verdicts.add("written")
            except ProtocolError:
                verdicts.add("refused")

        for revision in REVISIONS[0], REVISIONS[-1]:
            codec, seen = Codec(revision, substitute=True, on_drop=id), set()
            for wrong in WRONG:
                for work in codec.decode, codec.encode, codec.dump, lambda value: codec.load("Tool", value):
                    attempt(work, wrong)
            for record in session(revision):
                asked = pending(record["frame"], record["method"])
                message = codec.decode(record["frame"], pending=asked)
                for model in models(message):
                    for name, held in list(vars(model).items()) if type(model) not in seen else ():
                        for vars(model)[name] in WRONG:
                            attempt(codec.encode, message, pending=asked)
                            attempt(codec.dump, model)
                        del vars(model)[name]
                        attempt(codec.encode, message)
                        vars(model)[name] = held
                    seen.add(type(model))
        print(sorted(verdicts))
    """)
    assert output == "['refused', 'written']"


def test_cycles_are_refused_and_the_deepest_nesting_passes_in_a_thread_with_a_small_stack():
    output = run_fresh("""
        import json, threading
        from mcp_codec import Codec, Connection, ProtocolError, Response, translate, types

        def call(depth, opening="[", closing="]"):
            value = opening * (depth - 3) + "1.5" + closing * (depth - 3)
            return '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"n","arguments":{"a":%s}}}' % value

        row, table, codec = [], {}, Codec("2025-11-25")
        row.append(row)
        table["a"] = table
        result = types.CallToolResult(content=[])
        reply = Response(id=1, result=result)
        looped = Response(id=1)
        looped.result = looped
        parsed = [json.loads(call(depth, *kind)) for depth in (200, 201) for kind in (("[", "]"), ('{"a":', "}"))]
        attempts = [lambda frame=frame: codec.encode(codec.decode(frame)) for frame in parsed]
        attempts += [lambda text=text: codec.dump(codec.decode(text)) for text in map(json.dumps, parsed)]
        attempts += [lambda: translate(call(200), "2025-11-25", "2026-07-28").data, lambda: codec.encode(looped)]
        for cycle in row, table:
            holder = result.model_copy(update={"structured_content": cycle})
            attempts += [lambda cycle=cycle: codec.dump(cycle), lambda cycle=cycle: codec.decode(cycle)]
            attempts += [lambda holder=holder: codec.dump(holder), lambda cycle=cycle: codec.encode(cycle)]

        def verdicts():
            for attempt in attempts:
                try:
                    yield "+" if attempt() else "?"
                except ProtocolError:
                    yield "-"

        attempts[0](), attempts[8]()  # An import needs more stack than any frame does.
        threading.stack_size(256 * 1024)
        thread = threading.Thread(target=lambda: print("".join(verdicts())))
        thread.start()
        thread.join()
    """)
    assert output == "++--" + "++--" + "+-" + "--------"


def test_a_million_decodes_leave_memory_flat():
    output = run_fresh("""
        import gc, json, sys
        from mcp_codec import Codec, ProtocolError
        from tests.support.session import REVISIONS, pending, session

        def frames(revision):
            codec = Codec(revision, on_drop=id)
            for record in session(revision):
                yield codec, json.dumps(record["frame"]).encode(), pending(record["frame"], record["method"])
            yield codec, b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":5}}', None
            yield codec, b'{"jsonrpc":"2.0","id":1,"result":{"content":[],"isError":null,"own":0.5}}', {1: "tools/call"}

        every = [frame for revision in (REVISIONS[0], REVISIONS[-1]) for frame in frames(revision)]
        small = [(codec, data, asked) for codec, data, asked in every if len(data) < 100 and b'":5}' not in data]

        def blocks_after(rounds, decodes):
            for codec, data, asked in every * rounds:
                try:
                    codec.encode(codec.decode(data, pending=asked))
                except ProtocolError:
                    pass
            for codec, data, asked in small * (decodes // len(small) + 1):
                codec.decode(data, pending=asked)
            gc.collect()
            return sys.getallocatedblocks()

        before = blocks_after(1100, 1000)  # Python 3.10 gives a function a cache at its 1,024th call.
        print(blocks_after(500, 1_000_000) - before)
    """)
    # A leak in just one kind of frame would leave 500.
    assert int(output) < 200

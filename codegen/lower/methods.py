"""Finding a revision's envelope and methods."""

from dataclasses import replace

from ..config import Config
from ..errors import RevgenError
from ..model.revision import Envelope, Method, Revision
from ..model.types import Array, Object, Ref
from ..model.walk import arms, constants


def find_envelope(revision: Revision, config: Config) -> Envelope | None:
    """Tell the arms of the union of all frames apart by the keys that JSON-RPC gives each."""
    if config.envelope is None:
        return None
    union = config.envelope.message

    def error(cause: str) -> RevgenError:
        return RevgenError(str(config.file), "/envelope/message", cause, "name the union of every kind of frame")

    if union not in revision.definitions:
        raise error(f"{revision.name} does not define {union}")
    roles = {"error": "error", "response": "result", "request": "id", "notification": "method"}
    found: dict[str, str] = {}
    batches = []
    for arm in arms(Ref(union), revision.resolve):
        shape = revision.resolve(arm)
        if isinstance(shape, Array):
            batches.append(shape.min_items)
        elif isinstance(shape, Object) and isinstance(arm, Ref):
            found[next((role for role, key in roles.items() if key in shape.by_key), "")] = arm.name
    for role in roles:
        if role not in found:
            raise error(f"at {revision.name}, {union} has no arm for a JSON-RPC {role}")
    return Envelope(
        found["request"], found["notification"], found["response"], found["error"], min(batches, default=None)
    )


def find_methods(revision: Revision, config: Config) -> tuple[Method, ...]:
    found: dict[str, Method] = {}
    for key, unions in (("requests", config.methods.requests), ("notifications", config.methods.notifications)):
        for sender, union in unions.items():
            # A sender may have nothing of a kind to send at some revision.
            for arm in arms(Ref(union), revision.resolve) if union in revision.definitions else ():
                shape = revision.resolve(arm)
                name = constants(shape, revision.resolve).get("method") if isinstance(shape, Object) else None
                if not isinstance(name, str) or not isinstance(arm, Ref):
                    raise RevgenError(
                        str(config.file),
                        f"/methods/{key}/{sender}",
                        f'at {revision.name}, an arm of {union} has no constant "method"',
                        "name a union of messages that each fix their method",
                    )
                message = revision.origin(arm).name
                if name in found:
                    found[name] = replace(found[name], senders=(*found[name].senders, sender))
                elif key == "requests":
                    found[name] = Method(name, "request", (sender,), message, _results(name, message, revision, config))
                else:
                    found[name] = Method(name, "notification", (sender,), message)
    return tuple(found[name] for name in sorted(found))


def _results(method: str, request: str, revision: Revision, config: Config) -> tuple[str, ...]:
    usual = request.removesuffix(config.methods.request_suffix) + config.methods.result_suffix
    wanted = config.methods.results.get(method, [usual])
    if results := tuple(name for name in wanted if name in revision.definitions):
        return results
    raise RevgenError(
        str(config.file),
        "/methods/results",
        f"{revision.name} does not define {' or '.join(wanted)}, so nothing answers {method}",
        f'name its results under [methods.results], as in "{method}" = ["SomeResult"]',
    )


def unfold_lone_unions(revision: Revision, config: Config) -> Revision:
    """A union of one message may be published as a copy of that message. Make it refer to the original."""
    definitions = dict(revision.definitions)
    unions = {*config.methods.requests.values(), *config.methods.notifications.values()}
    for union in unions.intersection(definitions):
        copy = definitions[union]
        twins = [name for name, each in definitions.items() if name not in unions and each.type == copy.type]
        if copy.is_class and twins:
            definitions[union] = replace(copy, type=Ref(twins[0]))
    return replace(revision, definitions=definitions)

"""Extensions. Enabling some makes a second `Protocol` that has them, so a codec without any never comes here."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache, partial

from ..faults import describe, either
from ..protocol import Protocol
from .generated import with_generated
from .own_models import OwnModels
from .registry import Extension, Registry


@lru_cache(maxsize=256)
def extended(protocol: Protocol, extensions: tuple[str | Extension, ...]) -> Protocol:
    names, own = set(), []
    for each in dict.fromkeys(extensions):
        if isinstance(each, Extension):
            own.append(each)
        elif not isinstance(each, str):
            raise TypeError(f"an extension is a name or an Extension, not {describe(each)}")
        elif each in protocol.extensions:
            names.add(each)
        else:
            known = f"it has {either(map(repr, protocol.extensions))}" if protocol.extensions else "it has none"
            raise ValueError(f"this package has no extension {each!r}: {known}. Give your own as an Extension")
    if names:
        protocol = with_generated(protocol, tuple(sorted(names)))
    if own:
        protocol = replace(protocol, envelope=partial(OwnModels, protocol.envelope, Registry(own, protocol.tables)))
    return protocol

"""A user's own models for the payloads of a vendor's methods and results."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from pydantic import BaseModel

from ..faults import describe
from ..protocol import Tables

ModelClass = type[BaseModel]


class Extension:
    """A vendor's methods and results, each with a pydantic model. Give it to a codec among its `extensions`.

    `requests` has, by method, the model of its params and that of its result, and `notifications` that of its params.
    `results` has a model for each further value of the tag that tells results apart; any request may get one.
    """

    def __init__(
        self,
        *,
        requests: Mapping[str, tuple[ModelClass, ModelClass]] = {},
        notifications: Mapping[str, ModelClass] = {},
        results: Mapping[str, ModelClass] = {},
    ) -> None:
        models = {("notification", method): model for method, model in notifications.items()}
        models |= {("tag", tag): model for tag, model in results.items()}
        for method, pair in requests.items():
            if not isinstance(pair, (tuple, list)) or len(pair) != 2:
                raise TypeError(f"the request {method!r} needs two models: (params, result)")
            models["request", method], models["response", method] = pair
        for (_, name), model in models.items():
            if not (isinstance(model, type) and issubclass(model, BaseModel)):
                raise TypeError(f"{name!r} needs a subclass of pydantic's BaseModel, not {describe(model)}")
        if len(set(results.values())) < len(results):
            raise ValueError("each of the results needs a model that is not already marked by another tag")
        self.models: Mapping[tuple[str, str], ModelClass] = MappingProxyType(models)
        """By role and method, or by "tag" and the tag's value."""


class Registry:
    """The models of all the extensions that a user gave."""

    def __init__(self, extensions: Sequence[Extension], tables: Tables) -> None:
        if not tables.ENVELOPES:
            raise ValueError("a document format has no methods or results to give models to")
        self.models: dict[tuple[str, str], ModelClass] = {}
        for (role, name), model in (item for each in extensions for item in each.models.items()):
            if self.models.setdefault((role, name), model) is not model:
                raise ValueError(f"two of these extensions give a model for {name!r}")
            if role == "tag" and tables.RESULT_TAG is None:
                raise ValueError(f"this protocol's results have no tag, so {name!r} cannot mark one")
            if role == "tag" and any(tables.TAGS.get(each) == name for own in tables.RESULTS.values() for each in own):
                raise ValueError(f"{name!r} marks one of the protocol's own results")
            if role != "tag" and tables.METHOD_REVISIONS.get(name) == tables.REVISIONS:
                raise ValueError(f"{name!r} is the protocol's own method at every revision")
        self.tags = frozenset(name for role, name in self.models if role == "tag")
        self.methods = frozenset(name for role, name in self.models if role != "tag")
        self.tag_of = {self.models["tag", tag]: tag for tag in sorted(self.tags)}
        self.classes = tuple(self.models.values())

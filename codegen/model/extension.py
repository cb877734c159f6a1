"""An extension of a protocol, joined to the revisions that it applies to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from .merged import Model
from .revision import Method
from .walk import mentions


@dataclass(frozen=True)
class Extension:
    name: str
    module: str
    """Its subpackage. The name of each of its classes and aliases starts with this and a dot: `tasks.Task`."""
    model: Model
    """The protocol's model, with the extension's definitions, classes and aliases added."""
    definitions: Mapping[str, tuple[str, ...]]
    """For each revision that it applies to, the definitions that it adds."""
    methods: Mapping[str, tuple[Method, ...]]
    """By revision. One with no message is the protocol's own, and lists the results that are added to it."""
    additions: Mapping[str, str]
    """For each class of the protocol that gains fields, the extension's class that declares them."""

    def borrowed(self) -> Iterator[str]:
        """Yield the names that it uses, among them all the definitions and classes that it needs of the protocol."""
        yield from self.additions
        for view in self.model.views:
            for name in self.definitions.get(view.revision.name, ()):
                yield from mentions(view.revision.definitions[name].type)
                if name in view.classes:
                    yield from (view.classes[name], *self.model.classes[view.classes[name]].ancestors)
            yield from (name for each in self.methods.get(view.revision.name, ()) for name in each.results)

    def owns(self, name: str) -> bool:
        return name.startswith(f"{self.module}.")

    def short(self, name: str) -> str:
        return name.removeprefix(f"{self.module}.")

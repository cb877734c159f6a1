"""What an extension tells the runtime of itself."""

from ...config import ExtensionEntry
from ...model.extension import Extension
from ...model.merged import Alias, Class, View
from ...model.revision import Method
from ...model.types import Object, Ref
from ...model.walk import arms, constants
from ..foreign import Foreign
from ..tables import envelope_classes
from ..text import render_template


def render(extension: Extension, entry: ExtensionEntry) -> dict[str, str]:
    model = extension.model
    views = [view for view in model.views if view.revision.name in extension.methods]
    named: dict[str, Alias | Class] = {**model.aliases, **model.classes}
    classes = {name: each for name, each in model.classes.items() if extension.owns(name)}
    roles = {name: role for role, name in envelope_classes(model).items()}
    foreign = Foreign(model)
    with_foreign_fields = {
        view.classes[name]
        for view in views
        for name in view.classes.keys() & extension.definitions[view.revision.name]
        if (lacked := foreign.undeclared(view, name, False)).later or lacked.retired or lacked.reused
    }
    text = render_template(
        "extension/protocol.py.jinja",
        extension=extension,
        methods=[_method(each, view) for view in views for each in extension.methods[view.revision.name]],
        roles={name: roles[each.base] for name, each in classes.items() if each.base in roles},
        type_revisions={name: each.revisions for name, each in named.items() if extension.owns(name)},
        field_revisions={
            name: {each.key: each.revisions for each in class_.attributes if each.revisions}
            for name, class_ in classes.items()
            if name in with_foreign_fields
        },
        rules=entry.rules and entry.rules.rpartition("."),
    )
    return {"_protocol.py": text}


def _method(method: Method, view: View) -> dict[str, object]:
    """The fields of the runtime's `Method`."""
    revision = view.revision
    results = [arm for name in method.results for arm in arms(Ref(name), revision.resolve)]
    described: dict[str, object] = {
        "name": method.name,
        "revision": revision.name,
        "role": method.kind,
        "senders": method.senders,
        "results": tuple(owner for arm in results if (owner := view.class_of(arm))),
    }
    if method.message:
        return described | {"calls": (view.class_of(Ref(method.message)),)}
    shapes = [shape for arm in results if isinstance(shape := revision.resolve(arm), Object)]
    tags = [
        {key: value for key, value in constants(shape, revision.resolve).items() if shape.by_key[key].required}
        for shape in shapes
    ]
    return described | {"tags": tuple(tags)}

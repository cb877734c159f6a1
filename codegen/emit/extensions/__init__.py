"""The subpackage of each extension. Nothing else in the package imports one, so it costs nothing until it is used."""

from collections.abc import Sequence

from ...config import Config
from ...model.extension import Extension
from . import classes, description, steps


def render(extensions: Sequence[Extension], config: Config) -> dict[str, str]:
    """Each file's path in the package, and its unformatted source."""
    files = (
        {"extensions/__init__.py": '"""The extensions of the protocol, a subpackage each."""\n'} if extensions else {}
    )
    for extension, entry in zip(extensions, config.extensions, strict=True):
        own = classes.render(extension, config) | steps.render(extension) | description.render(extension, entry)
        files |= {f"extensions/{extension.module}/{name}": text for name, text in own.items()}
    return files

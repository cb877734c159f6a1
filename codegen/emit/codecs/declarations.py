"""The `.pxd` file beside a module of generated functions. It tells Cython what it may call and keep in C."""

import re
from collections.abc import Callable, Mapping
from functools import cache

from ...files import own_folder
from ..text import render_template
from .expressions import Source
from .plans import Plan

_ONLY_IN_ANNOTATIONS = {"Any", "Notes", "Step"}
_C_TYPES = {"SHORT_TEXT": "Py_ssize_t"}


def render_declarations(plans: Mapping[str, Plan], source: Source, moved: Callable[[str], str]) -> str:
    """`source` has written the module, and so knows its imports."""
    c_imports = {"._runtime.notes": {"Notes"}, "._runtime.models.lazy_class": {"LazyClass"}}
    variables = dict.fromkeys(source.classes, "LazyClass") | dict.fromkeys(source.enums.values(), "frozenset")
    for origin, names in source.imports.items():
        in_c = names if origin in ("._checks", "._decoders") else names & _c_functions(origin)
        if in_c:
            c_imports.setdefault(origin, set()).update(in_c)
        variables |= {name: _C_TYPES.get(name, "object") for name in names - in_c - _ONLY_IN_ANNOTATIONS}
    c_imports = {moved(origin): names for origin, names in c_imports.items()}
    return render_template("codecs/module.pxd.jinja", c_imports=c_imports, variables=variables, plans=plans)


@cache
def _c_functions(origin: str) -> set[str]:
    """Those that a module of the runtime declares."""
    if not origin.startswith("._runtime."):
        return set()
    file = own_folder("runtime").joinpath(*origin.split(".")[2:]).with_suffix(".pxd")
    return set(re.findall(r"^cpdef .*?(\w+)\(", file.read_text(encoding="utf-8"), re.M)) if file.exists() else set()

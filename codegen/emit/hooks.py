"""Joining the protocol's hand-written hooks to the runtime, and checking that each one exists."""

import symtable
from collections.abc import Mapping

from ..config import Config
from ..errors import RevgenError
from ..files import module_files, suggest
from ..model.merged import Model
from .text import render_template


def has_connection(config: Config) -> bool:
    return config.envelope is not None and config.envelope.style == "jsonrpc"


def rules_hook(config: Config) -> tuple[str, str]:
    """The module and name of the `rules` hook. The reader and the writer call it, so `_protocol.py` names it."""
    return (config.hooks.rules or "_runtime.rules.no_rules").rpartition(".")[::2]


def render(model: Model, config: Config) -> dict[str, str]:
    hooks = {"adapter": "_runtime.translation.no_adapter"}
    hooks |= {"session": "_runtime.session.Session"} if has_connection(config) else {}
    hooks |= {key: name for key, name in config.hooks if name and key != "rules"}
    imports = {key: name.rpartition(".")[::2] for key, name in hooks.items()}
    has_own_rules = config.envelope or config.hooks.adapter or any(e.essential or e.convert for e in config.fields)
    return {"_hooks.py": render_template("hooks.py.jinja", imports=imports, is_plain_format=not has_own_rules)}


def check(config: Config, modules: Mapping[str, str]) -> None:
    """`modules` has the text of each hand-written module, by its file's name."""
    if config.hooks.session and not has_connection(config):
        raise RevgenError(str(config.file), "/hooks/session", "only a JSON-RPC protocol has a Connection", "remove it")
    wanted = [(f"/hooks/{key}", name) for key, name in config.hooks if name is not None]
    fields = {f"/fields/{index}": entry for index, entry in enumerate(config.fields)}
    for number, extension in enumerate(config.extensions):
        wanted += [(f"/extensions/{number}/rules", extension.rules)] if extension.rules is not None else []
        fields |= {f"/extensions/{number}/fields/{index}": entry for index, entry in enumerate(extension.fields)}
    for pointer, entry in fields.items():
        if entry.convert is not None:
            wanted.append((f"{pointer}/convert", f"conversions.{entry.convert}"))
        if entry.repair is not None:
            wanted.append((f"{pointer}/repair", f"repairs.{entry.repair}"))
    defined: dict[str, list[str]] = {}
    for pointer, hook in wanted:
        module, _, name = hook.partition(".")
        place, file = (str(config.file), pointer), f"{module}.py"
        if not name.isidentifier():
            raise RevgenError(
                *place, f"{hook!r} names nothing in a module", 'write "module.name"; convert and repair take "name"'
            )
        if file not in modules:
            raise RevgenError(*place, f"{file} is not among the modules", f'write it, and add "{file}" to `modules`')
        if file not in defined:
            defined[file] = _defined(modules[file], config, file)
        if name not in defined[file]:
            mend = suggest(name, defined[file]) if defined[file] else "define it"
            raise RevgenError(*place, f"{file} does not define {name!r}", mend)


def _defined(text: str, config: Config, file: str) -> list[str]:
    try:
        symbols = symtable.symtable(text, file, "exec").get_symbols()
    except (SyntaxError, ValueError) as error:
        path = next(
            found[file] for each in config.modules if file in (found := module_files(config.file.parent / each))
        )
        raise RevgenError(str(path), "", f"is not valid Python: {error}", "correct the syntax") from None
    return [each.get_name() for each in symbols if each.is_assigned() or each.is_imported()]

"""Changes to the names that code imports."""

from collections.abc import Iterator

from ..files import pointer_to
from ..model.merged import Model
from ..model.revision import Definition, Revision
from .changes import Change, Rule
from .matching import match_by
from .pairs import NEW, OLD, Pair, Pairs
from .references import references, referrers


def _only_in(revision: Revision, other: Revision) -> dict[str, Definition]:
    return {
        name: definition
        for name, definition in revision.definitions.items()
        if definition.origin == "schema" and name not in other.definitions
    }


def renames(pairs: Pairs) -> dict[str, str]:
    """Map old names to new: first those used at the same place, then those that are the only two of equal type."""
    old, new = pairs.revisions
    removed, added = _only_in(old, new), _only_in(new, old)
    found: dict[str, str] = {}
    for pair in pairs.all.values():
        before, after = pairs.names(pair, OLD), pairs.names(pair, NEW)
        if before and after and before[0] in removed and after[0] in added and not _became_something_else(pair):
            found.setdefault(before[0], after[0])
    left = sorted(removed.keys() - found.keys()), sorted(added.keys() - found.values())
    return found | dict(match_by(lambda side, name: pairs.revisions[side].definitions[name].type, left))


def _became_something_else(pair: Pair) -> bool:
    return any(finding.rule is Rule.TYPE_CHANGED for finding in pair.findings)


def definition_changes(pairs: Pairs) -> Iterator[Change]:
    old, new = pairs.revisions
    renamed = renames(pairs)
    # Each file of a folder may have its own copy of a definition, which is one definition to its readers.
    gone = {(each.source_name, name in renamed): name for name, each in _only_in(old, new).items()}
    still_there = {each.source_name for each in new.definitions.values() if "#" in each.pointer}
    for name, definition in ((name, old.definitions[name]) for name in gone.values()):
        if "#" in definition.pointer and definition.source_name in still_there:
            continue
        if name in renamed:
            now = new.definitions[renamed[name]].source_name
            message = f"{definition.source_name} is now called {now}"
            yield Change(Rule.TYPE_RENAMED, definition.source_name, "", message, now, source=True)
        else:
            yield Change(Rule.TYPE_REMOVED, definition.source_name, "", "definition removed", source=True)


def additions(pairs: Pairs) -> list[str]:
    """Return the new definitions that nothing refers to. They affect no value, so they are a note, not a change."""
    old, new = pairs.revisions
    users, renamed = referrers(references(new)), set(renames(pairs).values())
    return [each.source_name for name, each in _only_in(new, old).items() if not users[name] and name not in renamed]


def package_changes(old: Model, new: Model) -> Iterator[Change]:
    """What one build of the version-free `types` module has, and a later build lacks."""
    for name in sorted((old.classes.keys() | old.aliases.keys()) - new.classes.keys() - new.aliases.keys()):
        yield Change(Rule.TYPE_REMOVED, name, "", f"types.{name} no longer exists", source=True)
    for name in sorted(old.classes.keys() & new.classes.keys()):
        now = {attribute.key: attribute.name for attribute in new.classes[name].attributes}
        for attribute in old.classes[name].attributes:
            path, name_shown = pointer_to([attribute.key]), f"types.{name}.{attribute.name}"
            if attribute.key not in now:
                yield Change(Rule.ATTRIBUTE_REMOVED, name, path, f"{name_shown} no longer exists", source=True)
            elif now[attribute.key] != attribute.name:
                yield Change(
                    Rule.ATTRIBUTE_RENAMED, name, path, f"{name_shown} is now called {now[attribute.key]}", source=True
                )

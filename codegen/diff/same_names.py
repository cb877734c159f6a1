"""Making a definition have one name in both revisions, since the comparison pairs definitions by name."""

from collections import Counter

from ..model.renaming import Address, addresses, with_names
from ..model.revision import ROOT, Revision


def named_like(old: Revision, new: Revision) -> Revision:
    """Lowering names a definition otherwise if its URL has another version, or a namesake comes before it."""
    earlier = _by_address(old)
    names: dict[str, str] = {}
    for address, name in _by_address(new).items():
        if address in earlier and not _is_paired_by_config(earlier[address], name, old, new):
            names[name] = earlier[address]
    taken = {*old.definitions, *new.definitions}
    for name in sorted((new.definitions.keys() & names.values()) - names.keys()):
        names[name] = name
        while names[name] in taken:
            names[name] += "_"
        taken.add(names[name])
    return with_names(new, names)


def _is_paired_by_config(was: str, now: str, old: Revision, new: Revision) -> bool:
    """Whether `[names.types]` gave one of the two the name of a definition on the other side."""
    if old.definitions[was].source_name == ROOT:
        return False
    before, after = old.definitions[was].renamed, new.definitions[now].renamed
    return bool((before and was in new.definitions) or (after and now in old.definitions))


def _by_address(revision: Revision) -> dict[Address, str]:
    found = addresses(revision)
    uses = Counter(found.values())
    return {address: name for name, address in found.items() if uses[address] == 1}

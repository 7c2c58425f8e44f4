"""Finds specs by their names, or by what an agent is about to change."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import PurePosixPath

from browserbridge_mcp.features.facts.literals import as_it_looks
from browserbridge_mcp.features.specs.routes import matches_route
from browserbridge_mcp.features.specs.spec import Governs, SpecSet
from browserbridge_mcp.features.workspace.paths import normalized
from browserbridge_shared.errors import BridgeError, ErrorCode


def parse_lines(text: str) -> tuple[int, int] | None:
    found = re.fullmatch(r"([0-9]{1,9})(?: ?(?:-|\u2013|\.\.) ?([0-9]{1,9}))?", text.strip())
    if not found:
        return None
    first, last = int(found[1]), int(found[2] or found[1])
    return (first, last) if 1 <= first <= last else None


def named(specs: SpecSet, names: Sequence[str]) -> SpecSet:
    """With no names, all of them."""
    known = {spec.name: spec for spec in specs.specs}
    for name in names:
        if name not in known:
            hint = "".join(f" Did you mean {one}?" for one in near(name, known)[:1])
            raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, f"There is no spec {name[:100]}.{hint}")
    chosen = [known[name] for name in dict.fromkeys(names or known)]
    return SpecSet(specs=chosen, rules=specs.rules)


def near(name: str, names: Iterable[str]) -> list[str]:
    """Those that hold the name, or else are spelt much like it."""
    known = {_folded(one): one for one in names}
    wanted = _folded(name)
    found = sorted((one for one in known if wanted in one), key=len)
    return [known[one] for one in found or get_close_matches(wanted, known)]


def _folded(name: str) -> str:
    return " ".join(as_it_looks(name).casefold().split())


def same_name(one: str | None, other: str | None) -> bool:
    """Of controls and components, whatever their case and spacing."""
    return bool(one and other and _folded(one) == _folded(other))


def governs_change(governs: Governs, change: Governs) -> bool:
    """Any part is enough: a spec too many costs an agent less than one that it missed."""
    routes = (governs.route or "", change.route or "")
    # A component is mostly in a file of its name.
    stem = change.file and PurePosixPath(normalized(change.file)).stem
    return (
        any(same_name(one, other) for one in governs.controls for other in change.controls)
        or same_name(governs.component, change.component)
        or (not governs.file and same_name(governs.component, stem))
        or (all(routes) and (matches_route(*routes) or matches_route(*reversed(routes))))
        or _shares_lines(governs, change)
    )


def _shares_lines(governs: Governs, change: Governs) -> bool:
    if not (governs.file and change.file):
        return False
    # Either may be a folder. The agent may give its own absolute path, or only the file's name.
    own, given = (f"/{normalized(path).strip('/')}/" for path in (governs.file, change.file))
    own, given = own.casefold(), given.casefold()
    if "/./" not in (own, given) and own not in given and given not in own:
        return False
    if not (governs.lines and change.lines):
        return True
    return governs.lines[0] <= change.lines[1] and change.lines[0] <= governs.lines[1]

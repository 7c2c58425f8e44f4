"""Whether a load brought the page that was asked for, and not a login or an error page."""

import re
from dataclasses import dataclass

from browserbridge_mcp.features.facts.predicates import TabSnapshot
from browserbridge_mcp.features.specs.window import documents, last_load

# Without the scheme, a query, a last slash, and a fragment that is no route.
_PLACE = re.compile(r"\w+://([^?#]*?)/?(?:\?[^#]*)?(?:#!?(/[^?]*?)/?(?:\?.*)?|#.*)?")


@dataclass(frozen=True)
class Landing:
    asked: str = ""
    diverted: str | None = None
    refused: str | None = None


def landing_of(tab: TabSnapshot) -> Landing:
    """After a further step, such as `expect`, the caller means the page that is there."""
    seen = tab.seen
    steps = [step for step in seen.actions if step.action not in ("wait", "viewport")]
    load = last_load(seen)
    if not load or load is not steps[-1]:
        return Landing()
    loaded = [one for one in documents(seen) if one.at >= load.at]
    if not loaded or (seen.coverage and seen.coverage.stopped_until > load.at):
        return Landing()
    # A request has no fragment.
    asked = loaded[0].url + "".join(load.target.partition("#")[1:])
    (path, route), (new_path, new_route) = _place(asked), _place(tab.page.url)
    if path != new_path or route not in (None, "/", new_route):
        text = (
            f"{asked[:150]} led to {tab.page.url[:150]}. If you mean that page, load its address."
        )
        return Landing(asked, diverted=text)
    status = loaded[-1].status or 0
    return Landing(asked, refused=f"The page answered {status}." if status >= 400 else None)


def _place(url: str) -> tuple[str, str | None]:
    found = _PLACE.fullmatch(url)
    return (found[1], found[2]) if found else (url, None)

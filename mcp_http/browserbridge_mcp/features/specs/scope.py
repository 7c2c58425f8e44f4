"""Whether a spec applies to a tab's page."""

import re
from dataclasses import dataclass

from browserbridge_mcp.features.facts.predicates import TabSnapshot, why_no_components
from browserbridge_mcp.features.specs.routes import matches_route
from browserbridge_mcp.features.specs.selection import near, same_name
from browserbridge_mcp.features.specs.spec import Governs


@dataclass(frozen=True)
class Absence:
    """The page does not show a governed control or component."""

    text: str
    # False if it may be in a part that was not read, or have another name.
    is_certain: bool = True
    is_renamed: bool = False


def predicates_for(governs: Governs) -> set[str]:
    wanted = {"control": governs.controls, "component": governs.component}
    return {predicate for predicate, name in wanted.items() if name}


def other_route(governs: Governs, url: str) -> str | None:
    if governs.route and not matches_route(governs.route, url):
        path = re.sub(r"^https?://[^/]*|\?[^#]*", "", url)
        return f"It governs {governs.route}, and the tab is at {path[:100]}."
    return None


def absence(governs: Governs, tab: TabSnapshot) -> Absence | None:
    page = tab.page
    names = {one.name for one in page.controls}
    if missing := [one for one in governs.controls if not any(same_name(one, n) for n in names)]:
        if page.omitted_controls or page.unreadable_frames:
            return Absence(f'No control "{missing[0]}" is in the part that was read.', False)
        # With some of them there, this is the spec's page.
        return Absence(f'The page has no control "{missing[0]}".', missing == governs.controls)
    name = governs.component
    if name and not any(same_name(one, name) for one in _components(tab)):
        if why := why_no_components(tab):
            return Absence(f"The component {name} was not found. {why}", False)
        if why := renaming(name, tab):
            return Absence(why, is_certain=False, is_renamed=True)
        hint = "".join(f" Did you mean {one[:60]}?" for one in near(name, _components(tab))[:1])
        return Absence(f"The page shows no component {name}.{hint}")
    return None


def renaming(component: str, tab: TabSnapshot) -> str | None:
    """If the build may have given this component another name."""
    names = _components(tab)
    if component in names:
        return None
    # Bundlers number a name that two scopes have.
    numbered = re.compile(rf"_?{re.escape(component)}\$?\d*")
    if twin := next(filter(numbered.fullmatch, names), None):
        return f"The page shows no component {component}. The build may call it {twin[:200]}."
    if sum(len(name) <= 3 for name in names) * 2 > len(names):
        return f"The page shows no component {component}, as its build has minified the names."
    return None


def _components(tab: TabSnapshot) -> list[str]:
    return [one.name for one in tab.page.components.shown] if tab.page.components else []

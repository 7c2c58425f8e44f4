"""The plan: a page's actions, and those that they reveal."""

import re
from urllib.parse import urlsplit

from browserbridge_mcp.features.audit.record import Audit, PlannedAction
from browserbridge_shared.survey import PageAction, Survey

MAX_ACTIONS = 1000
# The region of links, tabs and all else that a page's navigation holds.
LINKS = "links"
_MAX_GAPS = 30
_MAX_NAME = 30
_VERBS = {"click": "click", "submit": "send the form of", "enter": "enter text in", "choose": "set"}
_SEGMENT_WITH_ID = re.compile(r"[^/]*[\d…][^/]*")


def extend_plan(
    audit: Audit, page: Survey, after: str | None = None, before: Survey | None = None
) -> None:
    """Adds what is new on the page, which showed `before` until the action `after` ran."""
    view = view_of(page.url)
    planned = {(action.key, action.view) for action in audit.plan}
    keys = {key for key, _ in planned}
    stayed = {(action.key, action.ref) for action in before.actions} if before else set()
    # What stands around a control is part of its key, and may have changed.
    same = {(at.ref, at.name) for at in before.actions} if before else set()
    for action in page.actions:
        if before and before.url == page.url and (action.ref, action.name) in same:
            continue
        # Another view may have a button of the same name, which does something else.
        is_shared = action.href or (action.region == LINKS and action.role != "tab")
        is_same = is_shared or (action.key, action.ref) in stayed or (action.key, view) in planned
        if action.key in keys and is_same:
            continue
        if len(audit.plan) >= MAX_ACTIONS:
            add_gap(audit, f"The plan is full at {MAX_ACTIONS} actions. More were found.")
            return
        audit.plan.append(
            PlannedAction(
                id=f"a{len(audit.plan) + 1}",
                what=_describe(action),
                hazards=list(action.hazards),
                after=after,
                key=action.key,
                view=view,
                name=action.name,
                href=action.href,
                alike=action.alike,
                region=action.region,
            )
        )


def find_on(page: Survey, planned: PlannedAction) -> PageAction | None:
    """Its control, if that can be used now."""
    if not planned.href and planned.view != view_of(page.url):
        return None
    return next((at for at in page.actions if at.key == planned.key and not at.covered), None)


def view_of(url: str) -> str:
    address = urlsplit(url)
    route = address.fragment.partition("?")[0] if address.fragment.startswith(("/", "!")) else ""
    return _SEGMENT_WITH_ID.sub("*", f"{address.path}{route}".rstrip("/"))


def page_of(url: str) -> tuple[str, str]:
    """The same with another query or id, and with a part masked."""
    return urlsplit(url).netloc, view_of(url)


def add_gap(audit: Audit, gap: str) -> None:
    if gap not in audit.gaps and len(audit.gaps) < _MAX_GAPS:
        audit.gaps.append(gap)


def name_of(action: PlannedAction) -> str:
    """Such as `a3 "Save"`."""
    name = action.name or action.href or action.what
    return f'{action.id} "{name if len(name) <= _MAX_NAME else name[: _MAX_NAME - 1] + "…"}"'


def _describe(action: PageAction) -> str:
    fills = action.how == "click" and any(not field.spare for field in action.fields)
    verb = "fill in and click" if fills else _VERBS[action.how]
    return f"{verb} {action.role} {action.name or action.href or ''}".rstrip()

"""What the audit's page is still good for, after the steps that have run in it."""

from browserbridge_mcp.features.audit.explore.plan import add_gap, view_of
from browserbridge_mcp.features.audit.record import Audit, StepRecord
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.survey import Survey


def is_spoiled(before: Survey, after: Survey, may_navigate: bool) -> bool:
    """It may be signed out, or be a page that the audit was not to visit."""
    if any(stopped.kind == "removal" for stopped in after.stopped):
        return True
    if not after.document or (after.document != before.document and not may_navigate):
        return True
    # A form that changes the password leaves the rest of the page in place.
    is_login = after.asks_for_password and not before.asks_for_password
    return is_login and len(_keys(before) & _keys(after)) * 2 < len(before.actions)


def is_altered(before: Survey, after: Survey, step: StepRecord) -> bool:
    """It may have taken in a change that was never made, which other steps should not build on."""
    if any(stopped.kind == "change" for stopped in after.stopped):
        return True
    # A dialog that closes is no such sign.
    is_in_dialog = any(action.covered for action in before.actions)
    has_lost_controls = not is_in_dialog and bool(_keys(before) - _keys(after))
    return has_lost_controls and any(request.held for request in step.requests)


def may_be_drawing(before: Survey, after: Survey, step: StepRecord) -> bool:
    """A router may change the address, or fetch a view, well before it shows that view."""
    is_under_way = view_of(before.url) != view_of(after.url) or step.pending is not None
    is_held_up = any(stopped.kind != "addition" for stopped in after.stopped)
    is_same = _keys(after) <= _keys(before)
    return step.outcome == "ok" and is_under_way and is_same and not is_held_up


def why_not_discovered(audit: Audit, page: Survey, is_first: bool) -> str | None:
    """Data can change between loads, so only the first is held against the plan."""
    if not page.document:
        return "it shows an error"
    if view_of(page.url) != view_of(audit.url):
        return f"it went to {page.url}"
    if page.asks_for_password and not audit.asks_for_password:
        return "it asks for a password"
    planned = {action.key for action in audit.plan if action.after is None}
    shared = planned & _keys(page)
    if not is_first or len(shared) * 2 >= len(planned):
        return None
    if left := [stopped.what for stopped in page.stopped if stopped.kind == "page"]:
        return f"it would go to {left[0]}"
    return None if shared else "it has none of the planned controls"


def another_page(audit: Audit, why: str, load: StepRecord) -> BridgeError:
    message = f"In the audit's own tab, the page is not the one that was discovered: {why}."
    if any(step.wrote for step in audit.steps):
        message += " An allowed write may have signed the browser out."
    elif held := [request for request in load.requests if request.held]:
        message += f" It may need {held[0].method} {held[0].url}, which a dry run holds."
    else:
        message += " Its login or its state may live only in the memory of the first tab."
    add_gap(audit, message)
    return BridgeError(ErrorCode.PAGE_CHANGED, message)


def _keys(page: Survey) -> set[str]:
    return {action.key for action in page.actions}

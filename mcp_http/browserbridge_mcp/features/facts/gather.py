"""Gets a tab's facts from its browser, for a query or for specs."""

import time

from browserbridge_mcp.core.browser import Browser
from browserbridge_mcp.features.audit.facts import AuditFacts, audit_facts
from browserbridge_mcp.features.facts.predicates import (
    AUDIT_PREDICATES,
    COMPONENT_PREDICATES,
    CONTROL_PREDICATES,
    TabSnapshot,
)
from browserbridge_mcp.relay.answers import data_as
from browserbridge_shared.facts import PageFacts
from browserbridge_shared.page_messages import ANSWER_TYPES, GetFacts

# The usual time for a read, and the wait for a new page.
_RESTED_MS = 10_000


async def gather(
    browser: Browser,
    tab_id: int | None,
    predicates: set[str],
    assets: bool = False,
    rested: bool = False,
) -> TabSnapshot:
    """The page is read only if one of the predicates needs it."""
    components = not predicates.isdisjoint(COMPONENT_PREDICATES)
    controls = components or not predicates.isdisjoint(CONTROL_PREDICATES)
    request = GetFacts(
        tab_id=tab_id,
        controls=controls,
        components=components or None,
        assets=assets or None,
        rested=rested or None,
    )
    answer = await browser.ask(request, _RESTED_MS if rested else 0)
    page, now = data_as(PageFacts, answer), answer.now or int(time.time() * 1000)
    is_audited = not predicates.isdisjoint(AUDIT_PREDICATES)
    audit = await audit_facts(browser, page) if is_audited else AuditFacts()
    return TabSnapshot(page, now, asked_person=answer.type != ANSWER_TYPES[GetFacts], audit=audit)

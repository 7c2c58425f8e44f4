"""Starts an audit, from a tab that is open or from an address."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from browserbridge_mcp.core.browser import Browser
from browserbridge_mcp.features.audit.explore.agenda import Bounds
from browserbridge_mcp.features.audit.explore.plan import add_gap, extend_plan, page_of
from browserbridge_mcp.features.audit.explore.sandbox import SURVEY_MS, OutOfTime, SandboxTab
from browserbridge_mcp.features.audit.record import Audit
from browserbridge_mcp.relay.answers import data_as, raise_failure
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.page_messages import SurveyPage
from browserbridge_shared.survey import Survey

_LOAD_SECONDS = 10


async def discover(
    browser: Browser, audit_id: str, tab_id: int | None, skip: Sequence[str]
) -> Audit:
    """Only reads the tab."""
    page = data_as(Survey, await browser.ask(SurveyPage(tab_id=tab_id), SURVEY_MS))
    audit = Audit(id=audit_id, browser_id=browser.id, tab_id=page.tab_id, url=page.url)
    return _planned(audit, page, skip)


async def discover_url(browser: Browser, audit_id: str, url: str, skip: Sequence[str]) -> Audit:
    """In a sandbox, since a page may write as it loads, and for as long as it is open."""
    audit = Audit(id=audit_id, browser_id=browser.id, url=url)
    try:
        async with loaded_sandbox(browser, audit) as tab:
            page = await tab.survey()
    except OutOfTime:
        raise BridgeError(ErrorCode.TIMEOUT, "The page did not load within this call.") from None
    audit.url = page.url
    if url != page.url and page_of(url) == page_of(page.url):
        audit.given_url = url
    return _planned(audit, page, skip)


@asynccontextmanager
async def loaded_sandbox(browser: Browser, audit: Audit) -> AsyncIterator[SandboxTab]:
    """A dry one with the audit's page, of which nothing gets into the record."""

    async def discard(_: Audit) -> None:
        pass

    tab = SandboxTab(browser, audit.model_copy(), Bounds(), discard)
    if tab.seconds_left() < _LOAD_SECONDS:
        raise OutOfTime
    try:
        raise_failure(await tab.load(None))
        yield tab
    finally:
        await tab.close()


def _planned(audit: Audit, page: Survey, skip: Sequence[str]) -> Audit:
    audit.skip, audit.asks_for_password = list(skip), page.asks_for_password
    extend_plan(audit, page)
    for limit in page.limits:
        add_gap(audit, limit)
    return audit

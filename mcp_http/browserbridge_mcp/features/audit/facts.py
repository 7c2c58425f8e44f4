"""The findings of a page's latest audit, as the rows of predicates."""

from dataclasses import dataclass, field

from browserbridge_mcp.core.browser import Browser
from browserbridge_mcp.features.audit.findings import Assessment, assess
from browserbridge_mcp.features.audit.report_queue import ReportQueue
from browserbridge_mcp.features.audit.store import AuditStore
from browserbridge_mcp.features.workspace.workspace import named_workspace
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.facts import PageFacts

Rows = list[tuple[str | int, ...]]


@dataclass(frozen=True)
class AuditFacts:
    findings: Rows = field(default_factory=list)
    fields: Rows = field(default_factory=list)
    sites: Rows = field(default_factory=list)
    handlers: Rows = field(default_factory=list)
    # Why a finding may be missing, and why its places may be.
    gap: str | None = "This page has no audit. Run one, with the phase execute."
    places_gap: str | None = None


async def audit_facts(browser: Browser, page: PageFacts) -> AuditFacts:
    call, bridge = browser.call, browser.call.bridge
    stored = await AuditStore(bridge.store, call.agent.id).of_page(browser.id, page.url)
    if stored is None:
        return AuditFacts()
    try:
        assessment = await bridge.service(ReportQueue).run(
            call, lambda seconds: assess(stored, named_workspace(bridge.settings), seconds / 2)
        )
    except BridgeError as error:
        return AuditFacts(gap=error.body.message)
    found = assessment.findings
    return AuditFacts(
        [(one.handle, one.kind, one.method, one.judgement.route, one.sure) for one in found],
        [(one.handle, name) for one in found for name in one.fields],
        [(one.handle, one.site.file, one.site.line) for one in found if one.site],
        [(one.handle, one.handler.file, one.handler.line) for one in found if one.handler],
        _gap(stored.audit.finished, assessment),
        None if assessment.has_sources else "Files and lines need BROWSERBRIDGE_WORKSPACE.",
    )


def _gap(is_finished: bool, assessment: Assessment) -> str | None:
    if not is_finished:
        return "The page's audit has not been run to its end."
    return None if assessment.checked else "The page's audit checked no request. See its report."

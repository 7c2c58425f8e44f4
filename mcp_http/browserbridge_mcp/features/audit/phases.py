"""The part of each phase that needs the browser or the store. `views.py` has the other part."""

from collections import Counter
from urllib.parse import urljoin, urlsplit

from browserbridge_mcp.core.browser import Browser, choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.dispatch import READ_ONLY_TOKEN
from browserbridge_mcp.features.audit.api_document import fetch_api_document
from browserbridge_mcp.features.audit.arguments import AuditArguments
from browserbridge_mcp.features.audit.contract.check import is_api_call, origin_of
from browserbridge_mcp.features.audit.explore import discover, execute
from browserbridge_mcp.features.audit.explore.agenda import Agenda
from browserbridge_mcp.features.audit.record import Audit
from browserbridge_mcp.features.audit.store import AuditStore, StoredAudit, is_address, new_audit_id
from browserbridge_mcp.features.workspace.config import AuditConfig
from browserbridge_mcp.relay.answers import data_as
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.page_messages import DRY_RUN_RESTRICTION, PerformAction
from browserbridge_shared.results import PageData
from browserbridge_shared.steps import Step

# Where frameworks serve their document by default.
_USUAL_PATHS = (
    "/openapi.json",
    "/openapi.yaml",
    "/swagger.json",
    "/v3/api-docs",
    "/swagger/v1/swagger.json",
    "/api-json",
    "/api/schema/",
)
_MAX_ORIGINS = 2


async def advance(call: Call, arguments: AuditArguments, config: AuditConfig) -> StoredAudit:
    if arguments.phase == "execute" and call.agent.scope != "act":
        raise BridgeError(ErrorCode.PERMISSION_DENIED, READ_ONLY_TOKEN)
    store = AuditStore(call.bridge.store, call.agent.id)
    skip = [*config.skip, *(arguments.skip or [])]
    if arguments.starts_one:
        browser = await choose_browser(call, arguments.browser_instance_id)
        tab_id = await _open(browser, arguments.url) if arguments.url else arguments.tab_id
        audit = await discover(browser, new_audit_id(), tab_id, skip)
        # It refuses bounds that do not fit the plan, which must leave no empty audit behind.
        Agenda(audit, arguments)
        stored = await store.add(audit)
    else:
        stored = await store.find(arguments.audit_id)
    try:
        if name := arguments.openapi or (None if stored.document_name else config.openapi):
            await store.save_document(stored, name, None)
        if arguments.phase == "execute":
            await _execute(call, store, stored, arguments.model_copy(update={"skip": skip}))
        # Only now, since the page's requests show where its API is.
        if stored.audit.steps and not stored.document:
            if is_address(stored.document_name):
                await _fetch_named_document(call, store, stored)
            elif arguments.phase == "execute" and not stored.document_name:
                await _seek_document(call, store, stored)
    except BridgeError as error:
        error.body = error.body.model_copy(update={"auditId": stored.audit.id})
        raise
    return stored


async def _open(browser: Browser, url: str) -> int | None:
    """In a new tab, which costs no draft, and as a dry run, since a page may write as it loads."""
    steps = [Step(action="open_tab", url=url)]
    batch = PerformAction(steps=steps, dry_run=True, requires=[DRY_RUN_RESTRICTION])
    return data_as(PageData, await browser.perform(batch)).tab_id


async def _execute(
    call: Call, store: AuditStore, stored: StoredAudit, arguments: AuditArguments
) -> None:
    async def save(audit: Audit) -> None:
        stored.audit = audit
        await store.save(stored)

    await execute(await _browser_of(call, stored), stored.audit, arguments, save)


async def _fetch_named_document(call: Call, store: AuditStore, stored: StoredAudit) -> None:
    urls = [urljoin(origin, stored.document_name) for origin in _origins(stored.audit)]
    browser = await _browser_of(call, stored)
    if found := await fetch_api_document(browser, stored.audit.tab_id, urls, named=True):
        await store.save_document(stored, *found)


async def _seek_document(call: Call, store: AuditStore, stored: StoredAudit) -> None:
    paths = [urlsplit(url).path.split("/")[:-1] for url in _call_urls(stored.audit)]
    prefixes = Counter("/".join(path[:depth]) for path in paths for depth in (2, 3) if path[1:])
    beside_the_calls = [f"{prefix}/openapi.json" for prefix, _ in prefixes.most_common(2)]
    urls = [
        origin + path
        for origin in _origins(stored.audit)
        for path in dict.fromkeys([*_USUAL_PATHS, *beside_the_calls])
    ]
    browser = await _browser_of(call, stored)
    if found := await fetch_api_document(browser, stored.audit.tab_id, urls):
        await store.save_document(stored, *found)


def _call_urls(audit: Audit) -> list[str]:
    return [one.url for one in audit.requests if is_api_call(one) and not one.incidental]


def _origins(audit: Audit) -> list[str]:
    """Those that the page called most, and then its own."""
    called = Counter(map(origin_of, _call_urls(audit))).most_common(_MAX_ORIGINS)
    return list(dict.fromkeys([*(origin for origin, _ in called), origin_of(audit.url)]))


async def _browser_of(call: Call, stored: StoredAudit) -> Browser:
    return await choose_browser(call, stored.audit.browser_id)

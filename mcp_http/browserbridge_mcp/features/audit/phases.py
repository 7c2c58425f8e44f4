"""The part of each phase that needs the browser or the store. `views.py` has the other part."""

from collections import Counter
from contextlib import AsyncExitStack
from urllib.parse import urljoin, urlsplit

from browserbridge_mcp.core.browser import Browser, choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.dispatch import READ_ONLY_TOKEN
from browserbridge_mcp.features.audit.api_document import fetch_api_document
from browserbridge_mcp.features.audit.arguments import AuditArguments
from browserbridge_mcp.features.audit.contract.check import is_api_call, origin_of
from browserbridge_mcp.features.audit.explore import discover, discover_url, execute
from browserbridge_mcp.features.audit.explore.agenda import Agenda
from browserbridge_mcp.features.audit.explore.discovery import loaded_sandbox
from browserbridge_mcp.features.audit.explore.sandbox import OutOfTime
from browserbridge_mcp.features.audit.record import Audit
from browserbridge_mcp.features.audit.store import AuditStore, StoredAudit, is_address, new_audit_id
from browserbridge_mcp.features.workspace.config import AuditConfig
from browserbridge_shared.errors import BridgeError, ErrorCode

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
        if arguments.url:
            audit = await discover_url(browser, new_audit_id(), arguments.url, skip)
        else:
            audit = await discover(browser, new_audit_id(), arguments.tab_id, skip)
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
        name = stored.document_name
        is_wanted = is_address(name) if name else arguments.phase == "execute"
        if is_wanted and stored.audit.steps and not stored.document:
            await _fetch_document(call, store, stored)
    except OutOfTime:
        # So that there is a next call, which fetches it.
        stored.audit.finished = False
        await store.save(stored)
    except BridgeError as error:
        error.body = error.body.model_copy(update={"auditId": stored.audit.id})
        raise
    return stored


async def _execute(
    call: Call, store: AuditStore, stored: StoredAudit, arguments: AuditArguments
) -> None:
    async def save(audit: Audit) -> None:
        stored.audit = audit
        await store.save(stored)

    await execute(await _browser_of(call, stored), stored.audit, arguments, save)


async def _fetch_document(call: Call, store: AuditStore, stored: StoredAudit) -> None:
    """It needs a tab of the app, whose secrets the browser then takes out of the document."""
    audit, name = stored.audit, stored.document_name
    urls = [urljoin(origin, name) for origin in _origins(audit)] if name else _usual_urls(audit)
    browser = await _browser_of(call, stored)
    async with AsyncExitStack() as stack:
        tab_id = audit.tab_id
        if tab_id is None:
            tab_id = (await stack.enter_async_context(loaded_sandbox(browser, audit))).id
        found = await fetch_api_document(browser, tab_id, urls, named=bool(name))
    if found:
        await store.save_document(stored, *found)


def _usual_urls(audit: Audit) -> list[str]:
    paths = [urlsplit(url).path.split("/")[:-1] for url in _call_urls(audit)]
    prefixes = Counter("/".join(path[:depth]) for path in paths for depth in (2, 3) if path[1:])
    beside_the_calls = [f"{prefix}/openapi.json" for prefix, _ in prefixes.most_common(2)]
    return [
        origin + path for origin in _origins(audit) for path in (*_USUAL_PATHS, *beside_the_calls)
    ]


def _call_urls(audit: Audit) -> list[str]:
    return [one.url for one in audit.requests if is_api_call(one) and not one.incidental]


def _origins(audit: Audit) -> list[str]:
    """Those that the page called most, and then its own."""
    called = Counter(map(origin_of, _call_urls(audit))).most_common(_MAX_ORIGINS)
    return list(dict.fromkeys([*(origin for origin, _ in called), origin_of(audit.url)]))


async def _browser_of(call: Call, stored: StoredAudit) -> Browser:
    return await choose_browser(call, stored.audit.browser_id)

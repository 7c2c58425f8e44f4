"""`audit`: runs a phase, and works out its result with the server's workspace."""

import asyncio
from functools import partial

from browserbridge_mcp.core.browser import choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Json, Result, success
from browserbridge_mcp.features.audit.arguments import AuditArguments
from browserbridge_mcp.features.audit.findings import checked_config, from_project
from browserbridge_mcp.features.audit.har_export import export_har, export_requests
from browserbridge_mcp.features.audit.phases import advance
from browserbridge_mcp.features.audit.report_queue import ReportQueue
from browserbridge_mcp.features.audit.store import AuditStore
from browserbridge_mcp.features.audit.views import phase_result
from browserbridge_mcp.features.workspace.workspace import named_workspace


async def audit(call: Call, arguments: AuditArguments) -> Result:
    arguments.check()
    if arguments.format == "har":
        return success(await _har(call, arguments))
    workspace = await asyncio.to_thread(named_workspace, call.bridge.settings)
    arguments.openapi = await asyncio.to_thread(from_project, arguments.openapi, workspace)
    config = await asyncio.to_thread(checked_config, workspace, arguments.openapi)
    stored = await advance(call, arguments, config)
    view = partial(phase_result, stored, arguments, workspace)
    return success(await call.bridge.service(ReportQueue).run(call, view))


async def _har(call: Call, arguments: AuditArguments) -> Json:
    """Of an audit's steps, or else of what is recorded in a tab."""
    if arguments.starts_one:
        browser = await choose_browser(call, arguments.browser_instance_id)
        return await export_har(call, browser, arguments.tab_id)
    record = (await AuditStore(call.bridge.store, call.agent.id).find(arguments.audit_id)).audit
    return await export_requests(call, record.requests, record.url, record.gaps)

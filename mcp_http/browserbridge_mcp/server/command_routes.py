"""The routes of `browserbridge flow`, `spec`, `har` and `audit`, in every tool profile."""

import secrets
import time
from functools import partial

from starlette.requests import Request
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from browserbridge_mcp.auth import registry
from browserbridge_mcp.auth.identity import OWNER, Identity
from browserbridge_mcp.core.arguments import BrowserArguments, PageArguments
from browserbridge_mcp.core.bridge import Bridge
from browserbridge_mcp.core.browser import Browser, choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.dispatch import call_tool
from browserbridge_mcp.core.results import Result, result_of, success
from browserbridge_mcp.core.tool import Tool
from browserbridge_mcp.features.audit.arguments import AuditArguments
from browserbridge_mcp.features.audit.har_export import har_of_tab
from browserbridge_mcp.features.audit.phases import advance
from browserbridge_mcp.features.flows.batch import FlowArguments, prepare_flow
from browserbridge_mcp.features.specs.check import check
from browserbridge_mcp.features.specs.spec import SpecSet
from browserbridge_mcp.features.workspace.config import AuditConfig
from browserbridge_mcp.relay.answers import unfinished_run
from browserbridge_mcp.relay.link import AnswerLost
from browserbridge_mcp.server.cancellation import run_request
from browserbridge_mcp.tools.flows import diagnosed
from browserbridge_mcp.tools.runs import abort_run
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.guards import JsonBodyGuard
from browserbridge_shared.json_text import parse_json
from browserbridge_shared.own_command import command
from browserbridge_shared.page_messages import GetRun, GetTrail, Verdict
from browserbridge_shared.serving import json_response
from browserbridge_shared.steps import Phrase
from browserbridge_shared.wire import Identifier, Name

_PROGRESS_MS = 200
_MAX_FOLLOW_SECONDS = 10


class FollowArguments(BrowserArguments):
    run_id: Identifier
    step: int | None = None
    code: Name | None = None
    verdict: Verdict | None = None


class SpecArguments(PageArguments):
    is_lenient = False

    specs: SpecSet
    flow_start: int | None = None


class TrailArguments(BrowserArguments):
    agent: Name | None = None


class HarArguments(PageArguments):
    agent: Name | None = None


class AuditCommandArguments(AuditArguments):
    configured_openapi: Phrase | None = None


def command_routes(bridge: Bridge) -> list[Route]:
    tools = {
        "POST /flows/start": Tool(_start),
        "POST /flows/follow": Tool(_follow),
        "POST /flows/abort": Tool(abort_run),
        "POST /flows/specs": Tool(_check, read_only=True),
        "POST /flows/trail": Tool(_trail, read_only=True),
        "POST /har": Tool(_har, read_only=True),
        "POST /audit": Tool(_audit, for_readers=True),
    }

    async def respond(name: str, scope: Scope, receive: Receive, send: Send) -> None:
        """Each route is checked, timed and logged as a tool is."""
        given = parse_json((await Request(scope, receive).body()).decode(errors="replace"))
        call = Call(bridge, scope["agent"])

        async def serve() -> None:
            with call.cancellable():
                result = await call_tool(tools, call, name, given)
            await json_response(result.body)(scope, receive, send)

        await run_request(serve(), scope, receive)

    apps = {name: JsonBodyGuard(partial(respond, name)) for name in tools}
    return [Route(name.removeprefix("POST "), app, methods=["POST"]) for name, app in apps.items()]


async def _start(call: Call, arguments: FlowArguments) -> Result:
    # A secret is hidden from every agent, so an agent that could name one could blind the others.
    if call.agent.id != OWNER.id and any(step.bound_to for step in arguments.steps):
        raise BridgeError(
            ErrorCode.PERMISSION_DENIED,
            "Only the owner's token can send a flow with valueEnv. Unset "
            "BROWSERBRIDGE_AGENT_TOKEN, or have the operator offer the flow to run_flow.",
        )
    browser, batch = await prepare_flow(call, arguments)
    batch.answer_ms = _PROGRESS_MS
    try:
        answer = await browser.send(batch)
    except AnswerLost as lost:
        message = (
            f"The flow was sent and may have run, but its outcome was lost ({lost.body.code})."
        )
        raise BridgeError(ErrorCode.OUTCOME_UNKNOWN, message, run_id=call.run_id) from None
    return await diagnosed(browser, answer)


async def _follow(call: Call, arguments: FollowArguments) -> Result:
    """Answers when the run is no longer at the caller's `step` and `code`, or needs a verdict."""
    browser = await choose_browser(call, arguments.browser_instance_id, [arguments.run_id])
    request = GetRun(run_id=arguments.run_id, answer_ms=_PROGRESS_MS, verdict=arguments.verdict)
    give_up_at = time.monotonic() + _MAX_FOLLOW_SECONDS
    while True:
        answer = await browser.send(request)
        place = answer.error and (answer.error.step, answer.error.code)
        has_changed = not unfinished_run(answer) or place != (arguments.step, arguments.code)
        if (
            has_changed
            or (answer.error and answer.error.checkpoint)
            or time.monotonic() > give_up_at
        ):
            return await diagnosed(browser, answer)


async def _check(call: Call, arguments: SpecArguments) -> Result:
    """The command brings its own workspace's specs, so the server reads no file for it."""
    browser = await choose_browser(call, arguments.browser_instance_id)
    report = await check(browser, arguments.tab_id, arguments.specs, arguments.flow_start)
    return success(report.to_wire())


async def _trail(call: Call, arguments: TrailArguments) -> Result:
    browser = await _browser_as(call, arguments.agent, arguments.browser_instance_id)
    return result_of(await browser.ask(GetTrail()))


async def _har(call: Call, arguments: HarArguments) -> Result:
    browser = await _browser_as(call, arguments.agent, arguments.browser_instance_id)
    return success(await har_of_tab(browser, arguments.tab_id))


async def _audit(call: Call, arguments: AuditCommandArguments) -> Result:
    """Gives the whole record, which the command judges with its own workspace."""
    arguments.check()
    stored = await advance(call, arguments, AuditConfig(openapi=arguments.configured_openapi))
    return success(stored.to_wire())


async def _browser_as(call: Call, name: str | None, browser_id: str | None) -> Browser:
    agent = await _agent_named(call, name)
    # Without this, the request could change which browser the agent's next call goes to.
    probe = agent.model_copy(update={"is_probing": True})
    # Nor may it change the agent's current tab.
    own = {"conversation": secrets.token_hex(8), "parent_conversation": agent.conversation or ""}
    call.agent = probe.model_copy(update=own)
    return await choose_browser(call, browser_id)


async def _agent_named(call: Call, name: str | None) -> Identity:
    if name is None or name in (call.agent.id, call.agent.name):
        return call.agent
    if call.agent.id != OWNER.id:
        message = "Only the owner's token can read another agent's steps or requests."
        raise BridgeError(ErrorCode.PERMISSION_DENIED, message)
    found = await call.bridge.store.read(lambda connection: registry.named(connection, name))
    if len(found) != 1:
        raise BridgeError(
            ErrorCode.INVALID_TOOL_INPUT,
            f"{len(found) or 'No'} agents are named {name!r}. Give a name or an id from "
            f"{command('token list')}.",
        )
    (entry,) = found
    return Identity(id=entry.id, name=entry.name, **vars(entry.restrictions))

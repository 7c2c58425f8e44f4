"""The checks of `doctor`. A hop behind a broken one is not judged."""

import asyncio
import json
import time
from contextlib import suppress
from functools import partial
from typing import Any

import httpx2
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus, WebSocketException

from browserbridge_cli.doctor_browsers import Ask, check_browsers, check_route, link_finding
from browserbridge_cli.doctor_workspace import check_workspace
from browserbridge_cli.finding import Finding
from browserbridge_cli.mcp_client import Result, call_tool
from browserbridge_cli.shared_relay import SharedRelay
from browserbridge_mcp.auth.bearer import PROBE_HEADER
from browserbridge_mcp.auth.token_verifier import TokenVerifier
from browserbridge_mcp.core import dispatch
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.features.backend_logs.log import LogUnavailable, TimeWindow
from browserbridge_mcp.features.backend_logs.sources import Source, sources_of, workspace_sources
from browserbridge_mcp.features.delegation.endpoint import Endpoint
from browserbridge_mcp.features.delegation.replies import read_reply
from browserbridge_mcp.features.delegation.system_prompt import functions_of
from browserbridge_mcp.server.runtime import Runtime
from browserbridge_mcp.server.stdio import local_identity
from browserbridge_shared import limits
from browserbridge_shared.credentials import has_tokens, owner_token, pairing_token
from browserbridge_shared.destinations import (
    check_address_for_agent,
    check_mcp_address,
    check_model_address,
    check_relay_address,
)
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import Settings, SettingsError, load_settings
from browserbridge_shared.wire import Auth, MessageFrame, Target

# A local server first loads its model.
_MODEL_SECONDS = 60


async def check_hops() -> list[Finding]:
    try:
        settings = load_settings()
        note = "" if has_tokens(settings) else f", but {settings.home} held no tokens until now"
        pairing, owner = pairing_token(settings), owner_token(settings)
    except SettingsError as error:
        return [Finding("settings", False, str(error))]
    findings = [Finding("settings", True, f"valid{note}"), await _check_relay(settings, pairing)]
    findings += check_workspace(settings)
    sources = sources_of(settings)
    # Its fault has just been told.
    with suppress(BridgeError):
        sources += workspace_sources(settings)
    findings += await asyncio.gather(*map(_check_log, sources))
    if settings.model:
        findings.append(await check_model(settings))

    url = settings.mcp_url
    if problem := await _mcp_problem(settings, owner):
        if (shared_relay := SharedRelay.of(settings)) and shared_relay.is_in_use():
            findings.append(Finding("MCP server", True, "a client runs `mcp --stdio`"))
            return findings + await _check_as_stdio(settings)
        return [*findings, Finding("MCP server", False, problem)]
    findings.append(Finding("MCP server", True, f"{url} takes the owner's token"))
    if settings.public_url:
        findings.append(await _check_public_url(settings.public_url))
    if settings.agent_token:
        try:
            check_address_for_agent(settings, settings.mcp_origin, settings.agent_token)
        except SettingsError as refusal:
            return [*findings, Finding("agent", False, str(refusal))]
    ask = partial(call_tool, url, settings.agent_token or owner, headers={PROBE_HEADER: "1"})
    return findings + await _check_link_and_browsers(settings, ask)


async def _check_as_stdio(settings: Settings) -> list[Finding]:
    bridge = Runtime(settings)
    verifier = TokenVerifier(bridge.store, resource=None)

    async def ask(tool: str, arguments: dict[str, Any]) -> Result:
        try:
            agent = await local_identity(verifier, settings, settings.agent_token)
        except BridgeError as refusal:
            return refusal.to_result()
        call = Call(bridge, agent.model_copy(update={"is_probing": True}))
        return (await dispatch.call_tool(bridge.tools, call, tool, arguments)).body

    async with bridge.running():
        return await _check_link_and_browsers(settings, ask)


async def _check_link_and_browsers(settings: Settings, ask: Ask) -> list[Finding]:
    """`ask` calls with the token that `call`, the library and `mcp --stdio` would use here."""
    listing = await ask("list_browsers", {})
    if not listing["ok"] and listing["error"]["code"] == ErrorCode.UNAUTHORIZED:
        problem = f"BROWSERBRIDGE_AGENT_TOKEN is refused. {listing['error']['message']}"
        return [Finding("agent", False, problem)]
    findings = [link_finding(listing)]
    if not listing["ok"]:
        return findings
    browsers = listing["data"]["browsers"]
    findings += await check_browsers(ask, browsers)
    paired = [each["browserInstanceId"] for each in browsers if each.get("encrypted")]
    findings += await asyncio.gather(*(_check_clock(settings, each) for each in paired))
    # A restricted token sees only its own browsers, and the route names the one that is missing.
    if browsers or settings.agent_token:
        caller = "BROWSERBRIDGE_AGENT_TOKEN's" if settings.agent_token else "the owner's"
        findings.append(await check_route(settings, ask, browsers, caller))
    return findings


async def _ask_relay(url: str, token: str, *requests: MessageFrame) -> str | bytes:
    """The answer to the last of the requests, or with none, to the token."""
    auth = MessageFrame(payload=Auth(role="mcp", token=token).to_wire())
    async with asyncio.timeout(limits.AUTH_SECONDS), connect(url, proxy=None) as relay:
        for frame in (auth, *requests):
            await relay.send(json.dumps(frame.to_wire()))
            answer = await relay.recv()
    return answer


async def _check_relay(settings: Settings, token: str) -> Finding:
    url = settings.websocket_url
    try:
        check_relay_address(settings)
        answer = await _ask_relay(url, token)
    except SettingsError as error:
        return Finding("relay", False, str(error))
    except InvalidStatus as error:
        status = error.response.status_code
        remedy = (
            "If it is for the tailnet only, connect through Tailscale."
            if status == 403
            else "Point BROWSERBRIDGE_WEBSOCKET_URL at the relay, and let any proxy pass upgrades."
        )
        return Finding("relay", False, f"{url} refused the handshake with {status}. {remedy}")
    except (OSError, WebSocketException) as error:
        return Finding(
            "relay",
            False,
            f"No relay answers at {url} ({str(error) or 'timed out'}). Start one with "
            f"{command('setup')} or {command('up')}, or check BROWSERBRIDGE_WEBSOCKET_URL.",
        )
    if "auth_success" in str(answer):
        return Finding("relay", True, f"{url} takes the pairing token")
    return Finding(
        "relay",
        False,
        f"{url} refused the pairing token. Set BROWSERBRIDGE_PAIRING_TOKEN to what "
        "the `token show pairing` command prints where the relay runs.",
    )


async def _check_log(source: Source) -> Finding:
    try:
        await source.examine(TimeWindow(time.time(), time.time()), lambda _: None)
    except LogUnavailable as reason:
        remedy = (
            "Check BROWSERBRIDGE_BACKEND_LOG_FILES, or BROWSERBRIDGE_BACKEND_CONTAINERS and "
            "BROWSERBRIDGE_DOCKER_URL, or logs in the workspace's config."
        )
        return Finding("logs", False, f"{source.name} is unavailable: {reason}. {remedy}")
    return Finding("logs", True, f"{source.name} can be read")


async def check_model(settings: Settings) -> Finding:
    if settings.tool_profile != "full":
        remedy = "Set BROWSERBRIDGE_TOOL_PROFILE=full, or unset the model."
        return Finding("model", False, f"No tool uses {settings.model}. {remedy}")
    # With tools, as a task has them: some endpoints refuse only those.
    messages = [{"role": "user", "content": "Say OK."}]
    request = {"messages": messages, "tools": functions_of([]), "max_tokens": 256}
    try:
        check_model_address(settings)
        async with asyncio.timeout(_MODEL_SECONDS):
            read_reply(await Endpoint(settings).complete(request, retries=False))
    except SettingsError as error:
        return Finding("model", False, str(error))
    except BridgeError as error:
        return Finding("model", False, error.body.message)
    except TimeoutError:
        remedy = "If it was loading, try again."
        return Finding("model", False, f"No reply came in {_MODEL_SECONDS} s. {remedy}")
    return Finding("model", True, f"{settings.model} answers")


async def _mcp_problem(settings: Settings, token: str) -> str | None:
    try:
        check_mcp_address(settings)
    except SettingsError as refusal:
        return str(refusal)
    url = settings.mcp_url
    # The server refuses these arguments by itself, so the answer does not depend on the relay.
    result = await call_tool(url, token, "list_browsers", {"probe": 1})
    error = result.get("error")
    if error is None or error["code"] == ErrorCode.INVALID_TOOL_INPUT:
        return None
    if error["code"] in (ErrorCode.UNAUTHORIZED, ErrorCode.RATE_LIMITED):
        return (
            f"{url} refused the owner's token. Set MCP_HTTP_AUTH_TOKEN to what "
            "the `token show owner` command prints where the MCP server runs."
        )
    return str(error["message"])


async def _check_public_url(url: str) -> Finding:
    try:
        async with httpx2.AsyncClient(timeout=limits.AUTH_SECONDS, trust_env=False) as http:
            response = await http.get(f"{url}/.well-known/oauth-authorization-server")
        if response.raise_for_status().json()["issuer"].removesuffix("/") == url:
            return Finding("public URL", True, f"{url} offers OAuth")
        cause = "it names another address"
    except httpx2.HTTPStatusError as error:
        cause = f"status {error.response.status_code}"
    except httpx2.HTTPError as error:
        cause = str(error) or "timed out"
    except (ValueError, LookupError, TypeError, AttributeError):
        cause = "something else answers"
    return Finding(
        "public URL",
        False,
        f"{url} offers no OAuth ({cause}). Let the proxy pass every path and the Host header to "
        "the MCP server, and start that with this BROWSERBRIDGE_PUBLIC_URL.",
    )


async def _check_clock(settings: Settings, browser_id: str) -> Finding:
    """A paired browser refuses an unsealed request, and its refusal tells its time."""
    target = Target(browser_instance_id=browser_id)
    probe = MessageFrame(id="doctor", target=target, payload={"type": "list_tabs"})
    try:
        check_relay_address(settings)
        answer = await _ask_relay(settings.websocket_url, pairing_token(settings), probe)
        skew = abs(json.loads(answer)["payload"]["now"] / 1000 - time.time())
    except SettingsError as error:
        return Finding("clock", False, str(error))
    except (OSError, WebSocketException, ValueError, LookupError, TypeError):
        return Finding("clock", False, f"{browser_id} did not tell its time. Try again.")
    detail = (
        f"{browser_id} is {skew:.0f} s off this machine; sealing allows {limits.CLOCK_SKEW_SECONDS}"
    )
    # A request needs some of that time for its way.
    if skew > limits.CLOCK_SKEW_SECONDS - limits.AUTH_SECONDS:
        return Finding("clock", False, f"{detail}. Let both machines set their time by network.")
    return Finding("clock", True, detail)

"""What `doctor` checks through the MCP server: its link, each browser, and where a call goes."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from browserbridge_cli.errors import CommandError
from browserbridge_cli.finding import Finding
from browserbridge_cli.mcp_client import Result
from browserbridge_cli.unpacked_extension import bundled_build
from browserbridge_shared.errors import ErrorCode
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import Settings

# Calls a tool as a probe, which is routed as any call of that agent is, and leaves no trace.
Ask = Callable[[str, dict[str, Any]], Awaitable[Result]]
Listed = dict[str, Any]


def link_finding(listing: Result) -> Finding:
    """`listing` is the result of `list_browsers`."""
    if listing["ok"]:
        return Finding("link", True, "the MCP server reaches its relay")
    problem = listing["error"]["message"]
    if listing["error"]["code"] == ErrorCode.CONNECTION_FAILED:
        problem = (
            "The MCP server cannot reach its relay. Start the relay, or restart the MCP server "
            "with the right BROWSERBRIDGE_WEBSOCKET_URL."
        )
    return Finding("link", False, problem)


async def check_browsers(ask: Ask, browsers: list[Listed]) -> list[Finding]:
    if not browsers:
        remedy = (
            "None is online. Open the browser: the extension's popup says why it cannot connect. "
            f"To add one, run {command('setup')}, or {command('pair')} for another machine's."
        )
        return [Finding("browser", False, remedy)]
    return list(await asyncio.gather(*(_check_browser(ask, each) for each in browsers)))


async def check_route(settings: Settings, ask: Ask, browsers: list[Listed], caller: str) -> Finding:
    """Sends a call that names no browser, so the server chooses as it would for `caller`."""
    result = await ask("list_tabs", {})
    chosen = result.get("data", {}).get("browserInstanceId")
    names = {each["browserInstanceId"]: _name_of(each) for each in browsers}
    route = f"{caller} calls that name no browser"
    if chosen:
        route += f" go to {names.get(chosen, chosen)}"
    default = settings.browser_instance_id
    # A restricted token may not see the default browser, and then does not use it.
    if result["ok"] and default and default not in names and not settings.agent_token:
        return Finding(
            "calls",
            False,
            f"{route}, but would fail through a server that starts with these settings, as "
            f"`mcp --stdio` does.{_default_remedy(default)}",
        )
    if result["ok"]:
        return Finding("calls", True, route if chosen else f"{route} are answered")
    error = result["error"]
    if error["code"] == ErrorCode.AMBIGUOUS_BROWSER_TARGET:
        return Finding(
            "calls",
            True,
            f"Several browsers are online, so {route} get their list to choose from. "
            "BROWSERBRIDGE_BROWSER_INSTANCE_ID sets a default.",
        )
    remedy = _route_remedy(settings, error["code"], chosen, browsers)
    return Finding(
        "calls", False, f"{route}{', and' if chosen else ''} fail: {error['message']}{remedy}"
    )


def _route_remedy(settings: Settings, code: str, chosen: str | None, browsers: list[Listed]) -> str:
    if code != ErrorCode.BROWSER_UNAVAILABLE or not browsers:
        return ""
    if chosen and chosen == settings.browser_instance_id:
        return _default_remedy(chosen)
    remedy = (
        " An agent stays with the browser that it last used for an hour, or until one of its calls "
        "names another."
    )
    if any(each.get("encrypted") for each in browsers):
        return remedy
    return (
        f"{remedy} It never falls back from a paired browser to an unpaired one: if the paired one "
        f"is gone for good, run {command('pair revoke ID')}."
    )


def _default_remedy(default: str) -> str:
    return f" BROWSERBRIDGE_BROWSER_INSTANCE_ID is {default}: start that browser, or unset it."


async def _check_browser(ask: Ask, browser: Listed) -> Finding:
    name = _name_of(browser)
    result = await ask("list_tabs", {"browserInstanceId": browser["browserInstanceId"]})
    if not result["ok"]:
        is_silent = result["error"]["code"] == ErrorCode.TIMEOUT
        remedy = " Disconnect and start the extension in its popup." if is_silent else ""
        detail = f"{name}: {result['error']['message']}{remedy}"
    elif count := len(result["data"]["tabs"]):
        detail = f"{name} answers; tabs on allowed sites: {count}."
    else:
        detail = f"{name} answers. It has no tab on an allowed site."
    return Finding("browser", result["ok"], detail + _build_note(browser.get("build")))


def _build_note(running: str | None) -> str:
    try:
        bundled = bundled_build()
    except CommandError:
        # A checkout that has not built the extension has nothing to compare with.
        return ""
    if running == bundled:
        return ""
    return (
        f" Its extension is outdated, or from another install: it runs build {running or 'unknown'}"
        f", and this install has {bundled}. {command('setup')} or {command('extension DIR')} "
        "writes its folder anew. If it stays so, restart that browser."
    )


def _name_of(browser: Listed) -> str:
    sealing = "encrypted" if browser.get("encrypted") else "not encrypted"
    name = browser["label"] or browser["browserName"]
    return f"{name} ({browser['browserInstanceId']}, {sealing})"

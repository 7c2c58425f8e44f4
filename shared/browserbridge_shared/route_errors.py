"""Why no browser was chosen. The relay and the MCP server say it in the same words."""

from collections.abc import Iterable
from itertools import islice

from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.wire import BrowserIdentity

_LISTED = 20


def none_online() -> BridgeError:
    return BridgeError(
        ErrorCode.BROWSER_UNAVAILABLE,
        "No browser is online. Ask the person to open their browser, and to see that the "
        "BrowserBridge extension's popup says it is connected.",
    )


def several_online(online: Iterable[BrowserIdentity]) -> BridgeError:
    return BridgeError(
        ErrorCode.AMBIGUOUS_BROWSER_TARGET,
        "Several browsers are online, so nothing was sent. Pass the browserInstanceId of one.",
        browsers=_listing(online),
    )


def offline(browser_id: str, others: Iterable[BrowserIdentity]) -> BridgeError:
    return BridgeError(
        ErrorCode.BROWSER_UNAVAILABLE,
        f"Browser {browser_id} is offline, so nothing was sent. Try again when it is back, or "
        "pass the browserInstanceId of another on purpose.",
        browsers=_listing(others),
    )


def cut_off() -> BridgeError:
    return BridgeError(
        ErrorCode.CONNECTION_FAILED,
        "The relay is cut off from its other nodes and cannot tell which browsers are online, so "
        "nothing was sent. Try again shortly, or pass the browserInstanceId of a listed browser.",
    )


def _listing(browsers: Iterable[BrowserIdentity]) -> list[dict[str, str]]:
    return [
        {"browserInstanceId": browser.browser_instance_id, "label": browser.label}
        for browser in islice(browsers, _LISTED)
    ]

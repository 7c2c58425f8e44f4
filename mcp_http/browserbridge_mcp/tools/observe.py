"""The tools that only look: `list_browsers`, `list_tabs`, `observe` and `screenshot`."""

from browserbridge_mcp.core.arguments import Arguments, BrowserArguments, PageArguments
from browserbridge_mcp.core.browser import choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.file_transfer import OPEN_FILE_MS
from browserbridge_mcp.core.long_results import is_page_cursor, later_page
from browserbridge_mcp.core.results import Result, result_of, screenshot_result, success
from browserbridge_shared.browser_list import ListBrowsers, ListCursor
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.page_messages import (
    REGEX_RESTRICTION,
    ListTabs,
    Observe,
    ObserveOptions,
    Screenshot,
    ScreenshotOptions,
)
from browserbridge_shared.wire import Name, is_paired_id

_SCREENSHOT_MS = 15_000


class ListBrowsersArguments(Arguments):
    query: Name | None = None
    cursor: ListCursor | None = None


class ObserveArguments(ObserveOptions, PageArguments):
    pass


class ScreenshotArguments(ScreenshotOptions, PageArguments):
    pass


async def list_browsers(call: Call, arguments: ListBrowsersArguments) -> Result:
    if is_page_cursor(arguments.cursor):
        return await later_page(call, arguments.cursor)
    page = await call.bridge.directory.online(call.agent, ListBrowsers(**arguments.model_dump()))
    data = page.to_wire()
    for browser in data["browsers"]:
        # The directory lists such an id only if the store holds its keys.
        browser["encrypted"] = is_paired_id(browser["browserInstanceId"])
        # Only `doctor` has a use for it, and an agent would pay for it in tokens.
        if not call.agent.is_probing:
            browser.pop("build", None)
    return success(data)


async def list_tabs(call: Call, arguments: BrowserArguments) -> Result:
    browser = await choose_browser(call, arguments.browser_instance_id)
    if not call.agent.is_probing:
        return result_of(await browser.ask(ListTabs()))
    try:
        body = result_of(await browser.ask(ListTabs())).body
    except BridgeError as error:
        body = error.to_result()
    # `doctor` names the browser that a call goes to, whether or not it answers.
    return Result(body | {"data": body.get("data", {}) | {"browserInstanceId": browser.id}})


async def observe(call: Call, arguments: ObserveArguments) -> Result:
    if is_page_cursor(arguments.cursor):
        return await later_page(call, arguments.cursor)
    browser = await choose_browser(
        call, arguments.browser_instance_id, [arguments.cursor, arguments.file]
    )
    request = Observe.model_validate(arguments.to_wire())
    if request.regex:
        request.requires = [REGEX_RESTRICTION]
    return result_of(await browser.ask(request, OPEN_FILE_MS if arguments.file else 0))


async def screenshot(call: Call, arguments: ScreenshotArguments) -> Result:
    browser = await choose_browser(call, arguments.browser_instance_id)
    answer = await browser.ask(Screenshot.model_validate(arguments.to_wire()), _SCREENSHOT_MS)
    return screenshot_result(answer)

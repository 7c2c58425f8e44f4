"""`diagnose`: the browser's verdict, and the backend's lines about it."""

from browserbridge_mcp.answers import Result, result_of
from browserbridge_mcp.call import Call
from browserbridge_mcp.tools.arguments import PageArguments
from browserbridge_shared.page_messages import Diagnose, Topic
from browserbridge_shared.steps import Phrase


class DiagnoseArguments(PageArguments):
    topic: Topic | None = None
    query: Phrase | None = None


async def diagnose(call: Call, arguments: DiagnoseArguments) -> Result:
    browser = await call.browser(arguments.browser_instance_id)
    result = result_of(await browser.ask(Diagnose.model_validate(arguments.to_wire())))
    for ours in ("cause", "tokens"):
        result.body.get("data", {}).pop(ours, None)
    return result

import json
from typing import Annotated, Any

import typer


def call(
    tool: Annotated[str, typer.Argument(metavar="TOOL", help="Such as list_browsers.")],
    arguments: Annotated[
        str, typer.Argument(metavar="JSON", help="The arguments, as a JSON object.")
    ] = "{}",
) -> None:
    """Call a tool of the running MCP server, and print its result. Exits with 1 if it failed."""
    from browserbridge import BrowserBridgeError, Client
    from browserbridge_shared.errors import BridgeError

    try:
        with Client() as client:
            data = client.call(tool, _parse_arguments(arguments))
        data.pop("image", None)
        result = {"ok": True, "data": data}
    except (BridgeError, BrowserBridgeError) as error:
        result = error.to_result()
    print(printable(result))
    raise typer.Exit(0 if result["ok"] else 1)


def _parse_arguments(text: str) -> dict[str, Any]:
    from browserbridge_shared.errors import BridgeError, ErrorCode
    from browserbridge_shared.json_text import parse_json

    remedy = """The arguments must be a JSON object, in single quotes: '{"mode":"text"}'."""
    try:
        parsed = parse_json(text)
    except BridgeError as error:
        raise BridgeError(error.body.code, f"{error.body.message} {remedy}") from None
    if not isinstance(parsed, dict):
        raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, remedy)
    return parsed


def printable(result: dict[str, Any]) -> str:
    """A page wrote some of this, so whatever a terminal might obey is escaped."""
    text = json.dumps(result, ensure_ascii=False, separators=(",", ":"))
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in text)

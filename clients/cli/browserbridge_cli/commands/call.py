import base64
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from browserbridge_cli.terminal import json_line

if TYPE_CHECKING:
    from browserbridge import Client


def call(
    tool: Annotated[str, typer.Argument(metavar="TOOL", help="Such as list_browsers.")],
    arguments: Annotated[
        str, typer.Argument(metavar="JSON", help="The arguments, as a JSON object.")
    ] = "{}",
    save: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Write a screenshot's image to this file.")
    ] = None,
) -> None:
    """Call a tool of the running MCP server, and print its result. Exits with 1 if it failed."""
    from browserbridge import BrowserBridgeError, Client
    from browserbridge_shared.errors import BridgeError

    try:
        if save:
            _check_saving(tool, save)
        # Commands in a row go on in the same tab, and Ctrl+C ends the batch.
        with Client(conversation=False, cancel_on_hang_up=True) as client:
            given = _parse_arguments(arguments)
            # A script gets the result as it is. A person is busy with the browser's question.
            if sys.stdout.isatty() and tool != "get_run":
                data = call_awaiting_approval(client, tool, given)
            else:
                data = client.call(tool, given)
        image = data.pop("image", None)
        if save and image:
            data["saved"] = _save_image(image, save)
        elif save:
            print(f"This result has no image, so {save} was not written.", file=sys.stderr)
        result = {"ok": True, "data": data}
    except (BridgeError, BrowserBridgeError) as error:
        result = error.to_result()
    print(json_line(result))
    raise typer.Exit(0 if result["ok"] else 1)


def call_awaiting_approval(
    client: "Client", tool: str, arguments: dict[str, Any]
) -> dict[str, Any]:
    """Waits out a prompt, which the browser ends by itself if nobody answers."""
    from browserbridge import BrowserBridgeError, ErrorCode

    browser = arguments.get("browserInstanceId")
    while True:
        try:
            return client.call(tool, arguments)
        except BrowserBridgeError as error:
            if error.code != ErrorCode.APPROVAL_PENDING or not error.run_id:
                raise
            if tool != "get_run":
                print("Waiting for you, in the browser: press Alt+Shift+Q there.", file=sys.stderr)
            tool, arguments = "get_run", {"runId": error.run_id, "browserInstanceId": browser}
        except KeyboardInterrupt:
            # Hanging up on `get_run` only ends the wait.
            if tool == "get_run":
                with suppress(BrowserBridgeError):
                    client.call("abort_run", arguments)
            raise


def _check_saving(tool: str, path: Path) -> None:
    from browserbridge_shared.errors import BridgeError, ErrorCode

    if tool not in ("screenshot", "get_run"):
        problem = "is for screenshot, and for get_run of a screenshot that had to wait"
    elif os.path.isdir(path) or not os.path.isdir(path.parent):
        problem = f"needs the path of a file in a folder that exists, which {path} is not"
    else:
        return
    raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, f"--save {problem}. Nothing was sent.")


def _save_image(image: dict[str, str], path: Path) -> dict[str, Any]:
    from browserbridge_shared.errors import BridgeError, ErrorCode

    try:
        size = path.write_bytes(base64.b64decode(image["base64"]))
    except OSError as error:
        message = f"--save cannot write {path}: {error.strerror}."
        raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, message) from None
    return {"path": str(path.absolute()), "mimeType": image["mimeType"], "size": size}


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

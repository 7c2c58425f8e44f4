"""Holds an MCP result's text to its limit, and keeps the rest behind a cursor.

The browser pages a view by itself. What is still too long, from any tool, is split here. Its later
pages are one file in the file store, a page to a line, so that every server can serve them.
"""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from typing import TypeGuard

from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Json, Result, success
from browserbridge_mcp.core.splitting import json_size, split_result
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json

# No upload can have a name with a slash.
_FILE_NAME = "results/pages.jsonl"
_CURSOR = re.compile(r"(f[0-9a-f]{24})\.([0-9]{1,6})")
# The call's own time may be used up, and clients give up soon after it.
_SAVE_SECONDS = 3


async def fitted_text(call: Call, body: Json, tool: str) -> str:
    text = dump_json(body)
    if json_size(text) <= limits.RESULT_BYTES:
        return text
    first, pages = await asyncio.to_thread(split_result, body)
    # The last page has the result's own cursor, which only its own tool takes.
    reader = tool if tool == "list_browsers" else "observe"
    more = {"more": f"This result is cut. Call {reader} with its cursor for the rest."}
    try:
        file_id = await _save(call, [page | more for page in pages[:-1]] + pages[-1:])
        first["data"] |= {**more, "cursor": f"{file_id}.0"}
    except (BridgeError, OSError, TimeoutError) as error:
        cause = error.body.code if isinstance(error, BridgeError) else type(error).__name__
        first["data"]["more"] = (
            f"This result is cut, and its rest could not be kept ({cause}). "
            "Read again, and ask for less. Do not repeat an action."
        )
    return dump_json(first)


def is_page_cursor(cursor: str | None) -> TypeGuard[str]:
    return _CURSOR.fullmatch(cursor or "") is not None


async def later_page(call: Call, cursor: str) -> Result:
    file_id, _, number = cursor.partition(".")
    lines, index = await _load(call, file_id), int(number)
    if index >= len(lines):
        message = "This cursor is unknown or too old. Read again, but do not repeat an action."
        raise BridgeError(ErrorCode.INVALID_CURSOR, message)
    following = {"cursor": f"{file_id}.{index + 1}"} if index + 1 < len(lines) else {}
    return success(json.loads(lines[index]) | following)


async def _save(call: Call, pages: list[Json]) -> str:
    content = "\n".join(map(dump_json, pages)).encode()

    async def chunks() -> AsyncIterator[bytes]:
        yield content

    async with asyncio.timeout(_SAVE_SECONDS):
        files = call.bridge.files
        return (await files.save(call.agent, _FILE_NAME, "text/plain", chunks(), len(content))).id


async def _load(call: Call, file_id: str) -> list[bytes]:
    try:
        file = await call.bridge.files.find(call.agent, file_id)
        if file.name != _FILE_NAME:
            return []
        offsets = range(0, file.size, limits.FILE_PART_BYTES)
        return b"".join([await file.read_part(offset) for offset in offsets]).split(b"\n")
    except BridgeError as error:
        if error.body.code != ErrorCode.FILE_NOT_FOUND:
            raise
        return []

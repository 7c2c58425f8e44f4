"""`POST /files` and `GET /files/{id}`."""

import asyncio

from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response, StreamingResponse

from browserbridge_mcp.answers import success
from browserbridge_mcp.call import Bridge, Call
from browserbridge_mcp.file_names import attachment_headers, check_file_name, media_type
from browserbridge_mcp.file_store import check_file_size, is_download
from browserbridge_mcp.transfer import open_download
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.serving import json_response

_TRANSFER_SECONDS = 600
_ID_CHARS = 200


class FileRoutes:
    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge

    async def post(self, request: Request) -> Response:
        try:
            name = check_file_name(request.query_params.get("name", ""))
        except ValueError as error:
            raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, f"?name= {error}.") from None
        mime_type = media_type(request.headers.get("content-type"), name)
        if mime_type == "multipart/form-data":
            raise BridgeError(
                ErrorCode.INVALID_TOOL_INPUT,
                "Send the raw bytes, not a form: with curl, --data-binary @FILE.",
            )
        check_file_size(int(request.headers.get("content-length", 0)))
        try:
            async with asyncio.timeout(_TRANSFER_SECONDS):
                agent = request.scope["agent"]
                file = await self._bridge.files.save(agent, name, mime_type, request.stream())
        except (TimeoutError, ClientDisconnect):
            message = f"The whole file must arrive within {_TRANSFER_SECONDS} s."
            raise BridgeError(ErrorCode.TIMEOUT, message) from None
        except OSError as error:
            message = f"BROWSERBRIDGE_HOME cannot hold the file: {error.strerror}."
            raise BridgeError(ErrorCode.INTERNAL_ERROR, message) from None
        data = {"id": file.id, "name": name, "mimeType": mime_type, "size": file.label.size}
        return json_response(success(data).body)

    async def get(self, request: Request) -> Response:
        file_id, agent = request.path_params["file_id"], request.scope["agent"]
        if is_download(file_id) and len(file_id) <= _ID_CHARS:
            call = Call(self._bridge, agent, _TRANSFER_SECONDS)
            browser = await call.browser(request.query_params.get("browserInstanceId"), [file_id])
            first, chunks = await open_download(browser, file_id)
            # A later failure cuts the body short of Content-Length, which every client notices.
            headers = attachment_headers(first.name, first.mime_type, first.size)
            return StreamingResponse(chunks, headers=headers)
        file = self._bridge.files.find(agent, file_id)
        label = file.label
        headers = attachment_headers(label.name, label.mime_type, label.size)
        return FileResponse(file.path, headers=headers)

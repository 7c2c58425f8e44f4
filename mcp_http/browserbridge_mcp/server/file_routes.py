"""`POST /files` and `GET /files/{id}`."""

import asyncio

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from browserbridge_mcp.core.bridge import Bridge
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.dispatch import READ_ONLY_TOKEN
from browserbridge_mcp.core.file_names import attachment_headers, check_file_name, media_type
from browserbridge_mcp.core.file_transfer import open_file
from browserbridge_mcp.core.results import success
from browserbridge_mcp.core.tracing import recorded
from browserbridge_mcp.store.uploads import TRANSFER_SECONDS
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.serving import json_response


def file_routes(bridge: Bridge) -> list[Route]:
    async def respond(request: Request) -> Response:
        call = Call(bridge, request.scope["agent"], TRANSFER_SECONDS)
        is_upload = request.method == "POST"
        with recorded(call, "POST /files" if is_upload else "GET /files"):
            return await (_post if is_upload else _get)(call, request)

    return [Route("/files", respond, methods=["POST"]), Route("/files/{file_id}", respond)]


async def _post(call: Call, request: Request) -> Response:
    if call.agent.scope != "act":
        raise BridgeError(ErrorCode.PERMISSION_DENIED, READ_ONLY_TOKEN)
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
    at_most = int(request.headers.get("content-length", limits.FILE_BYTES))
    try:
        async with asyncio.timeout(TRANSFER_SECONDS):
            file = await call.bridge.files.save(
                call.agent, name, mime_type, request.stream(), at_most
            )
    except (TimeoutError, ClientDisconnect):
        message = f"The whole file must arrive within {TRANSFER_SECONDS} s."
        raise BridgeError(ErrorCode.TIMEOUT, message) from None
    except OSError as error:
        message = f"BROWSERBRIDGE_HOME cannot hold the file: {error.strerror}."
        raise BridgeError(ErrorCode.INTERNAL_ERROR, message) from None
    data = {"id": file.id, "name": name, "mimeType": mime_type, "size": file.size}
    return json_response(success(data).body)


async def _get(call: Call, request: Request) -> Response:
    browser_id = request.query_params.get("browserInstanceId")
    file, chunks = await open_file(call, request.path_params["file_id"], browser_id)
    # A later failure cuts the body short of Content-Length, which every client notices.
    headers = attachment_headers(file.name, file.mime_type, file.size)
    return StreamingResponse(chunks, headers=headers)

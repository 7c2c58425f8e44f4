"""One request and the meaning of its answer, without I/O, for both clients."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx2
from pydantic import ValidationError
from pydantic.alias_generators import to_camel

from browserbridge.errors import BrowserBridgeError
from browserbridge.tools import READ_ONLY_TOOLS, Typed
from browserbridge_shared import limits
from browserbridge_shared.errors import ErrorCode
from browserbridge_shared.own_command import command
from browserbridge_shared.run_ids import RUN_ID_HEADER, new_run_id

Json = dict[str, Any]
Http = httpx2.Client | httpx2.AsyncClient
FileSource = bytes | str | os.PathLike[str]

_NOT_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)
# They start no run in a browser. The server names a task.
_WITHOUT_RUN = (*READ_ONLY_TOOLS, "abort_run", "respond", "run_task")


@dataclass(frozen=True)
class Exchange:
    request: httpx2.Request
    # Whether a page may change, so that a lost answer leaves doubt.
    acts: bool = False

    @contextmanager
    def sending(self) -> Iterator[None]:
        try:
            yield
        except _NOT_SENT as error:
            raise BrowserBridgeError(
                ErrorCode.CONNECTION_FAILED,
                f"No server answers at {self._address} ({_cause(error)}), so nothing was sent. "
                f"Start one with {command('setup')} or {command('up')}, or check the address.",
            ) from error
        except httpx2.RequestError as error:
            is_slow = isinstance(error, httpx2.TimeoutException)
            code = ErrorCode.TIMEOUT if is_slow else ErrorCode.CONNECTION_FAILED
            raise self._lost(code, _cause(error)) from error

    def data_of(self, response: httpx2.Response) -> Json:
        """Raises a failure. A screenshot's image joins its data."""
        result = _result_in(response)
        if response.status_code != 200 or result.get("ok") is not True:
            raise self._failure(response)
        image = {"image": result["image"]} if "image" in result else {}
        return _object(result.get("data")) | image

    def content_of(self, response: httpx2.Response) -> bytes:
        if response.status_code != 200:
            raise self._failure(response)
        return response.content

    @property
    def _address(self) -> str:
        return str(self.request.url.copy_with(query=None))

    def _failure(self, response: httpx2.Response) -> BrowserBridgeError:
        result = _result_in(response)
        details = _object(result.get("error"))
        code, message = details.pop("code", None), details.pop("message", None)
        wait = response.headers.get("retry-after", "")
        retry_after = float(wait) if wait.isdecimal() else None
        if result.get("ok") is False and isinstance(code, str) and isinstance(message, str):
            return BrowserBridgeError(code, message, details, result.get("data"), retry_after)

        # Not our server's own word, so a proxy's, or that of another program.
        status = f"HTTP {response.status_code}"
        if response.is_success or response.is_server_error:
            error = self._lost(ErrorCode.CONNECTION_FAILED, status)
        else:
            codes = {401: ErrorCode.UNAUTHORIZED, 413: ErrorCode.TOO_LARGE}
            codes[429] = ErrorCode.RATE_LIMITED
            error = BrowserBridgeError(
                codes.get(response.status_code, ErrorCode.CONNECTION_FAILED),
                f"{self._address} answered {status}, and nothing ran. Check that this is the "
                "address of a BrowserBridge server, and the proxy in front of it.",
            )
        error.retry_after = retry_after
        return error

    def _lost(self, code_of_a_read: ErrorCode, cause: str) -> BrowserBridgeError:
        lost = f"no result came from {self._address} ({cause})"
        if not self.acts:
            return BrowserBridgeError(code_of_a_read, f"No page changed, and {lost}. Try again.")
        run_id = self.request.headers.get(RUN_ID_HEADER)
        return BrowserBridgeError(
            ErrorCode.OUTCOME_UNKNOWN,
            f"The action was sent and may have run, but {lost}. If it had an idempotency key, "
            "repeat it under that key. Otherwise look at the page first.",
            {"runId": run_id} if run_id else None,
        )


def tool_exchange(http: Http, tool: str, arguments: Mapping[str, Any]) -> Exchange:
    try:
        message = {"jsonrpc": "2.0", "id": 1, "method": tool, "params": _on_the_wire(arguments)}
        text = json.dumps(message, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        problem = f"The arguments are not JSON ({error}). Nothing was sent."
        raise BrowserBridgeError(ErrorCode.INVALID_TOOL_INPUT, problem) from None
    # Half an emoji becomes its JSON escape.
    body = text.encode(errors="backslashreplace")
    # A server that refuses in mid-body may reset the connection, which would leave doubt.
    _check_size(len(body), limits.BODY_BYTES, "A call", "Send a large file with upload_file.")
    headers = {"Content-Type": "application/json"}
    if tool not in _WITHOUT_RUN:
        headers[RUN_ID_HEADER] = new_run_id()
    request = http.build_request("POST", "rpc", content=body, headers=headers)
    return Exchange(request, acts=tool not in READ_ONLY_TOOLS)


def upload_exchange(
    http: Http, source: FileSource, name: str | None, mime_type: str | None
) -> Exchange:
    if not isinstance(source, bytes):
        name = name or Path(source).name
        with open(source, "rb") as file:
            source = file.read(limits.FILE_BYTES + 1)
    if not name:
        raise BrowserBridgeError(ErrorCode.INVALID_TOOL_INPUT, "Give the bytes a name.")
    _check_size(len(source), limits.FILE_BYTES, "A file", "Nothing was sent.")
    headers = {"Content-Type": mime_type} if mime_type else {}
    return Exchange(
        http.build_request("POST", "files", params={"name": name}, content=source, headers=headers)
    )


def download_exchange(http: Http, file_id: str, browser_instance_id: str | None) -> Exchange:
    if not file_id.strip("."):
        raise BrowserBridgeError(ErrorCode.FILE_NOT_FOUND, "This is not the id of a file.")
    params = {"browserInstanceId": browser_instance_id} if browser_instance_id else None
    return Exchange(http.build_request("GET", f"files/{quote(file_id, safe='')}", params=params))


def typed(model: type[Typed], data: Json) -> Typed:
    try:
        return model.model_validate(data)
    except ValidationError:
        message = (
            "The call succeeded, so do not repeat it, but this version of the library cannot "
            "read its result, which is in `data`. Use the server's version."
        )
        raise BrowserBridgeError(ErrorCode.INVALID_MESSAGE, message, data=data) from None


def _on_the_wire(value: Any, field: str = "") -> Any:
    """Names become camelCase, of arguments, steps and files. Any other object is the caller's."""
    if isinstance(value, Mapping) and field in ("", "steps", "files"):
        return {
            to_camel(name) if "_" in name else name: _on_the_wire(entry, name)
            for name, entry in value.items()
            if entry is not None
        }
    if isinstance(value, list | tuple):
        return [_on_the_wire(entry, field) for entry in value]
    return value


def _result_in(response: httpx2.Response) -> Json:
    """A tool's result, a refusal or a JSON-RPC error, as a result. Empty for anything else."""
    try:
        body = _object(response.json())
    except (ValueError, RecursionError):
        return {}
    if "jsonrpc" not in body:
        return body
    if "result" in body:
        return _object(body["result"])
    error = _object(body.get("error"))
    return {"ok": False, "error": {**_object(error.get("data")), "message": error.get("message")}}


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _check_size(size: int, limit: int, what: str, advice: str) -> None:
    if size > limit:
        message = f"{what} may have at most {limit // limits.MIB} MiB. {advice}"
        raise BrowserBridgeError(ErrorCode.TOO_LARGE, message)


def _cause(error: Exception) -> str:
    return str(error).rstrip(".") or type(error).__name__

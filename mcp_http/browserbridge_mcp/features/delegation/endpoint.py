"""The operator's OpenAI-compatible endpoint. Neither its address nor its key leaves this file."""

import asyncio
import re
import ssl
import time
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import Any

import httpx2

from browserbridge_mcp.core.results import Json
from browserbridge_mcp.core.text_size import clip
from browserbridge_shared import limits
from browserbridge_shared.addresses import is_local_host
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json, parse_json
from browserbridge_shared.settings import Settings

# After each, a request that failed is sent again, unless `Retry-After` names another wait.
RETRY_SECONDS: tuple[float, ...] = (1, 2, 4, 8)
MAX_RETRY_AFTER_SECONDS = 120
REPLY_BYTES = limits.MIB

_ROUTE = "/chat/completions"
# A model on a laptop can take minutes.
_TIMEOUT = httpx2.Timeout(300, connect=10)
_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504, 529)
_TOO_LONG = re.compile(r"context[ _](length|size|window)|prompt is too long", re.IGNORECASE)
# The endpoint could not read its own model's call. The next try may be readable.
_BROKEN_CALL = re.compile(r"tool_use_failed|(?:parse|parsing) tool call", re.IGNORECASE)
_PARAM = re.compile(r'"param"\s*:\s*"(\w+)"')
# The fields that endpoints differ on, each with the word by which a message objects to it.
_ADAPTABLE_FIELDS = {
    "tool_choice": "tool_choice",
    "response_format": "response_format",
    "max_tokens": "max_completion_tokens",
    "reasoning_effort": "reasoning_effort",
}
# Anything shorter is a placeholder, such as `ollama`, and may be an ordinary word.
_SHORTEST_SECRET = 12

_tls = cache(httpx2.create_ssl_context)


class ContextExceeded(BridgeError):
    def __init__(self) -> None:
        super().__init__(
            ErrorCode.MODEL_UNAVAILABLE,
            "The model's context is too small. Raise it at the endpoint, or lower "
            "BROWSERBRIDGE_MODEL_CONTEXT_TOKENS to match it.",
        )


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        self._url = httpx2.URL(str(settings.model_url).removesuffix(_ROUTE) + _ROUTE)
        self._model = settings.model
        self._key = settings.model_key
        self._reasoning_effort = settings.model_reasoning_effort
        self._refused_fields: set[str] = set()

    async def complete(self, request: Json, *, retries: bool = True) -> Any:
        """The JSON of a reply."""
        pauses = list(RETRY_SECONDS) if retries else []
        while True:
            body, asked_wait = self._body_of(request), None
            try:
                response, text = await self._post(body)
            except httpx2.HTTPError as error:
                cause = f"did not answer ({type(error).__name__})"
            else:
                status = response.status_code
                if response.is_success:
                    completion = _parse(text)
                    if not (status := _failure_within(completion)):
                        return completion
                if 400 <= status < 500 and self._adapt_to_refusal(body, text):
                    continue
                if status != 429 and _TOO_LONG.search(text):
                    raise ContextExceeded
                cause = self._cause_of(status, text)
                if status not in _TRANSIENT_STATUSES and not _BROKEN_CALL.search(text):
                    raise _unavailable(cause)
                asked_wait = retry_after_seconds(response.headers.get("retry-after", ""))
            if asked_wait and asked_wait > MAX_RETRY_AFTER_SECONDS:
                raise _unavailable(f"{cause} and asks for a wait of {asked_wait:.0f} s")
            if not pauses:
                raise _unavailable(cause)
            pause = pauses.pop(0)
            await asyncio.sleep(pause if asked_wait is None else asked_wait)

    def _body_of(self, request: Json) -> Json:
        body = {name: request[name] for name in request if name not in self._refused_fields}
        if "max_tokens" in self._refused_fields:
            body["max_completion_tokens"] = request["max_tokens"]
        if self._reasoning_effort:
            body["reasoning_effort"] = self._reasoning_effort
        return {"model": self._model, **body}

    def _adapt_to_refusal(self, body: Json, complaint: str) -> bool:
        """Changes the fields that the endpoint objects to. False if that changes nothing."""
        named = _fields_named_in(complaint)
        self._refused_fields |= (named & body.keys()) - {"reasoning_effort"}
        if "reasoning_effort" in named and self._reasoning_effort is None:
            # Some models reason by default, and take tools on this route only if they do not.
            self._reasoning_effort = "none"
            return True
        return bool(self._refused_fields & body.keys())

    async def _post(self, body: Json) -> tuple[httpx2.Response, str]:
        is_tls = self._url.scheme == "https"
        # Not compressed, so that the limit on its size holds before it is unpacked.
        headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        http = httpx2.AsyncClient(
            verify=_tls() if is_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            # Without TLS, a proxy that the environment names would read the key and the pages.
            trust_env=is_tls and not is_local_host(self._url.host),
            follow_redirects=False,
            timeout=_TIMEOUT,
            headers=headers,
        )
        content = bytearray()
        async with http, http.stream("POST", self._url, content=dump_json(body)) as response:
            async for chunk in response.aiter_raw():
                content += chunk
                if len(content) > REPLY_BYTES:
                    message = "The model's reply is over 1 MiB."
                    raise BridgeError(ErrorCode.INVALID_MODEL_REPLY, message)
        text = content.decode(errors="replace")
        if self._key and len(self._key) >= _SHORTEST_SECRET:
            text = text.replace(self._key, "[key]")
        return response, text

    def _cause_of(self, status: int, text: str) -> str:
        if status in (401, 403):
            # Its words may quote a part of the key.
            return f"refused BROWSERBRIDGE_MODEL_KEY (HTTP {status})"
        if 300 <= status < 400:
            return f"redirects (HTTP {status}), which is not followed"
        text = text.replace(self._key, "[key]") if self._key else text
        said = re.search(r'"(?:message|error|detail)"\s*:\s*"((?:[^"\\]|\\.){1,400})', text)
        return f"answered HTTP {status}" + (f" ({clip(said[1], 200)})" if said else "")


def retry_after_seconds(header: str) -> float | None:
    if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", header.strip()):
        return float(header)
    try:
        date = parsedate_tz(header)
        return max(mktime_tz(date) - time.time(), 0) if date else None
    except (ValueError, OverflowError):
        return None


def _fields_named_in(complaint: str) -> set[str]:
    """By the error's `param`. Gateways and local servers name the field only in their message."""
    param = _PARAM.search(complaint)
    if param and param[1] in _ADAPTABLE_FIELDS:
        # A `max_tokens` that does not fit the context would fit no better under its other name.
        return set() if _TOO_LONG.search(complaint) else {param[1]}
    return {field for field, words in _ADAPTABLE_FIELDS.items() if words in complaint}


def _parse(text: str) -> Any:
    try:
        return parse_json(text)
    except BridgeError:
        raise _unavailable("did not answer with JSON") from None


def _failure_within(completion: Any) -> int:
    """Some endpoints answer 200 with an error. Gives its status, or 0 if there is none."""
    if not isinstance(completion, dict) or completion.get("choices") or "error" not in completion:
        return 0
    code = completion["error"].get("code") if isinstance(completion["error"], dict) else None
    return code if isinstance(code, int) and 400 <= code < 600 else 200


def _unavailable(cause: str) -> BridgeError:
    return BridgeError(
        ErrorCode.MODEL_UNAVAILABLE,
        f"The model's endpoint {cause}. Try later, or have the operator check it, "
        "BROWSERBRIDGE_MODEL, and BROWSERBRIDGE_MODEL_URL, which mostly ends in /v1.",
    )

"""File names and media types. They come from agents and pages, and end up in headers."""

import mimetypes
import re
from urllib.parse import quote

_BINARY = "application/octet-stream"
# What curl and HTTP libraries send when the caller names no type.
_GENERIC_TYPES = (_BINARY, "application/x-www-form-urlencoded")
_MEDIA_TYPE = re.compile(r"[a-z0-9][a-z0-9.+_-]{0,63}/[a-z0-9][a-z0-9.+_-]{0,126}")
_NOT_IN_A_NAME = re.compile(r"[/\\\x00-\x1f\x7f]")


def check_file_name(name: str) -> str:
    if not 1 <= len(name) <= 255 or _NOT_IN_A_NAME.search(name):
        raise ValueError("must be a file name of 1 to 255 characters, such as receipt.pdf; no path")
    return name


def media_type(claimed: str | None, name: str) -> str:
    essence = (claimed or "").partition(";")[0].strip().lower()
    if _MEDIA_TYPE.fullmatch(essence) and essence not in _GENERIC_TYPES:
        return essence
    return mimetypes.guess_type(f"/{name}")[0] or _BINARY


def attachment_headers(name: str, mime_type: str, size: int) -> dict[str, str]:
    """Whatever the bytes are, a browser saves them and never runs them."""
    name = _NOT_IN_A_NAME.sub("_", name[:255]) or "file"
    plain = re.sub(r"[^A-Za-z0-9._ -]", "_", name)
    encoded = quote(name, safe="")
    return {
        "Content-Type": media_type(mime_type, name),
        "Content-Length": str(size),
        "Content-Disposition": f"attachment; filename=\"{plain}\"; filename*=UTF-8''{encoded}",
        "X-Content-Type-Options": "nosniff",
        "Content-Security-Policy": "sandbox",
        "Cache-Control": "no-store",
    }

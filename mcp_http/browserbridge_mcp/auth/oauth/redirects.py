"""Which addresses may receive an authorization code."""

import re
from urllib.parse import urlencode

from browserbridge_mcp.auth.oauth.errors import OAuthError

_MAX_URI_CHARS = 1000
# Narrower than a URL, so that no browser can read another host in it than we show.
_URI = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+.-]{0,39}):"
    r"(//(?P<host>[A-Za-z0-9_.-]{1,90}|\[::1\])(:(?P<port>[0-9]{1,5}))?)?"
    r"(?P<rest>(/(?!/)|\?)[\w.~!$&'()*+,;=:@%/?|\[\]-]*)?",
    re.ASCII,
)
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")
# Any other scheme is an application's own (RFC 8252). These run code, open local things, or hand
# the address on to a host of the client's choosing.
_DANGEROUS_SCHEME = re.compile(
    r".*script|data|blob|about|file(system)?|content|intent|android-app|jar|view-source|res(ource)?"
    r"|s?ftps?|wss?|smb|afp|nfs|ssh|telnet|ldaps?|vnc|rdp|mailto|tel|sms|shell|search(-ms)?"
    r"|(ms|moz|itms|web|x-safari|safari)[+-].*|(google)?chrome.*|(microsoft-)?edge.*|devtools"
)


def check_redirect(uri: str) -> None:
    match = _parse(uri)
    if match is None or not _is_safe(match):
        raise OAuthError(
            "invalid_redirect_uri",
            "A redirect URI must be https, http on localhost, 127.0.0.1 or [::1], or an "
            "application's own scheme, with no user name and no fragment.",
        )


def is_registered(uri: str, registered: list[str]) -> bool:
    """The match is exact, except that a loopback URI may have any port (RFC 8252)."""
    if uri in registered:
        return True
    wanted = _loopback_without_port(uri)
    return wanted is not None and wanted in map(_loopback_without_port, registered)


def shown_host(uri: str) -> str:
    """The host to show. A custom scheme is kept, or `any://claude.ai` would look like a site."""
    match = _parse(uri)
    assert match, "only a checked URI is shown"
    scheme, host, port = match["scheme"], (match["host"] or "").lower(), match["port"]
    if scheme not in ("http", "https"):
        return f"{scheme}://{host}"
    return f"{host}:{port}" if port and scheme == "https" else host


def is_application(uri: str) -> bool:
    """Whether it leads to a program on the person's machine rather than to a site."""
    return not uri.startswith("https:")


def answer_url(uri: str, issuer: str, state: str | None, answer: dict[str, str]) -> str:
    query = {**answer, **({} if state is None else {"state": state}), "iss": issuer}
    return f"{uri}{'&' if '?' in uri else '?'}{urlencode(query)}"


def _parse(uri: str) -> re.Match[str] | None:
    match = _URI.fullmatch(uri) if len(uri) <= _MAX_URI_CHARS else None
    return match if match and 0 < int(match["port"] or 1) < 2**16 else None


def _is_safe(match: re.Match[str]) -> bool:
    if match["scheme"] == "https":
        return match["host"] is not None
    if match["scheme"] == "http":
        return match["host"] in _LOOPBACK_HOSTS
    return not _DANGEROUS_SCHEME.fullmatch(match["scheme"])


def _loopback_without_port(uri: str) -> tuple[str, str] | None:
    match = _parse(uri)
    if match is None or match["scheme"] != "http" or match["host"] not in _LOOPBACK_HOSTS:
        return None
    return match["host"], match["rest"] or "/"

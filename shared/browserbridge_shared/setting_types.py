"""The kinds of value that a setting can have. Each complaint follows the variable's name."""

import os
import re
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from browserbridge_shared.addresses import is_local_host
from browserbridge_shared.own_command import command

MIN_TOKEN_CHARS = 16
MAX_TOKEN_CHARS = 1024

_PLACEHOLDER = re.compile(
    r"change.?(me|this)|replace.?(me|this|with)|placeholder|token.?here"
    r"|^your[-_].*(token|secret)|^<.*>$|^\$\{.*\}$|^(.)\4*$",
    re.IGNORECASE,
)
_HOST_NAME = r"[a-z0-9_]([a-z0-9_.-]*[a-z0-9_])?"
_AUTHORITY = rf"({_HOST_NAME}|\[[0-9a-f:.]+\])(:[0-9]{{1,5}})?"
_TAKEN_PATHS = {
    "health",
    "ready",
    "metrics",
    "files",
    "rpc",
    "oauth",
    ".well-known",
    "browserbridge-consent",
}


def check_token(token: str) -> str:
    remedy = f"make one with {command('token')}"
    if _PLACEHOLDER.search(token):
        raise ValueError(f"is a placeholder: {remedy}")
    if not MIN_TOKEN_CHARS <= len(token) <= MAX_TOKEN_CHARS:
        raise ValueError(f"must have {MIN_TOKEN_CHARS} to {MAX_TOKEN_CHARS} characters: {remedy}")
    if not re.fullmatch(r"[!-~]+", token) or re.search(r"^['\"]|['\"]$", token):
        raise ValueError(f"has a space, a stray quote or a character outside ASCII: {remedy}")
    return token


def _check_listen_host(host: str) -> str:
    host = host.lower().removeprefix("[").removesuffix("]")
    if not re.fullmatch(_HOST_NAME, host):
        try:
            ip_address(host)
        except ValueError:
            raise ValueError("must be an address or a host name, with no scheme or port") from None
    return host


def _check_allowed_host(host: str) -> str:
    if not re.fullmatch(_AUTHORITY, host.lower()):
        raise ValueError("must list hosts such as bridge.example or [::1], with no scheme or *")
    return host.lower()


def _check_origin(origin: str) -> str:
    origin = origin.lower().removesuffix("/")
    if not re.fullmatch(rf"[a-z][a-z0-9+.-]*://{_AUTHORITY}", origin):
        raise ValueError("must list origins such as https://app.example, with no path or *")
    return origin


def check_websocket_url(url: str) -> str:
    if not re.fullmatch(rf"wss?://{_AUTHORITY}(/[^\s?#]*)?", url, re.IGNORECASE):
        raise ValueError("must look like wss://host[:port][/path] or ws://..., with no credentials")
    if urlsplit(url).port == 0 or len(url) > 500:
        raise ValueError("must not name port 0, or have over 500 characters")
    return url


def _check_mcp_path(path: str) -> str:
    if not re.fullmatch(r"/[\w./~-]*", path, re.ASCII):
        raise ValueError("must be a path such as /mcp")
    if (first := path.split("/")[1]) in _TAKEN_PATHS:
        raise ValueError(f"must not start with /{first}, which is taken")
    return path


def _check_public_url(url: str) -> str:
    """Returns the origin, as a browser spells it. People often give the whole MCP address."""
    match = re.fullmatch(rf"(https?://{_AUTHORITY})(/|/mcp/?)?", url.lower())
    if not match or urlsplit(url).port == 0:
        raise ValueError("must look like https://bridge.example, with no path")
    host = urlsplit(url).hostname or ""
    if match[1].startswith("http:") and not is_local_host(host):
        raise ValueError("must start with https://, since tokens travel to it")
    return match[1].removesuffix(":443" if match[1].startswith("https:") else ":80")


def _check_database_url(url: str) -> str:
    if not re.match(r"(postgres|postgresql|postgresql\+psycopg)://|sqlite:///.", url):
        raise ValueError("must look like postgresql://user:password@host/database")
    return url


def _check_nats_url(url: str) -> str:
    if not re.fullmatch(rf"(nats|tls)://([^\s/]+@)?{_AUTHORITY}/?", url, re.IGNORECASE):
        raise ValueError("must list addresses such as nats://host:4222 or tls://user:password@host")
    if urlsplit(url).port == 0:
        raise ValueError("must not name port 0")
    return url


def _check_http_url(url: str) -> str:
    if not re.fullmatch(rf"https?://{_AUTHORITY}(/[^\s?#]*)?", url, re.IGNORECASE):
        raise ValueError("must look like http://127.0.0.1:11434/v1, with no credentials")
    if urlsplit(url).port == 0:
        raise ValueError("must not name port 0")
    return url.rstrip("/")


def _check_header_value(value: str) -> str:
    if not re.fullmatch(r"[!-~]+", value):
        raise ValueError("has a space or a character outside ASCII")
    return value


def _check_docker_url(url: str) -> str:
    if not re.fullmatch(rf"unix:///.+|https?://{_AUTHORITY}", url, re.IGNORECASE):
        raise ValueError("must look like unix:///path/to/docker.sock or http://host:port")
    return url


def _check_container(name: str) -> str:
    if not re.fullmatch(r"[a-zA-Z0-9][a-zA-Z0-9_.-]*", name):
        raise ValueError("must list the names or ids of containers")
    return name


def _check_network(network: str) -> str:
    try:
        return str(ip_network(network, strict=False))
    except ValueError:
        raise ValueError("must list addresses or networks, such as 172.18.0.0/16") from None


def _absolute(path: Path) -> Path:
    return Path(os.path.expanduser(path)).absolute()


def _split_commas(value: object) -> object:
    if isinstance(value, str):
        return [entry.strip() for entry in value.split(",") if entry.strip()]
    return value


Token = Annotated[str, AfterValidator(check_token)]
ListenHost = Annotated[str, AfterValidator(_check_listen_host)]
AllowedHost = Annotated[str, AfterValidator(_check_allowed_host)]
Origin = Annotated[str, AfterValidator(_check_origin)]
DatabaseUrl = Annotated[str, AfterValidator(_check_database_url)]
NatsUrl = Annotated[str, AfterValidator(_check_nats_url)]
Network = Annotated[str, AfterValidator(_check_network)]
Container = Annotated[str, AfterValidator(_check_container)]
WebsocketUrl = Annotated[str, AfterValidator(check_websocket_url)]
McpPath = Annotated[str, AfterValidator(_check_mcp_path)]
PublicUrl = Annotated[str, AfterValidator(_check_public_url)]
DockerUrl = Annotated[str, AfterValidator(_check_docker_url)]
HttpUrl = Annotated[str, AfterValidator(_check_http_url)]
HeaderValue = Annotated[str, AfterValidator(_check_header_value)]
AbsolutePath = Annotated[Path, AfterValidator(_absolute)]
Port = Annotated[int, Field(ge=1, le=65535)]
CommaSeparated = BeforeValidator(_split_commas)

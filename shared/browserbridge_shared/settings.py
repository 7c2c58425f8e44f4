"""Settings: from the environment, then from `.env` in the working directory."""

import os
import re
from collections.abc import Mapping
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from browserbridge_shared import limits
from browserbridge_shared.addresses import is_local_host
from browserbridge_shared.env_file import EnvFileError, read_env_file

ToolProfile = Literal["lean", "default", "full"]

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


class SettingsError(Exception):
    """One line that names the variable. It never quotes a token."""


def check_token(token: str) -> str:
    remedy = "make one with `browserbridge token`"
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


def local_authority(listen_host: str, port: int) -> str:
    """The `host:port` at which this machine reaches a server that listens there."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(listen_host, listen_host)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _default_websocket_url(others: dict[str, Any]) -> str:
    return f"ws://{local_authority(others['websocket_host'], others['websocket_port'])}"


def _default_tailscale_only(others: dict[str, Any]) -> bool:
    return others["mcp_http_allow_tailscale_hosts"] and not others["mcp_http_allow_local_hosts"]


def variable_name(field: str) -> str:
    unprefixed = field.startswith("mcp_http_") or field.endswith(("_host", "_port"))
    return field.upper() if unprefixed else f"BROWSERBRIDGE_{field.upper()}"


Token = Annotated[str, AfterValidator(check_token)]
ListenHost = Annotated[str, AfterValidator(_check_listen_host)]
AllowedHost = Annotated[str, AfterValidator(_check_allowed_host)]
Origin = Annotated[str, AfterValidator(_check_origin)]
DatabaseUrl = Annotated[str, AfterValidator(_check_database_url)]
NatsUrl = Annotated[str, AfterValidator(_check_nats_url)]
Network = Annotated[str, AfterValidator(_check_network)]
Container = Annotated[str, AfterValidator(_check_container)]
AbsolutePath = Annotated[Path, AfterValidator(_absolute)]
Port = Annotated[int, Field(ge=1, le=65535)]
CommaSeparated = BeforeValidator(_split_commas)


class Settings(BaseModel):
    """A token that is not set is None here; `credentials` supplies the stored one."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    websocket_host: ListenHost = "127.0.0.1"
    websocket_port: Port = 8787
    websocket_url: Annotated[str, AfterValidator(check_websocket_url)] = Field(
        default_factory=_default_websocket_url
    )
    pairing_token: Token | None = Field(default=None, repr=False)
    extra_pairing_tokens: Annotated[list[Token], CommaSeparated] = Field(default=[], repr=False)
    agent_token: str | None = Field(default=None, repr=False)
    browser_instance_id: str | None = Field(default=None, min_length=1, max_length=200)
    request_timeout_ms: int = Field(default=5000, ge=1, le=limits.WAIT_MS)

    mcp_http_host: ListenHost = "127.0.0.1"
    mcp_http_port: Port = 8788
    mcp_http_path: Annotated[str, AfterValidator(_check_mcp_path)] = "/mcp"
    mcp_http_auth_token: Token | None = Field(default=None, repr=False)
    mcp_http_allowed_hosts: Annotated[list[AllowedHost], CommaSeparated] = [
        "127.0.0.1",
        "localhost",
    ]
    mcp_http_allowed_origins: Annotated[list[Origin], CommaSeparated] = []
    mcp_http_allow_tailscale_hosts: bool = False
    mcp_http_allow_local_hosts: bool = False
    tailscale_only: bool = Field(default_factory=_default_tailscale_only)
    trusted_proxies: Annotated[list[Network], CommaSeparated] = []
    public_url: Annotated[str, AfterValidator(_check_public_url)] | None = None

    database_url: DatabaseUrl | None = Field(default=None, repr=False)
    relay_database_url: DatabaseUrl | None = Field(default=None, repr=False)
    nats_url: Annotated[list[NatsUrl], CommaSeparated] = Field(default=[], repr=False)

    calls_per_minute: int = Field(default=6000, ge=0)
    metrics_token: Token | None = Field(default=None, repr=False)
    log_format: Literal["text", "json"] | None = None

    tool_profile: ToolProfile = "default"
    home: AbsolutePath = Field(
        default_factory=lambda: platformdirs.user_data_path("browserbridge", appauthor=False)
    )
    test_page_port: Port = 8080

    flows_dir: AbsolutePath = Field(default_factory=lambda others: others["home"] / "flows")
    allow_evaluate: bool = False
    backend_log_files: Annotated[list[AbsolutePath], CommaSeparated] = []
    backend_containers: Annotated[list[Container], CommaSeparated] = []
    backend_origins: Annotated[list[Origin], CommaSeparated] = []
    docker_url: Annotated[str, AfterValidator(_check_docker_url)] | None = None

    model_url: Annotated[str, AfterValidator(_check_http_url)] | None = None
    model: str | None = Field(default=None, max_length=200)
    model_key: Annotated[str, AfterValidator(_check_header_value)] | None = Field(
        default=None, repr=False
    )
    model_context_tokens: int = Field(default=16_000, ge=4000)
    task_tokens: int = Field(default=300_000, ge=1)
    task_seconds: int = Field(default=900, ge=1)

    @property
    def mcp_url(self) -> str:
        """The MCP endpoint, as this machine reaches it."""
        authority = local_authority(self.mcp_http_host, self.mcp_http_port)
        return f"http://{authority}{self.mcp_http_path}"

    @model_validator(mode="after")
    def _tokens_differ(self) -> Self:
        if self.mcp_http_auth_token in {self.pairing_token, *self.extra_pairing_tokens} - {None}:
            raise ValueError("MCP_HTTP_AUTH_TOKEN must differ from every pairing token")
        others = {self.mcp_http_auth_token, self.pairing_token, *self.extra_pairing_tokens}
        if self.metrics_token and self.metrics_token in others:
            raise ValueError("BROWSERBRIDGE_METRICS_TOKEN must differ from every other token")
        return self

    @model_validator(mode="after")
    def _stores_differ(self) -> Self:
        if self.database_url and self.database_url == self.relay_database_url:
            raise ValueError(
                "BROWSERBRIDGE_RELAY_DATABASE_URL must differ from BROWSERBRIDGE_DATABASE_URL, "
                "whose keys the relay must not see"
            )
        return self

    @model_validator(mode="after")
    def _pairs_are_whole(self) -> Self:
        if self.backend_containers and not self.docker_url:
            raise ValueError("BROWSERBRIDGE_BACKEND_CONTAINERS needs BROWSERBRIDGE_DOCKER_URL")
        if bool(self.model_url) != bool(self.model):
            raise ValueError("BROWSERBRIDGE_MODEL_URL and BROWSERBRIDGE_MODEL must be set together")
        return self


_FIELDS_BY_VARIABLE = {
    # The alias comes first, so that the full name overrides it.
    "BROWSERBRIDGE_TOKEN": "pairing_token",
    **{variable_name(field): field for field in Settings.model_fields},
}


def load_settings() -> Settings:
    """An empty variable counts as not set, because that is how compose passes one on."""
    try:
        from_file = read_env_file(Path(".env"))
    except EnvFileError as error:
        raise SettingsError(str(error)) from None

    values: dict[str, str] = {}
    set_by: dict[str, str] = {}
    sources: list[Mapping[str, str]] = [from_file, os.environ]
    for source in sources:
        for variable, field in _FIELDS_BY_VARIABLE.items():
            if value := source.get(variable, "").strip():
                _refuse_control_characters(variable, value)
                values[field], set_by[field] = value, variable
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise SettingsError(_first_problem(error, set_by)) from None


def _refuse_control_characters(variable: str, value: str) -> None:
    if re.search(r"[\x00-\x1f]", value):
        raise SettingsError(
            f"{variable} has a control character. Double quotes turn \\n and \\t into one: "
            "put a Windows path in single quotes."
        )


def _first_problem(error: ValidationError, set_by: dict[str, str]) -> str:
    problem = error.errors()[0]
    reason = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if not problem["loc"]:
        return f"{reason}."
    return f"{set_by[str(problem['loc'][0])]} {reason[0].lower()}{reason[1:]}."

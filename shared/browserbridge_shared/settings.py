"""Settings: from the environment, then from `.env` in the working directory, then in the home."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from browserbridge_shared import limits
from browserbridge_shared.env_file import EnvFileError, read_env_file
from browserbridge_shared.setting_types import (
    AbsolutePath,
    AllowedHost,
    CommaSeparated,
    Container,
    DatabaseUrl,
    DockerUrl,
    HeaderValue,
    HttpUrl,
    ListenHost,
    McpPath,
    NatsUrl,
    Network,
    Origin,
    Port,
    PublicUrl,
    Token,
    WebsocketUrl,
)

ToolProfile = Literal["lean", "default", "full"]


class SettingsError(Exception):
    """One line that names the variable. It never quotes a token."""


def local_authority(listen_host: str, port: int) -> str:
    """The `host:port` at which this machine reaches a server that listens there."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(listen_host, listen_host)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def default_home() -> Path:
    return platformdirs.user_data_path("browserbridge", appauthor=False)


def _default_websocket_url(others: dict[str, Any]) -> str:
    return f"ws://{local_authority(others['websocket_host'], others['websocket_port'])}"


def _default_tailscale_only(others: dict[str, Any]) -> bool:
    return others["mcp_http_allow_tailscale_hosts"] and not others["mcp_http_allow_local_hosts"]


def variable_name(field: str) -> str:
    unprefixed = field.startswith("mcp_http_") or field.endswith(("_host", "_port"))
    return field.upper() if unprefixed else f"BROWSERBRIDGE_{field.upper()}"


def variable_for(field: str, variables: Mapping[str, str]) -> str | None:
    """The name under which `variables` sets the field, if it does."""
    names = [variable_name(field), *(["BROWSERBRIDGE_TOKEN"] if field == "pairing_token" else [])]
    # A blank variable counts as not set, because that is how compose passes one on.
    return next((name for name in names if variables.get(name, "").strip()), None)


class Settings(BaseModel):
    """A token that is not set is None here; `credentials` supplies the stored one."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", hide_input_in_errors=True, defer_build=True
    )

    websocket_host: ListenHost = "127.0.0.1"
    websocket_port: Port = 8787
    websocket_url: WebsocketUrl = Field(default_factory=_default_websocket_url)
    pairing_token: Token | None = Field(default=None, repr=False)
    extra_pairing_tokens: Annotated[list[Token], CommaSeparated] = Field(default=[], repr=False)
    agent_token: str | None = Field(default=None, repr=False)
    browser_instance_id: str | None = Field(default=None, min_length=1, max_length=200)
    request_timeout_ms: int = Field(default=5000, ge=1, le=limits.WAIT_MS)

    mcp_http_host: ListenHost = "127.0.0.1"
    mcp_http_port: Port = 8788
    mcp_http_path: McpPath = "/mcp"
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
    public_url: PublicUrl | None = None

    database_url: DatabaseUrl | None = Field(default=None, repr=False)
    relay_database_url: DatabaseUrl | None = Field(default=None, repr=False)
    nats_url: Annotated[list[NatsUrl], CommaSeparated] = Field(default=[], repr=False)

    calls_per_minute: int = Field(default=6000, ge=0)
    metrics_token: Token | None = Field(default=None, repr=False)
    log_format: Literal["text", "json"] | None = None

    tool_profile: ToolProfile = "default"
    home: AbsolutePath = Field(default_factory=default_home)
    test_page_port: Port = 8080

    workspace: AbsolutePath | None = None
    flows_dir: AbsolutePath = Field(default_factory=lambda others: others["home"] / "flows")
    allow_evaluate: bool = False
    backend_log_files: Annotated[list[AbsolutePath], CommaSeparated] = []
    backend_containers: Annotated[list[Container], CommaSeparated] = []
    backend_origins: Annotated[list[Origin], CommaSeparated] = []
    docker_url: DockerUrl | None = None

    model_url: HttpUrl | None = None
    model: str | None = Field(default=None, max_length=200)
    model_key: HeaderValue | None = Field(default=None, repr=False)
    model_context_tokens: int = Field(default=16_000, ge=4000)
    model_reasoning_effort: str | None = Field(default=None, pattern=r"^[a-z]{1,20}$")
    task_tokens: int = Field(default=300_000, ge=1)
    task_seconds: int = Field(default=900, ge=1)

    _without_env_file: "Settings | None" = PrivateAttr(default=None)

    @property
    def without_env_file(self) -> "Settings":
        """What the settings would be without the `.env` of the working directory."""
        return self._without_env_file or self

    def trusting_env_file(self) -> Self:
        """A copy in which the file's values count as the environment's."""
        copy = self.model_copy()
        copy._without_env_file = None
        return copy

    @property
    def own_relay_url(self) -> str:
        """A relay that listens with these settings, as this machine reaches it."""
        return f"ws://{local_authority(self.websocket_host, self.websocket_port)}"

    @property
    def mcp_origin(self) -> str:
        return f"http://{local_authority(self.mcp_http_host, self.mcp_http_port)}"

    @property
    def mcp_url(self) -> str:
        """The MCP endpoint, as this machine reaches it."""
        return self.mcp_origin + self.mcp_http_path

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        pairing_tokens = {self.pairing_token, *self.extra_pairing_tokens}
        if self.mcp_http_auth_token and self.mcp_http_auth_token in pairing_tokens:
            raise ValueError("MCP_HTTP_AUTH_TOKEN must differ from every pairing token")
        if self.metrics_token and self.metrics_token in {self.mcp_http_auth_token, *pairing_tokens}:
            raise ValueError("BROWSERBRIDGE_METRICS_TOKEN must differ from every other token")
        if self.database_url and self.database_url == self.relay_database_url:
            raise ValueError(
                "BROWSERBRIDGE_RELAY_DATABASE_URL must differ from BROWSERBRIDGE_DATABASE_URL, "
                "whose keys the relay must not see"
            )
        if self.backend_containers and not self.docker_url:
            raise ValueError("BROWSERBRIDGE_BACKEND_CONTAINERS needs BROWSERBRIDGE_DOCKER_URL")
        if bool(self.model_url) != bool(self.model):
            raise ValueError("BROWSERBRIDGE_MODEL_URL and BROWSERBRIDGE_MODEL must be set together")
        return self


class _Variables(EnvSettingsSource):
    """The environment, or the variables of `.env`. The library's own reader expands `${NAME}`."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        super().__init__(_SettingsLoader)
        self._variables = variables

    def get_field_value(self, field: object, field_name: str) -> tuple[str | None, str, bool]:
        variable = variable_for(field_name, self._variables)
        return variable and self._variables[variable].strip(), field_name, False


def _sources() -> tuple[Mapping[str, str], Mapping[str, str], Mapping[str, str]]:
    """In their order of priority: the environment, this folder's file, and the home's."""
    here = read_env_file(Path(".env"))
    path = _homes_file(here)
    try:
        stored = read_env_file(path)
    except EnvFileError as error:
        raise EnvFileError(f"In {path.parent}, {error}") from None
    # The home is chosen by now.
    stored.pop("BROWSERBRIDGE_HOME", None)
    return os.environ, here, stored


def _homes_file(here: Mapping[str, str]) -> Path:
    homes = (source.get("BROWSERBRIDGE_HOME", "").strip() for source in (os.environ, here))
    return Path(os.path.expanduser(next(filter(None, homes), default_home())), ".env")


def _is_users_own(field: str, here: Mapping[str, str]) -> bool:
    """Whether this folder's file had no say in it, not even by choosing the home."""
    if variable_for(field, os.environ):
        return True
    chose_home = variable_for("home", here) and not variable_for("home", os.environ)
    return not (chose_home or variable_for(field, here))


class _SettingsLoader(Settings, BaseSettings):
    """Apart from `Settings`, so that settings made in code take nothing from the environment."""

    model_config = SettingsConfigDict(enable_decoding=False, validate_default=False)

    @classmethod
    def settings_customise_sources(cls, *_: Any, **__: Any) -> tuple[_Variables, ...]:
        return tuple(map(_Variables, _sources()))

    @field_validator("*", mode="before")
    @classmethod
    def _has_no_control_character(cls, value: str) -> str:
        if re.search(r"[\x00-\x1f]", value):
            raise ValueError(
                "has a control character. Double quotes turn \\n and \\t into one: "
                "put a Windows path in single quotes"
            )
        return value


def load_settings() -> Settings:
    try:
        loaded = dict(_SettingsLoader())
    except EnvFileError as error:
        raise SettingsError(str(error)) from None
    except ValidationError as error:
        raise SettingsError(_first_problem(error)) from None

    settings = Settings.model_construct(**loaded)
    _, here, stored = _sources()
    own = {
        field: value
        for field, value in loaded.items()
        if variable_for(field, {**stored, **os.environ}) and _is_users_own(field, here)
    }
    # Not validated: of two settings that go together, one may be in the file.
    without_env_file = Settings.model_construct(**own)
    if without_env_file != settings:
        settings._without_env_file = without_env_file
    return settings


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    reason = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if not problem["loc"]:
        return f"{reason}."
    field = str(problem["loc"][0])
    environment, here, stored = _sources()
    variable = variable_for(field, environment) or variable_for(field, here)
    if variable is None and (name := variable_for(field, stored)):
        variable = f"{name} in {_homes_file(here)}"
    return f"{variable or field} {reason[0].lower()}{reason[1:]}."

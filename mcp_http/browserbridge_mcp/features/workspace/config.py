"""The fields of `config.yaml`. None of them is an address, a token or a grant."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from browserbridge_mcp.features.workspace.paths import project_path
from browserbridge_mcp.features.yaml_files.fields import fields_of, one_or_more, phrase
from browserbridge_mcp.features.yaml_files.reader import LineError, Node, read_document

_MAX_LOGS = 10
_MAX_ENTRIES = 200
# A browser reads `//host` and `/\host` as another site, and drops tabs and line ends first.
_PATH_ON_ORIGIN = re.compile(r"/(?!/)[^\s\\\x00-\x1f]*")

# Raises `LineError` if the path, on this line, leads out of the project.
PathCheck = Callable[[str, int], None]


@dataclass(frozen=True)
class AuditConfig:
    # A file of the project or, if it starts with /, a path on the app's own origin.
    openapi: str | None = None
    # Globs of source files.
    ignore: tuple[str, ...] = ()
    # The names of controls that an audit must not press.
    skip: tuple[str, ...] = ()


@dataclass(frozen=True)
class Config:
    # The backend's log files, from the project's folder.
    logs: tuple[str, ...] = ()
    audit: AuditConfig = AuditConfig()


def parse_config(raw: bytes, check_path: PathCheck) -> Config:
    def file(name: str, node: Node) -> str:
        path = project_path(name, node)
        check_path(path, node.line)
        return path

    top = _section("The config", read_document(raw), ("logs", "audit"))
    audit = _section("audit", top.get("audit"), ("openapi", "ignore", "skip"))
    return Config(
        logs=_listed("logs", top, file, _MAX_LOGS),
        audit=AuditConfig(
            openapi=_openapi(audit["openapi"], file) if "openapi" in audit else None,
            ignore=_listed("ignore", audit, phrase, _MAX_ENTRIES),
            skip=_listed("skip", audit, phrase, _MAX_ENTRIES),
        ),
    )


def _section(what: str, node: Node | None, known: Sequence[str]) -> dict[str, Node]:
    """A field with only comments under it counts as absent."""
    if node is None or node.value == "":
        return {}
    return {name: one for name, one in fields_of(what, node, known).items() if one.value != ""}


def _listed(
    name: str, section: dict[str, Node], read: Callable[[str, Node], str], most: int
) -> tuple[str, ...]:
    nodes = one_or_more(section[name]) if name in section else []
    if len(nodes) > most:
        raise LineError(nodes[most].line, f"{name} may have at most {most} entries.")
    return tuple(read(f"An entry of {name}", node) for node in nodes)


def _openapi(node: Node, file: Callable[[str, Node], str]) -> str:
    written = phrase("openapi", node, 500)
    if _PATH_ON_ORIGIN.fullmatch(written):
        return written
    if written.startswith("/") or "://" in written:
        raise LineError(
            node.line,
            "openapi is a file of the project, or a path on the app's own origin such as "
            "/openapi.json. A workspace cannot name an address.",
        )
    return file("openapi", node)

"""Reads a workspace's specs. A file holds one spec, or a list of them."""

import re
from functools import partial
from pathlib import Path

from browserbridge_mcp.features.facts.library import Source, library_of, rule_sources
from browserbridge_mcp.features.specs.selection import parse_lines
from browserbridge_mcp.features.specs.spec import MAX_SPECS, Governs, Spec, SpecSet
from browserbridge_mcp.features.workspace.paths import project_path
from browserbridge_mcp.features.workspace.workspace import YAML_SUFFIXES, Workspace, file_fault
from browserbridge_mcp.features.yaml_files.fields import fields_of, one_or_more, phrase, scalar
from browserbridge_mcp.features.yaml_files.reader import LineError, Node, decode, read_document
from browserbridge_shared import limits

_NEEDED = {
    "name": "a name, such as orders-are-accepted",
    "reason": "a reason: why this must hold",
    "governs": "governs, with a route, a component, a control or a file",
    "expect": "expect: nothing, or expect: something",
    "query": "a query",
}
_GOVERNED = ("route", "component", "control", "file", "lines")
_MAX_QUERY_CHARS = 10_000
# A command sends them all in one request.
_MAX_CHARS = 512 * limits.KIB
_COUNTED_BYTES = 4 * limits.MIB


def read_specs(workspace: Workspace) -> SpecSet:
    """Every query is compiled here, so that a fault is found before a browser is asked."""
    rules = rule_sources(workspace)
    library = library_of(rules)
    specs: dict[str, Spec] = {}
    size = 0
    for path in workspace.files("specs", YAML_SUFFIXES):
        for spec in workspace.parse(path, partial(_specs_in, workspace, path)):
            if first := specs.get(spec.name):
                raise file_fault(path, spec.line, f"{first.at} has a spec of this name too.")
            size += len(spec.model_dump_json())
            if len(specs) == MAX_SPECS or size > _MAX_CHARS:
                message = f"A workspace may have {MAX_SPECS} specs, of {_MAX_CHARS:,} characters."
                raise file_fault(path, spec.line, message)
            spec.program(library)
            specs[spec.name] = spec
    return SpecSet(specs=list(specs.values()), rules=rules)


def _specs_in(workspace: Workspace, path: str, raw: bytes) -> list[Spec]:
    # Specs that were commented out are meant to be gone. Those of an emptied file may not be.
    if not decode(raw).strip():
        raise LineError(1, "The file is empty. Write a spec in it, or delete it.")
    root = read_document(raw, keeps_tabs=False)
    nodes = [] if root.value == "" else one_or_more(root)
    return [_spec(workspace, path, node) for node in nodes[: MAX_SPECS + 1]]


def _spec(workspace: Workspace, path: str, node: Node) -> Spec:
    fields = fields_of("A spec", node, (*_NEEDED, "rules"))
    if missing := next((name for name in _NEEDED if name not in fields), None):
        raise LineError(node.line, f"This spec needs {_NEEDED[missing]}.")
    expect = phrase("expect", fields["expect"]).lower()
    if expect not in ("nothing", "something"):
        raise LineError(fields["expect"].line, "expect is nothing or something.")
    governs = _governs(workspace, fields["governs"])
    return Spec(
        name=_one_line("name", fields["name"], 100),
        reason=" ".join(phrase("reason", fields["reason"], 500).split()),
        governs=governs,
        expect="nothing" if expect == "nothing" else "something",
        query=_source("query", path, fields["query"]),
        rules=_source("rules", path, fields["rules"]) if "rules" in fields else None,
        line=node.line,
        stale=_staleness(workspace.resolve(governs.file), governs) if governs.file else None,
    )


def _one_line(name: str, node: Node, max_length: int = 200) -> str:
    return " ".join(phrase(name, node, max_length).split())


def _source(name: str, path: str, node: Node) -> Source:
    phrase(name, node, _MAX_QUERY_CHARS)
    # Not stripped, so that its lines count as the file's do.
    text = scalar(name, node).rstrip()
    return Source(text=text, file=path, line=node.text_line, folds=node.folds)


def _governs(workspace: Workspace, node: Node) -> Governs:
    fields = fields_of("governs", node, _GOVERNED)
    if "lines" in fields and "file" not in fields:
        raise LineError(fields["lines"].line, "lines goes with a file.")
    if not fields:
        raise LineError(node.line, f"This spec needs {_NEEDED['governs']}.")
    controls = one_or_more(fields["control"]) if "control" in fields else []
    for name, one in fields.items():
        if isinstance(one.value, list) and not (name == "control" and controls):
            raise LineError(one.line, f"{name} takes one value. Write a spec for each.")
    texts = {name: _one_line(name, one) for name, one in fields.items() if name != "control"}
    names = [_one_line("control", one) for one in controls]
    governs = Governs(component=texts.get("component"), controls=names)
    if route := texts.get("route"):
        if not re.fullmatch(r"(/(?!/)|#)[^?]*", route):
            message = "route is a path such as /orders/:id or /**, with no address and no ?."
            raise LineError(fields["route"].line, message)
        governs.route = route
    if "file" in fields:
        governs.file = project_path("file", fields["file"])
        if "*" in governs.file:
            raise LineError(fields["file"].line, "file takes no *. Name a file, or its folder.")
        workspace.check_path(governs.file, fields["file"].line)
    if "lines" in fields:
        governs.lines = parse_lines(texts["lines"])
        if governs.lines is None:
            raise LineError(fields["lines"].line, "lines looks like 12, or 10-40.")
    return governs


def _staleness(path: Path, governs: Governs) -> str | None:
    try:
        if not path.exists():
            return f"{governs.file} no longer exists."
        if not governs.lines:
            return None
        if not path.is_file():
            return f"{governs.file} is not a file, so it has no lines."
        with path.open("rb") as file:
            start = file.read(_COUNTED_BYTES)
    except OSError as error:
        return f"{governs.file} cannot be read: {error.strerror}."
    count = len(start.splitlines())
    if count < governs.lines[1] and len(start) < _COUNTED_BYTES:
        return f"{governs.file} now ends at line {count}, before line {governs.lines[1]}."
    return None

"""Works out an audit's findings from its record. It reads the project's files, and so blocks."""

import hashlib
import os
from collections import Counter
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import get_args

from browserbridge_mcp.features.audit.contract.check import (
    Contract,
    Judgement,
    is_api_call,
    origin_of,
)
from browserbridge_mcp.features.audit.contract.document import MAX_BYTES, Document, read_document
from browserbridge_mcp.features.audit.contract.faults import Fault, Kind, Sureness
from browserbridge_mcp.features.audit.contract.routes import Routes
from browserbridge_mcp.features.audit.record import StepRecord
from browserbridge_mcp.features.audit.source import Place, Sources, scan
from browserbridge_mcp.features.audit.source.sources import MAX_SECONDS
from browserbridge_mcp.features.audit.store import StoredAudit, is_address
from browserbridge_mcp.features.workspace.config import AuditConfig
from browserbridge_mcp.features.workspace.workspace import Workspace
from browserbridge_shared.errors import BridgeError, ErrorCode

_KINDS, _LEVELS = get_args(Kind), get_args(Sureness)


@dataclass
class Finding:
    """One kind of fault in the same fields of one operation, however often it was seen."""

    kind: Kind
    sure: Sureness
    faults: list[Fault]
    judgement: Judgement
    step: StepRecord
    site: Place | None = None
    handler: Place | None = None

    @property
    def method(self) -> str:
        return self.judgement.request.method

    @property
    def fields(self) -> list[str]:
        return sorted({fault.field for fault in self.faults if fault.field})

    @property
    def handle(self) -> str:
        """The same in every report and every audit, for as long as the fault is there."""
        key = repr((self.kind, self.method, self.judgement.route, self.fields))
        return f"f{hashlib.sha256(key.encode()).hexdigest()[:6]}"


@dataclass
class Assessment:
    # Where the contract came from, in words. None: there is none.
    contract: str | None
    judged: list[tuple[StepRecord, Judgement]]
    # The gravest first.
    findings: list[Finding]
    has_sources: bool
    gaps: list[str]

    @property
    def checked(self) -> int:
        return sum(one.is_checked for _, one in self.judged)


def assess(stored: StoredAudit, workspace: Workspace | None, seconds: float) -> Assessment:
    """`seconds` is the time for reading the repository."""
    audit = stored.audit
    calls = [(step, one) for step in audit.steps for one in step.requests if is_api_call(one)]

    @cache
    def sources() -> Sources | None:
        if workspace is None:
            return None
        return scan(workspace.root, workspace.config.audit.ignore, min(seconds, MAX_SECONDS))

    @cache
    def in_repository() -> Document:
        return Document(found.as_openapi() if (found := sources()) else {})

    @cache
    def routes_in_repository() -> Routes:
        return Routes(in_repository())

    def has_handler(method: str, path: str) -> bool:
        routes = (match.route for match in routes_in_repository().matching(path, ""))
        return any(method in route.methods and any(route.specificity) for route in routes)

    name, document = _document_of(stored, workspace)
    document = document or in_repository()
    origins = Counter(origin_of(one.url) for _, one in calls if not one.incidental)
    origin = next(iter(origins.most_common(1)), (None,))[0]
    contract = Contract(document, origin_of(name) if stored.document else origin, has_handler)
    if not name and contract.routes:
        name = f"the {len(contract.routes)} paths in the repository (for a document, give openapi)"
    judgements = contract.judge([request for _, request in calls])
    judged = [
        (step, one)
        for (step, _), one in zip(calls, judgements, strict=True)
        # Analytics may share the API's origin.
        if not one.request.incidental or one.is_listed
    ]
    findings, gaps = _grouped(judged), contract.routes.unreadable
    # The repository is not read unless it is needed.
    if (findings or not stored.document_name) and (found := sources()):
        gaps = [*gaps, *found.gaps]
        for finding in findings:
            _locate(finding, found)
    return Assessment(name or None, judged, findings, workspace is not None, gaps)


def checked_config(workspace: Workspace | None, openapi: str | None) -> AuditConfig:
    """Fails before any step has run, if the document is a file that cannot be read."""
    config = workspace.config.audit if workspace else AuditConfig()
    if (name := openapi or config.openapi) and not is_address(name):
        _project_document(name, workspace)
    return config


def from_project(name: str | None, workspace: Workspace | None) -> str | None:
    """A project file's absolute path would otherwise be taken for a path on the app's origin."""
    if name and workspace and Path(name).is_relative_to(workspace.root):
        is_file = os.path.isfile(workspace.resolve(name))
        return Path(name).relative_to(workspace.root).as_posix() if is_file else name
    return name


def _document_of(stored: StoredAudit, workspace: Workspace | None) -> tuple[str, Document | None]:
    name = stored.document_name
    if stored.document:
        return name, read_document(stored.document, name)
    if not name or is_address(name):
        return "", None
    return name, _project_document(name, workspace)


def _project_document(path: str, workspace: Workspace | None) -> Document:
    if workspace is None:
        raise BridgeError(
            ErrorCode.WORKSPACE_NOT_FOUND,
            "The API document is a file of the project, but there is no workspace to read it from. "
            "Give its address instead, such as /openapi.json.",
        )
    read = partial(workspace.read, max_bytes=MAX_BYTES)
    return read_document(read(path), path, read)


def _grouped(judged: list[tuple[StepRecord, Judgement]]) -> list[Finding]:
    by_handle: dict[str, Finding] = {}
    for step, judgement in judged:
        for kind in dict.fromkeys(fault.kind for fault, _ in judgement.faults):
            own = [pair for pair in judgement.faults if pair[0].kind == kind]
            sure = min((level for _, level in own), key=_LEVELS.index)
            finding = Finding(kind, sure, [fault for fault, _ in own], judgement, step)
            earlier = by_handle.get(finding.handle, finding)
            by_handle[finding.handle] = min(earlier, finding, key=_rank)
    return sorted(by_handle.values(), key=_rank)


def _rank(finding: Finding) -> tuple[bool, int, int]:
    return finding.sure == "low", _KINDS.index(finding.kind), _LEVELS.index(finding.sure)


def _locate(finding: Finding, sources: Sources) -> None:
    judgement, request = finding.judgement, finding.judgement.request
    stack = request.details.stack if request.details else []
    hint = next((name.rpartition(".")[2] for name in finding.fields), None)
    finding.site = sources.request_site(request.method, judgement.sent_path, stack, hint)
    if finding.kind != "unknown_route":
        finding.handler = sources.handler(request.method, judgement.path)
    elif judgement.meant_path and (meant := sources.handler(request.method, judgement.meant_path)):
        finding.handler = Place(meant.file, meant.line, "low")

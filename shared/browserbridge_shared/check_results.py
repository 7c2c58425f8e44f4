"""The `data` of `get_specs`, `check_specs` and `audit`, as a client reads it."""
# Pydantic copies each default.
# ruff: noqa: RUF012

from typing import Any

from browserbridge_shared.results import Data, PageData


class Spec(Data):
    """`at` is its file and line. `stale` says that the file or lines that it governs are gone."""

    name: str
    reason: str = ""
    governs: str = ""
    check: str = ""
    at: str = ""
    stale: str = ""


class Specs(Data):
    specs: list[Spec] = []
    omitted: int = 0
    note: str = ""


class SpecOutcome(Data):
    name: str
    why: str = ""
    reason: str = ""
    at: str = ""
    rows: list[dict[str, Any]] = []
    omitted: int = 0


class SpecOutcomes(PageData):
    """`summary` counts them all, also where some are `omitted`."""

    summary: str = ""
    violated: list[SpecOutcome] = []
    not_checked: list[SpecOutcome] = []
    stale: list[SpecOutcome] = []
    passed: list[str] = []
    omitted: int = 0
    note: str = ""


class Finding(Data):
    """`site` and `handler` are `file:line`, with a `?` if that is a guess."""

    handle: str
    kind: str
    request: str
    problem: str
    answer: str = ""
    sure: str = ""
    site: str = ""
    handler: str = ""


class Audit(PageData):
    """With `unfinished`, make the call in `next`. `gaps` has what was not checked."""

    audit_id: str = ""
    plan: list[str] = []
    unfinished: str = ""
    next: dict[str, Any] = {}
    contract: str = ""
    steps: int = 0
    checked: int = 0
    findings: list[Finding] = []
    omitted: int = 0
    next_offset: int | None = None
    gaps: list[str] = []
    notes: list[str] = []
    finding: Finding | None = None
    evidence: list[str] = []
    file_id: str = ""

"""The `data` of `audit`, as a client reads it."""
# Pydantic copies each default.
# ruff: noqa: RUF012

from typing import Any

from browserbridge_shared.results import Data, PageData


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

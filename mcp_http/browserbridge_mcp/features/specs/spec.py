"""A spec, and the outcome of checking it. Both travel between a command and the server."""
# Pydantic copies each default.
# ruff: noqa: RUF012

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field

from browserbridge_mcp.features.facts.compiler import Program, compile_rules
from browserbridge_mcp.features.facts.library import Source
from browserbridge_mcp.features.facts.parser import Rule, fault, read_query, read_rules
from browserbridge_mcp.features.facts.vocabulary import impossible_texts
from browserbridge_shared.model import WireModel

MAX_SPECS = 500

Status = Literal["passed", "violated", "not_checked"]


class Governs(WireModel):
    route: str | None = None
    component: str | None = None
    controls: list[str] = []
    file: str | None = None
    # The first and the last.
    lines: tuple[int, int] | None = None

    def __str__(self) -> str:
        lines = ":" + "-".join(map(str, dict.fromkeys(self.lines))) if self.lines else ""
        parts = {
            "route": self.route,
            "component": self.component,
            "control": " and ".join(f'"{name}"' for name in self.controls),
            "file": self.file and self.file + lines,
        }
        return ", ".join(f"{kind} {value}" for kind, value in parts.items() if value)


class Spec(WireModel):
    name: str
    reason: str
    governs: Governs
    expect: Literal["nothing", "something"]
    query: Source
    rules: Source | None = None
    line: int
    # Says so if the governed file or lines are gone.
    stale: str | None = None

    @property
    def at(self) -> str:
        return f"{self.query.file}:{self.line}"

    def program(self, library: Sequence[Rule]) -> Program:
        own = read_rules(self.rules.text, self.rules.place) if self.rules else []
        program = compile_rules(read_query(self.query.text, self.query.place), own, library)
        for atom, why in impossible_texts(program.rules):
            raise fault(atom.place, why)
        return program


class SpecSet(WireModel):
    specs: list[Spec] = Field(max_length=MAX_SPECS)
    # The workspace's.
    rules: list[Source] = []


class SpecResult(WireModel):
    name: str
    status: Status
    # What the query found, or why the spec was not checked.
    detail: str = ""
    rows: list[dict[str, Any]] = []
    # What each ref in the rows is, for a reader who does not have the tab.
    refs: dict[str, str] = {}
    omitted: int = 0
    # It was not checked because it is about another page.
    is_elsewhere: bool = False


class SpecReport(WireModel):
    tab_id: int | None = None
    url: str = ""
    # In the order of the specs.
    results: list[SpecResult]
    note: str = ""


def unchecked(specs: list[Spec], why: str) -> SpecReport:
    results = [SpecResult(name=spec.name, status="not_checked", detail=why) for spec in specs]
    return SpecReport(results=results)

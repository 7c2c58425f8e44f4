"""Runs one flow, and tells how it goes."""

import time
from dataclasses import dataclass, field

from browserbridge import BrowserBridgeError
from browserbridge.exchange import Json
from browserbridge_cli.flows.server import FlowServer
from browserbridge_cli.terminal import say
from browserbridge_mcp.features.flows.caution import cautions, known_messages
from browserbridge_mcp.features.flows.flow import CHECK_SPECS, Flow, FlowStep
from browserbridge_mcp.features.flows.spec_steps import SpecSteps
from browserbridge_shared.errors import ErrorCode
from browserbridge_shared.results import Effects

_MAX_WORDING_LENGTH = 60


@dataclass
class Report:
    flow: Flow
    seconds: float = 0
    failure: BrowserBridgeError | None = None
    # Where and why it failed.
    explanation: list[str] = field(default_factory=list)
    progress: list[str] = field(default_factory=list)
    # It passed, but something else happened on the way.
    has_notes: bool = False

    @property
    def failed_step(self) -> FlowStep | None:
        index = self.failure and self.failure.step
        is_known = isinstance(index, int) and 0 <= index < len(self.flow.steps)
        return self.flow.steps[index or 0] if is_known else None


def run_flow(
    server: FlowServer, flow: Flow, steps: list[Json], spec_steps: SpecSteps, tab_id: int | None
) -> Report:
    report = Report(flow)
    asked: set[tuple[int | None, str | None]] = set()

    def tell(mark: str, up_to: int) -> None:
        for one in flow.steps[len(report.progress) : up_to]:
            report.progress.append(f"{mark:<4}  line {one.line}: {describe(one)}")
            say(f"  {report.progress[-1]}")

    def on_progress(unfinished: BrowserBridgeError) -> None:
        tell("ok", unfinished.step or 0)
        # One step can ask about a site, and then about each of its writes.
        question = (unfinished.step, unfinished.details.get("request"))
        if unfinished.code == ErrorCode.APPROVAL_PENDING and question not in asked:
            asked.add(question)
            say("        Waiting for an answer in the browser.")

    say(f"{flow.name} ({flow.source})")
    started_at = time.monotonic()
    try:
        effects = server.run(steps, tab_id, on_progress, spec_steps).get("effects", {})
        tell("ok", len(steps))
        warnings = _warnings(flow, Effects.model_validate(effects))
        if spec_steps.left_out:
            warnings.append(
                f"not checked, being about other pages: {', '.join(spec_steps.left_out)}"
            )
        for warning in warnings:
            report.has_notes = True
            report.progress.append(f"note  {warning}")
            say(f"  {report.progress[-1]}")
    except BrowserBridgeError as failure:
        report.failure = failure
        # A step that passed can fail later, when the page takes its value back.
        if failure.step is not None and failure.code != ErrorCode.INVALID_TOOL_INPUT:
            tell("ok", failure.step)
            tell("FAIL", failure.step + 1)
        report.explanation = _explanation(report, failure)
    report.seconds = time.monotonic() - started_at
    for line in report.explanation:
        say(line)
    return report


def describe(one: FlowStep) -> str:
    """The action and its target, and never a value."""
    if one.specs is not None:
        return f"{CHECK_SPECS} {', '.join(one.specs)}".strip()
    step = one.step
    labels = ", ".join(entry[0] for entry in step.fields or [])
    wording = step.label or step.text or step.name or step.role or step.url or labels
    if len(wording) > _MAX_WORDING_LENGTH:
        wording = wording[:_MAX_WORDING_LENGTH] + "…"
    source = one.variable and f"from ${one.variable}"
    parts = [step.action, step.key, wording and f'"{wording}"', step.state, source]
    return " ".join(filter(None, parts))


def _warnings(flow: Flow, effects: Effects) -> list[str]:
    """What went wrong on the way, though every check held."""
    idle = [one for index, one in enumerate(flow.steps) if index in effects.no_effect]
    skipped = [(flow.steps[one.step], one.field) for one in effects.skipped]
    return [
        *(f"line {one.line}: {describe(one)} changed nothing" for one in idle),
        *(
            f"line {one.line}: {field or describe(one)} was skipped, its target being absent"
            for one, field in skipped
        ),
        *(f"{one.method} {one.url} failed: {one.status}" for one in effects.failed_requests),
        *(f"the page had an error: {error}" for error in effects.errors),
        *cautions(known_messages(flow), effects),
    ]


def _explanation(report: Report, failure: BrowserBridgeError) -> list[str]:
    step, data = report.failed_step, failure.data or {}
    place = f"{report.flow.source}:{step.line}" if step else report.flow.source
    lines = [f"{place}: {failure.code}: {failure.message}"]
    if failure.code in (ErrorCode.SPEC_VIOLATED, ErrorCode.SPEC_NOT_CHECKED):
        lines = lines[0].split("\n")
    if data.get("url"):
        lines.append(f"  page: {data['url']}")
    if diagnosis := data.get("diagnosis"):
        lines.append(f"  diagnosis: {diagnosis['verdict']}")
        lines += [f"    {evidence}" for evidence in diagnosis["evidence"]]
    return lines

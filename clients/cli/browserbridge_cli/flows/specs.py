"""The work of `browserbridge spec check`: its check, its lines and its test cases."""

from contextlib import suppress

from browserbridge import BrowserBridgeError
from browserbridge.exchange import Json
from browserbridge_cli.flows.server import FlowServer, explained
from browserbridge_cli.junit import Case, Fault
from browserbridge_cli.terminal import say
from browserbridge_mcp.features.flows.spec_steps import SpecSteps
from browserbridge_mcp.features.specs.spec import Spec, SpecReport, SpecResult, SpecSet, unchecked
from browserbridge_mcp.features.specs.wording import explanation, summary
from browserbridge_shared.errors import ErrorCode

VIOLATED, NOT_CHECKED = 1, 3

_MARKS = {"passed": "ok", "violated": "VIOLATED", "not_checked": "NOT CHECKED"}


def check_page(
    server: FlowServer, specs: SpecSet, load: Json | None, tab_id: int | None
) -> SpecReport:
    """`load` is a step that loads the page first, so that it is recorded from its start."""

    def on_progress(unfinished: BrowserBridgeError) -> None:
        if unfinished.code == ErrorCode.APPROVAL_PENDING:
            say("Waiting for an answer in the browser.")

    def run(step: Json, tab_id: int | None) -> int | None:
        return server.run([step], tab_id, on_progress, SpecSteps()).get("tabId", tab_id)

    try:
        return server.check(specs, run(load, tab_id) if load else tab_id)
    except BrowserBridgeError as error:
        if not (load and "url" in load and error.code == ErrorCode.AMBIGUOUS_TAB):
            return _not_loaded(specs, error)
        latest = error.details["tabs"][0]["tabId"]
    # Any of the token's tabs may be another chat's.
    try:
        own = run(load | {"action": "open_tab"}, None)
    except BrowserBridgeError as error:
        return _not_loaded(specs, error)
    try:
        return server.check(specs, own)
    finally:
        with suppress(BrowserBridgeError):
            run({"action": "close_tab"}, own)
        # A look makes it the current tab again. Without one, the next load would open another.
        server.check(SpecSet(specs=[]), latest)


def _not_loaded(specs: SpecSet, error: BrowserBridgeError) -> SpecReport:
    return unchecked(specs.specs, f"The page was not loaded. {explained(error)}")


def tell(specs: list[Spec], report: SpecReport, only_here: bool) -> None:
    if report.url:
        say(f"{report.url} (tab {report.tab_id})")
    # What kept all from being checked is said once.
    reasons = {one.detail if one.status == "not_checked" else "" for one in report.results}
    shared = reasons.pop() if len(reasons) == 1 else ""
    for spec, result in zip(specs, report.results, strict=True):
        is_left_out = _is_left_out(result, only_here)
        say(
            f"  {'left out' if is_left_out else _MARKS[result.status]:<11}  {spec.name} ({spec.at})"
        )
        for line in [] if shared or is_left_out else explanation(spec, result):
            say(f"{'':15}{line}")
    for line in filter(None, (shared, report.note, summary(report.results, only_here))):
        say(line)
    if not only_here and any(result.is_elsewhere for result in report.results):
        say("To leave out the specs of other pages, add --here.")


def exit_status(report: SpecReport, only_here: bool) -> int:
    statuses = {one.status for one in report.results if not _is_left_out(one, only_here)}
    return VIOLATED if "violated" in statuses else 0 if statuses == {"passed"} else NOT_CHECKED


def cases_of(specs: list[Spec], report: SpecReport, only_here: bool = False) -> list[Case]:
    """A spec that was not checked is an error, since CI shows a skipped test as a success."""
    may_skip = only_here and not all(result.is_elsewhere for result in report.results)
    cases = []
    for spec, result in zip(specs, report.results, strict=True):
        lines, fault = explanation(spec, result), None
        if result.status == "violated":
            fault = Fault("failure", ErrorCode.SPEC_VIOLATED, spec.reason, lines)
        elif result.status == "not_checked":
            is_skipped = _is_left_out(result, may_skip)
            message = f"Not checked. {result.detail}"
            fault = Fault("skipped" if is_skipped else "error", ErrorCode.SPEC_NOT_CHECKED, message)
        output = [line for line in (report.url, spec.stale) if line]
        cases.append(Case(spec.name, spec.query.file, spec.line, fault=fault, output=output))
    return cases


def _is_left_out(result: SpecResult, only_here: bool) -> bool:
    return only_here and result.is_elsewhere

"""Reports as JUnit XML: a test case for each flow."""

from browserbridge_cli.flows.report import Report
from browserbridge_cli.junit import Case, Fault, junit_xml
from browserbridge_shared.errors import BridgeError


def junit_of(reports: list[Report], refusals: dict[str, BridgeError]) -> bytes:
    """`refusals`, by file, are those that kept every flow from running."""
    refused = [
        Case(source, source, fault=Fault("error", refusal.body.code, refusal.body.message))
        for source, refusal in refusals.items()
    ]
    return junit_xml([*map(_case_of, reports), *refused])


def _case_of(report: Report) -> Case:
    flow, step, lines = report.flow, report.failed_step, report.explanation
    fault = None
    if report.failure:
        # With no step, the flow could not be tried.
        fault = Fault("failure" if step else "error", report.failure.code, lines[0], lines)
    line = step.line if step else None
    return Case(flow.name, flow.source, line, report.seconds, fault, report.progress)

"""Reports as JUnit XML: a test case for each flow."""

from xml.etree import ElementTree

from browserbridge_cli.flows.report import Report
from browserbridge_cli.terminal import escaped
from browserbridge_shared.errors import BridgeError


def junit_of(reports: list[Report], refusals: dict[str, BridgeError]) -> bytes:
    """`refusals`, by file, are those that kept every flow from running."""
    root = ElementTree.Element("testsuites")
    suite = _add(root, "testsuite", name="browserbridge")
    for report in reports:
        _add_case(suite, report)
    for source, refusal in refusals.items():
        case = _add(suite, "testcase", name=source, classname=source, file=source)
        _add(case, "error", type=refusal.body.code, message=refusal.body.message)
    for element in (root, suite):
        element.set("tests", str(len(suite)))
        element.set("failures", str(len(suite.findall("*/failure"))))
        element.set("errors", str(len(suite.findall("*/error"))))
        element.set("time", f"{sum(report.seconds for report in reports):.3f}")
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"


def _add_case(suite: ElementTree.Element, report: Report) -> None:
    flow, failure, step = report.flow, report.failure, report.failed_step
    case = _add(suite, "testcase", name=flow.name, classname=flow.source, file=flow.source)
    case.set("time", f"{report.seconds:.3f}")
    if step:
        case.set("line", str(step.line))
    if failure:
        # With no step, the flow could not be tried.
        kind = "failure" if step else "error"
        fault = _add(case, kind, type=failure.code, message=report.explanation[0])
        fault.text = "\n".join(map(escaped, report.explanation))
    _add(case, "system-out").text = "\n".join(map(escaped, report.progress))


def _add(parent: ElementTree.Element, tag: str, **attributes: str) -> ElementTree.Element:
    safe = {name: escaped(value) for name, value in attributes.items()}
    return ElementTree.SubElement(parent, tag, safe)

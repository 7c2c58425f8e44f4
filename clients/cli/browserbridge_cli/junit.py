"""Writes JUnit XML, which CI systems show as test results."""

from dataclasses import dataclass, field
from typing import Literal
from xml.etree import ElementTree

from browserbridge_cli.terminal import escaped


@dataclass(frozen=True)
class Fault:
    kind: Literal["failure", "error", "skipped"]
    code: str
    message: str
    lines: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Case:
    name: str
    file: str
    line: int | None = None
    seconds: float = 0
    fault: Fault | None = None
    output: list[str] = field(default_factory=list)


def junit_xml(cases: list[Case]) -> bytes:
    root = ElementTree.Element("testsuites")
    suite = _add(root, "testsuite", name="browserbridge")
    for case in cases:
        _add_case(suite, case)
    for element in (root, suite):
        element.set("tests", str(len(suite)))
        element.set("failures", str(len(suite.findall("*/failure"))))
        element.set("errors", str(len(suite.findall("*/error"))))
        element.set("time", f"{sum(case.seconds for case in cases):.3f}")
    suite.set("skipped", str(len(suite.findall("*/skipped"))))
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"


def _add_case(suite: ElementTree.Element, case: Case) -> None:
    element = _add(suite, "testcase", name=case.name, classname=case.file, file=case.file)
    element.set("time", f"{case.seconds:.3f}")
    if case.line:
        element.set("line", str(case.line))
    if fault := case.fault:
        added = _add(element, fault.kind, type=fault.code, message=fault.message)
        added.text = "\n".join(map(escaped, fault.lines))
    if case.output:
        _add(element, "system-out").text = "\n".join(map(escaped, case.output))


def _add(parent: ElementTree.Element, tag: str, **attributes: str) -> ElementTree.Element:
    safe = {name: escaped(value) for name, value in attributes.items()}
    return ElementTree.SubElement(parent, tag, safe)

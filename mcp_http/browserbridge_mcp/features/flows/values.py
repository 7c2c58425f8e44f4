"""Reads the fields of a flow, and suggests what to write in place of a wrong one.

Each value gets the type of its field, so that `no` and `007` stay text where text is meant.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from browserbridge_mcp.core.arguments import takes_number
from browserbridge_mcp.core.step_arguments import StepArgument
from browserbridge_mcp.features.yaml_files.fields import (
    field_hint,
    mapping,
    one_or_more,
    scalar,
    sequence,
)
from browserbridge_mcp.features.yaml_files.reader import LineError, Node
from browserbridge_shared.steps import STEP_RULES

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_JSON_LITERAL = re.compile(r"true|false|null|-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")
_STEP_OF_ITS_OWN = (
    "valueEnv needs a step of its own, as in {action: fill, label: Password, valueEnv: PASSWORD}."
)
_FOR_AN_ADDRESS = ("url", "baseurl", "base_url", "base", "site", "start")
_FOR_A_SELECTOR = ("selector", "css", "xpath", "id", "testid", "locator", "target")


def step_value(name: str, node: Node) -> Any:
    if name in ("checked", "optional", "all", "mobile"):
        if (word := text(name, node).lower()) not in _BOOLEANS:
            raise LineError(node.line, f"{name} is true or false, or yes or no.")
        return _BOOLEANS[word]
    if takes_number(StepArgument).get(name):
        return _number(name, node)
    if name in ("values", "modifiers"):
        return _texts(name, node)
    if name == "fields":
        return _fields(node)
    if name == "arguments":
        return text(name, node) if isinstance(node.value, str) else _json(name, node)
    if name == "files":
        files = (
            mapping("A file, as {name, mimeType, base64} and never a path,", file)
            for file in sequence(name, node)
        )
        return [{key: text(key, value) for key, value in file.items()} for file in files]
    return text(name, node)


def text(name: str, node: Node) -> str:
    if isinstance(node.value, dict) and "valueEnv" in node.value:
        raise LineError(node.line, _STEP_OF_ITS_OWN)
    written = scalar(name, node)
    if node.after is None:
        return written
    if re.search(r"\$\{\w+\}", written):
        raise LineError(
            node.line,
            "A flow expands no ${NAME}. For a secret, use valueEnv. To mean these very "
            "characters, put them in quotes.",
        )
    if not written:
        raise LineError(node.line, f'{name} is empty. For an empty text, write "".')
    if written[-1].isdigit() and re.match(r",\d", node.after):
        raise LineError(
            node.line,
            f"A comma splits the number in {name}. Put it in quotes, or a space after the comma.",
        )
    return written


def _number(name: str, node: Node) -> int | float:
    written = text(name, node)
    if not re.fullmatch(r"[-+]?[0-9]{1,15}(\.[0-9]+)?", written):
        raise LineError(node.line, f"{name} is a plain number, such as 250.")
    return float(written) if "." in written else int(written)


def _json(name: str, node: Node) -> Any:
    """Only the page knows these types, so a value without quotes is what JSON would make of it."""
    if isinstance(node.value, list):
        return [_json(name, item) for item in node.value]
    if isinstance(node.value, dict):
        if "valueEnv" in node.value:
            raise LineError(node.value["valueEnv"].line, _STEP_OF_ITS_OWN)
        return {key: _json(key[:40], value) for key, value in node.value.items()}
    written = text(name, node)
    is_literal = node.after is not None and _JSON_LITERAL.fullmatch(written)
    return json.loads(written) if is_literal else written


def _texts(name: str, node: Node) -> list[str]:
    return [text(name, entry) for entry in one_or_more(node)]


def _fields(node: Node) -> list[list[str]]:
    """Pairs as `act` takes them, `Email: ada`, or `{label: Email, value: ada}`."""
    rows = [node] if isinstance(node.value, dict) else sequence("fields", node)
    fields: list[list[str]] = []
    for row in rows:
        if not isinstance(row.value, dict):
            fields.append(_texts("fields", row))
        elif "valueEnv" in row.value:
            raise LineError(row.value["valueEnv"].line, _STEP_OF_ITS_OWN)
        elif row is not node and row.value.keys() == {"label", "value"}:
            fields.append([text("label", row.value["label"]), *_texts("value", row.value["value"])])
        else:
            fields += [[label, *_texts(label[:40], value)] for label, value in row.value.items()]
    return fields


def refuse_unknown(entries: dict[str, Node], known: Sequence[str]) -> None:
    for name, node in entries.items():
        if name not in known:
            hint = _hint(name, node, entries, known)
            raise LineError(node.line, f"Unknown field {name[:40]}. {hint}")


def _hint(name: str, node: Node, entries: dict[str, Node], known: Sequence[str]) -> str:
    if "steps" in known:
        if name.lower() in _FOR_AN_ADDRESS:
            return (
                "Name the site as origin: https://app.example, and open a page with the step "
                "{action: navigate, url: /login}."
            )
        if "action" in entries:
            return "If this is a step, start it with a - and a space."
    elif "action" not in entries and (name in STEP_RULES or len(entries) == 1):
        return "A step names its action in a field, as in {action: click, text: Save}."
    elif node.value == "":
        return "If it is a part of the value before its comma, put that value in quotes."
    elif name.lower() in _FOR_A_SELECTOR:
        return "A target is what a person sees: give label, text, or role and name."
    return field_hint(name, known)

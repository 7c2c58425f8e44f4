"""Checks the form of a node, and suggests what to write in place of a wrong one."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from browserbridge_mcp.features.yaml_files.reader import LineError, Node

# `Order #12`, `Flat # 5`. A comment in words has a space after its #.
_LOST_TO_A_COMMENT = re.compile(r"\s+#([^\s#]|\s*\d+\s*$)")


def scalar(name: str, node: Node) -> str:
    if not isinstance(node.value, str):
        raise LineError(
            node.line, f"{name} is one text. If it starts with [ or {{, put it in quotes."
        )
    if _LOST_TO_A_COMMENT.match(node.after or ""):
        raise LineError(
            node.line,
            f"YAML drops all from the # in {name} as a comment. Put the whole value in quotes, "
            "or the comment on a line of its own.",
        )
    return node.value


def phrase(name: str, node: Node, max_length: int = 2000) -> str:
    """A text that is not blank, without the space around it."""
    written = scalar(name, node).strip()
    if not written:
        raise LineError(node.line, f"{name} is empty.")
    if len(written) > max_length:
        raise LineError(node.line, f"{name} may have at most {max_length} characters.")
    return written


def mapping(what: str, node: Node) -> dict[str, Node]:
    if not isinstance(node.value, dict):
        raise LineError(
            node.line, f"{what} is made of `field: value`, with a space after each colon."
        )
    return node.value


def sequence(name: str, node: Node) -> list[Node]:
    if not isinstance(node.value, list):
        raise LineError(node.line, f"{name} is a list: start each entry with a - and a space.")
    return node.value


def one_or_more(node: Node) -> list[Node]:
    return node.value if isinstance(node.value, list) else [node]


def fields_of(what: str, node: Node, known: Sequence[str]) -> dict[str, Node]:
    """A mapping that has no other fields."""
    entries = mapping(what, node)
    for name, value in entries.items():
        if name not in known:
            raise LineError(value.line, f"Unknown field {name[:40]}. {field_hint(name, known)}")
    return entries


def field_hint(name: str, known: Sequence[str]) -> str:
    close = get_close_matches(name, known, n=1, cutoff=0.7)
    return f"Did you mean {close[0]}?" if close else f"The fields are {', '.join(known)}."

"""JSON as people write it in settings: with comments, trailing commas and bare keys."""

import ast
import json
import re
from dataclasses import dataclass, field
from typing import Any

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w$.+-]+|\S""",
    re.DOTALL,
)


@dataclass
class _Node:
    start: int
    end: int
    value: Any
    members: dict[str, "_Member"] = field(default_factory=dict)


@dataclass
class _Member:
    start: int
    node: _Node
    # Where the comma after it is, if it has one.
    comma: int | None


def parse(text: str) -> Any:
    return _Parser(_with_root(text)).parse().value


def comments(text: str) -> list[str]:
    return [token[0].strip() for token in _TOKEN.finditer(text) if token["comment"]]


def insert(text: str, keys: list[str], value: Any) -> str:
    """As the first member, so that no other member needs a comma that it lacks."""
    text = _with_root(text)
    node, depth = _Parser(text).parse(), 0
    while keys[depth] in node.members:
        node, depth = node.members[keys[depth]].node, depth + 1
    for key in reversed(keys[depth + 1 :]):
        value = {key: value}
    step = match[1] if (match := re.search(r"\n([ \t]+)[\"\w]", text)) else "  "
    line = "\n" + step * (depth + 1)
    member = f"{json.dumps(keys[depth])}: {json.dumps(value, indent=step, ensure_ascii=False)}"
    is_empty = node.end - node.start == len("{}")
    after = "," if node.members else "\n" + step * depth if is_empty else ""
    at = node.start + 1
    return text[:at] + line + member.replace("\n", line) + after + text[at:]


def delete(text: str, keys: list[str]) -> str:
    parent = _Parser(text).parse()
    for key in keys[:-1]:
        parent = parent.members[key].node
    member = parent.members.pop(keys[-1])
    cuts = [(len(text[: member.start].rstrip(" \t").removesuffix("\n")), member.node.end)]
    # If something follows on its line, a comment on the line before must not swallow that.
    if text[member.node.end :].partition("\n")[0].strip(" \t,"):
        cuts = [(member.start, member.node.end)]
    commas = [other.comma for other in parent.members.values() if other.comma is not None]
    if (comma := member.comma or max(commas, default=None)) is not None:
        cuts.append((comma, comma + 1))
    for start, end in sorted(cuts, reverse=True):
        text = text[:start] + text[end:]
    return text


def _with_root(text: str) -> str:
    if any(not token["comment"] for token in _TOKEN.finditer(text)):
        return text
    return f"{text.rstrip()}\n{{}}\n".lstrip()


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [token for token in _TOKEN.finditer(text) if not token["comment"]][::-1]

    def parse(self) -> _Node:
        root = self._node()
        if self._tokens:
            raise self._unexpected(self._tokens[-1])
        return root

    def _node(self) -> _Node:
        first = self._next()
        if first[0] not in ("{", "["):
            return _Node(first.start(), first.end(), self._scalar(first))
        closer = "}" if first[0] == "{" else "]"
        items, members = [], {}
        while not (last := self._take(closer)):
            key = self._key() if closer == "}" else None
            node = self._node()
            comma = self._take(",")
            if not comma and self._peek()[0] != closer:
                raise self._unexpected(self._peek())
            if key:
                name = self._scalar(key) if key[0][0] in "\"'" else key[0]
                members[name] = _Member(key.start(), node, comma.start() if comma else None)
            items.append(node.value)
        as_dict = {name: member.node.value for name, member in members.items()}
        return _Node(first.start(), last.end(), as_dict if closer == "}" else items, members)

    def _key(self) -> re.Match[str]:
        key = self._next()
        if not self._take(":"):
            raise self._unexpected(key)
        return key

    def _scalar(self, token: re.Match[str]) -> Any:
        try:
            return ast.literal_eval(token[0]) if token[0][0] == "'" else json.loads(token[0])
        except (ValueError, SyntaxError):
            raise self._unexpected(token) from None

    def _peek(self) -> re.Match[str]:
        if not self._tokens:
            raise ValueError("it ends too early")
        return self._tokens[-1]

    def _next(self) -> re.Match[str]:
        self._peek()
        return self._tokens.pop()

    def _take(self, text: str) -> re.Match[str] | None:
        return self._next() if self._peek()[0] == text else None

    def _unexpected(self, token: re.Match[str]) -> ValueError:
        line = self._text.count("\n", 0, token.start()) + 1
        return ValueError(f"line {line} is not valid JSON")

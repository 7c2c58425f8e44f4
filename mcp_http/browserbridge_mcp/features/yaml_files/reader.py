"""Reads YAML into texts, lists and mappings that know their line. No text is given a type."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

import yaml

from browserbridge_shared import limits

FILE_BYTES = limits.MIB

# libyaml, unlike the fallback, takes a tab wherever YAML does.
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_MAX_DEPTH = 10
_LINE_END = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_QUOTE_IT = "If it is a part of the value, put the value in quotes."


class LineError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True)
class Node:
    line: int
    value: "str | list[Node] | dict[str, Node]"
    # With each alias counted as what it stands for.
    size: int = 1
    # For a text without quotes: what follows it on its last line.
    after: str | None = None
    # For a text: the line of its first character, which may be below that of its field.
    text_line: int = 0
    # For a text whose lines YAML joins: where in it each further line of the file begins.
    folds: tuple[int, ...] = ()


def read_document(raw: bytes, keeps_tabs: bool = True) -> Node:
    """A file with nothing but comments gives an empty text.

    `keeps_tabs` is false for a kind of file in whose blocks a tab means no more than a space.
    """
    text = decode(raw)
    try:
        return _Composer(text).document()
    except LineError:
        # YAML forbids tabs for indenting, but editors write them. In a block they may be text.
        spaced = re.sub(r"(?m)^[ \t-]+", lambda indent: indent[0].expandtabs(2), text)
        has_block = re.search(r"(?m)[:-]\s+[|>][-+\d]*\s*(#.*)?$", text)
        if spaced == text or (keeps_tabs and has_block):
            raise
        return _Composer(spaced).document()


def decode(raw: bytes) -> str:
    if len(raw) > FILE_BYTES:
        raise LineError(1, f"The file may have at most {FILE_BYTES // limits.MIB} MiB.")
    encoding = json.detect_encoding(raw)
    try:
        text = raw.decode(encoding).rstrip("\x1a")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        raise LineError(line, "This is neither UTF-8 nor UTF-16. Save the file as UTF-8.") from None
    if control := _CONTROL.search(text):
        line = len(_LINE_END.split(text[: control.start()]))
        raise LineError(line, f"This line has the control character U+{ord(control[0]):04X}.")
    return re.sub("\r\n?", "\n", text)


def _folds(lines: list[str], text: str) -> tuple[int, ...]:
    """Each line has as many words in the file as in the text."""
    if len(lines) < 2:
        return ()
    starts = [word.start() for word in re.finditer(r"\S+", text)]
    counts = accumulate(len(line.split()) for line in lines[:-1])
    return tuple(starts[count] for count in counts if count < len(starts))


class _Composer:
    def __init__(self, text: str) -> None:
        self._lines = _LINE_END.split(text)
        self._events: Iterator[yaml.Event] = yaml.parse(text, _LOADER)
        self._anchors: dict[str, Node] = {}
        self._unused: dict[str, Node] = {}

    def document(self) -> Node:
        try:
            roots = [
                self._node(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)
            ]
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        roots = [root for root in roots if root.value != ""]
        if not roots:
            return Node(1, "")
        if len(roots) > 1:
            raise LineError(roots[1].line, "A file holds one document, and a second begins here.")
        for name, node in self._unused.items():
            if isinstance(node.value, str):
                raise LineError(node.line, f"YAML drops &{name}. {_QUOTE_IT}")
        return roots[0]

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> LineError:
        # An open quote or bracket is noticed far from where it began.
        is_open = re.search("quoted|flow|simple key", error.context or "")
        mark = (error.context_mark if is_open else None) or error.problem_mark
        line = min(mark.line + 1 if mark else 1, len(self._lines))
        # The parser may notice these only on the next line.
        for number in (line, max(line - 1, 1)):
            if re.search(r"(^\s*-?|:)[\xa0\u202f\u3000]", self._lines[number - 1]):
                return LineError(
                    number, "This line has a no-break or wide space. Type a plain one."
                )
        if self._lines[line - 1].startswith("```"):
            return LineError(line, "This line is Markdown. Remove the ``` around the YAML.")
        return LineError(
            line,
            f"This is not YAML ({error.problem}). Check the indentation, which takes spaces, and "
            "put a value in single quotes if it starts with a sign or has a colon or a backslash.",
        )

    def _node(self, event: yaml.Event, depth: int) -> Node:
        assert isinstance(event, yaml.NodeEvent)
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise LineError(line, f"YAML reads *{event.anchor} as an alias. {_QUOTE_IT}")
            self._unused.pop(event.anchor, None)
            return self._anchors[event.anchor]
        if getattr(event, "tag", None):
            raise LineError(line, f"YAML reads a word that starts with ! as a tag. {_QUOTE_IT}")
        if depth > _MAX_DEPTH:
            raise LineError(line, "This is nested too deeply.")
        if isinstance(event, yaml.ScalarEvent):
            node = self._text(event, line)
        else:
            node = self._collection(event, line, depth)
        if event.anchor:
            self._anchors[event.anchor] = self._unused[event.anchor] = node
        return node

    def _text(self, event: yaml.ScalarEvent, line: int) -> Node:
        end = event.end_mark
        is_bare = end and not event.style and end.line < len(self._lines)
        after = self._lines[end.line][end.column :] if end and is_bare else None
        text_line = line + 1 if event.style in ("|", ">") else line
        lines = self._lines[text_line - 1 : end.line + 1] if end and event.style != "|" else []
        if lines and event.start_mark and text_line == line:
            lines[0] = lines[0][event.start_mark.column :]
        folds = _folds(lines, event.value)
        return Node(line, event.value, len(event.value) + 1, after, text_line, folds)

    def _collection(self, start: yaml.NodeEvent, line: int, depth: int) -> Node:
        parts: list[Node] = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            parts.append(self._node(event, depth + 1))
        size = 1 + sum(part.size for part in parts)
        if size > FILE_BYTES:
            raise LineError(line, "With its aliases written out, this is too large.")
        if isinstance(start, yaml.SequenceStartEvent):
            return Node(line, parts, size)
        entries: dict[str, Node] = {}
        for key, value in zip(parts[::2], parts[1::2], strict=True):
            if not isinstance(key.value, str):
                raise LineError(
                    key.line, f"YAML reads {{ or [ as the start of a group. {_QUOTE_IT}"
                )
            if key.value in entries:
                raise LineError(key.line, f"{key.value[:40]} is given twice. Is a - missing?")
            entries[key.value] = replace(value, line=key.line)
        return Node(line, entries, size)

"""Log lines as records: a line, with the traceback or the rest that belongs to it."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from browserbridge_mcp.features.backend_logs.log import Log
from browserbridge_mcp.features.backend_logs.times import times_of

_MAX_LINE_CHARS = 2000
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_METHOD = re.compile(r"\b(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\b")
_STATUS = re.compile(
    r'(?:HTTP/[\d.]+"? |(?i:status(?:_?code)?)"?[=:] ?"?|\b[A-Z]{3,7} /\S* (?:-+> |- )?|\| )'
    r"([1-5]\d\d)\b(?![.\d]| ?ms)"
)
_LEVEL = re.compile(r"\[?(DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL|FATAL)\b")
_REQUEST_ID = re.compile(r'(?i:(?:req(?:uest)?|correlation)[_-]?id)"?[=:] ?"?([\w-]{6,})')
_JSON_FAILURES = ("exc_info", "exception", "stack_trace", "stack", "traceback", "err", "error")


@dataclass
class Record:
    index: int
    times: list[float]
    lines: list[str]
    # Only a line of an access log has a status.
    status: int | None = None
    request_id: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)

    @property
    def failure_lines(self) -> list[str]:
        """A JSON record holds its traceback in a field."""
        texts = [_text_of(self.fields.get(name)) for name in _JSON_FAILURES]
        text = max(texts, key=len)
        return [line[:_MAX_LINE_CHARS] for line in text.split("\n")] if text else self.lines

    @property
    def summary(self) -> str:
        message = self.fields.get("message") or self.fields.get("msg") or self.fields.get("event")
        return message[:_MAX_LINE_CHARS] if isinstance(message, str) else self.lines[0]


def plain(line: str) -> str:
    return _COLOUR.sub("", line).rstrip()


def line_at(log: Log, index: int) -> str:
    return plain(log.lines[index])[:_MAX_LINE_CHARS]


def record_at(log: Log, index: int) -> Record:
    """Parses one line as a record, without the lines that continue it."""
    whole = plain(log.lines[index])
    line = whole[:_MAX_LINE_CHARS]
    # Next.js indents its request lines by one space.
    is_indented = line.startswith(" ") and not _METHOD.match(line, 1)
    status = _STATUS.search(line) if _METHOD.search(line) and not is_indented else None
    request_id = _REQUEST_ID.search(line)
    return Record(
        index,
        [log.times[index]] if log.times else times_of(whole),
        [line],
        int(status[1]) if status else None,
        request_id[1] if request_id else None,
        _fields_of(whole),
    )


def records_around(log: Log, index: int, context_lines: int) -> list[Record]:
    """Groups the nearby lines into records. The line at `index` always starts one."""
    records: list[Record] = []
    for at in range(max(0, index - context_lines), min(len(log.lines), index + context_lines)):
        record = record_at(log, at)
        if not records or at == index or _is_whole(records[-1]) or _starts_anew(record):
            records.append(record)
        else:
            records[-1].lines += record.lines
    return records


def _is_whole(record: Record) -> bool:
    return bool(record.status or record.fields)


def _starts_anew(record: Record) -> bool:
    line = record.lines[0]
    if line.startswith((" ", "\t")) and not record.status:
        return False
    is_stamped = bool(times_of(line)) and not re.match(r"[A-Za-z][\w.]*: ", line)
    return is_stamped or _is_whole(record) or bool(_LEVEL.match(line) or record.request_id)


def _fields_of(line: str) -> dict[str, Any]:
    try:
        return dict(json.loads(line)) if line.startswith("{") else {}
    except (ValueError, RecursionError):
        return {}


def _text_of(value: object) -> str:
    if isinstance(value, dict):
        value = value.get("stack") or value.get("message")
    return value if isinstance(value, str) else ""

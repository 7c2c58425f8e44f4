"""Picks the line of a log record that says what went wrong."""

import re

from browserbridge_mcp.features.backend_logs.records import Record

_PYTHON_FRAME = re.compile(r' +File "(?P<file>[^"]+)", line (?P<line>\d+)')
_OTHER_FRAME = re.compile(r"\s+at .*?(?P<file>[^\s(]+\.[a-z]+):(?P<line>\d+)")
_LIBRARY = re.compile(r"(site|dist)-packages|node_modules|[/\\]lib[/\\]python|^<|^node:")
_THROWN = re.compile(r"(?<![\w.$])(?:[\w.$]*(?:Error|Exception)(?: \[\w+\])?|panic): .*")
_ERROR_LEVEL = re.compile(r'\b(ERROR|CRITICAL|FATAL)\b|(?i:level"?[=:] ?"?|\[)(error|crit|fatal)')
_GROUP_MARGIN = re.compile(r"^ *\| ")
_PINO_ERROR = 50


def cause_in(records: list[Record]) -> str | None:
    """Prefers an exception to a line that only has an error level."""
    found = [*map(_exception_in, records), *map(_error_line_in, records)]
    return next(filter(None, found), None)


def has_exception(records: list[Record]) -> bool:
    return any(map(_exception_in, records))


def _exception_in(record: Record) -> str | None:
    lines = [_GROUP_MARGIN.sub("", line) for line in record.failure_lines]
    if frames := [index for index, line in enumerate(lines) if _PYTHON_FRAME.match(line)]:
        last = next((line for line in lines[frames[-1] :] if line[:1].strip()), None)
        return last and last + _place([_PYTHON_FRAME.match(lines[at]) for at in reversed(frames)])
    thrown = [(at, found[0]) for at, line in enumerate(lines) if (found := _THROWN.search(line))]
    if not thrown:
        return None
    roots = [(at, text) for at, text in thrown if lines[at].startswith("Caused by")]
    index, text = roots[-1] if roots else thrown[0]
    return text + _place([_OTHER_FRAME.match(line[:300]) for line in lines[index + 1 :]])


def _place(frames: list[re.Match[str] | None]) -> str:
    """The innermost frame in the app's own code."""
    for frame in filter(None, frames):
        if not _LIBRARY.search(frame["file"]):
            name = re.split(r"[/\\]", frame["file"])[-1]
            return f" ({name}:{frame['line']})"
    return ""


def _error_line_in(record: Record) -> str | None:
    if record.failure_lines is not record.lines:
        return record.failure_lines[0]
    level = record.fields.get("level")
    is_error = _ERROR_LEVEL.search(record.lines[0]) or (type(level) is int and level >= _PINO_ERROR)
    return record.summary if is_error and not record.status else None

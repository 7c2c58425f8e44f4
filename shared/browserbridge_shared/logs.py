"""Our log: lines for a person at a terminal, and JSON for everything else.

Pass facts as `extra={"fields": {...}}`. Never a token, a URL or anything else from a page.
"""

import json
import logging
import select
import sys
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any, TextIO

from browserbridge_shared import limits
from browserbridge_shared.settings import Settings

# The call that this task serves. The frames that it sends to the relay have ids that start so.
request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_FILE_BYTES = 5 * limits.MIB
_OUR_PACKAGES = ("browserbridge_relay", "browserbridge_mcp", "browserbridge_shared")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        head = {"time": time, "level": record.levelname.lower(), "logger": record.name}
        return json.dumps({**head, "message": record.getMessage(), **_fields(record)})


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # As JSON, so that no value can start a line of its own or steer the terminal.
        fields = "".join(f" {name}={json.dumps(value)}" for name, value in _fields(record).items())
        return f"{self.formatTime(record)} {record.levelname} {record.getMessage()}{fields}"


class UnblockingHandler(logging.StreamHandler[TextIO]):
    """A pipe that nobody reads fills up, and a write to it would stop the whole server."""

    _lost = 0

    def emit(self, record: logging.LogRecord) -> None:
        if not self._has_room():
            self._lost += 1
            return
        if self._lost:
            record.fields = {**getattr(record, "fields", {}), "linesLost": self._lost}
            self._lost = 0
        super().emit(record)

    def _has_room(self) -> bool:
        try:
            return bool(select.select([], [self.stream], [], 0)[1])
        except (OSError, ValueError):
            # Windows can ask this of sockets alone.
            return True


def start_logging(settings: Settings, file: Path | None = None) -> None:
    """To standard error, or to a file of bounded size."""
    is_read_live = not file and sys.stderr.isatty()
    log_format = settings.log_format or ("text" if is_read_live else "json")
    # No line shows these, and they are looked up for each.
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    handler: logging.Handler = (
        RotatingFileHandler(file, maxBytes=_FILE_BYTES, backupCount=1, encoding="utf-8")
        if file
        else UnblockingHandler(sys.stderr)
    )
    handler.setFormatter(JsonFormatter() if log_format == "json" else TextFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    # Ours alone: a library's own INFO and DEBUG lines can quote URLs and frames.
    for package in _OUR_PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    fields = {"requestId": request_id.get(), **getattr(record, "fields", {})}
    if record.exc_info and record.exc_info[0]:
        # An exception's own text may quote a page, so only its kind and place are logged.
        fields["exception"] = record.exc_info[0].__name__
        fields["stack"] = "".join(traceback.format_tb(record.exc_info[2]))
    return {name: value for name, value in fields.items() if value is not None}

"""Follows a delegated task at a terminal. Progress goes to standard error."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from browserbridge import BrowserBridgeError, Client, ErrorCode
from browserbridge.exchange import Json
from browserbridge_cli.errors import CommandError
from browserbridge_shared.own_command import own_command

_POLL_SECONDS = 0.4
# How long the server may be out of reach before we give up on it.
_RETRY_SECONDS = 30
_INTERRUPTED_STATUS = 130
_TRANSIENT = (
    ErrorCode.CONNECTION_FAILED,
    ErrorCode.TIMEOUT,
    ErrorCode.RATE_LIMITED,
    ErrorCode.STORE_UNAVAILABLE,
)
_NOT_OFFERED = (
    "The server does not offer run_task. Start it with BROWSERBRIDGE_TOOL_PROFILE=full, "
    "BROWSERBRIDGE_MODEL_URL and BROWSERBRIDGE_MODEL."
)


def run_task(client: Client, arguments: Json) -> str:
    """The answer. Ctrl+C aborts the task."""
    progress = _Progress(client)
    try:
        # Until its id has arrived, the task could not be aborted.
        with _defer_ctrl_c():
            progress.start(arguments)
        return progress.follow()
    except KeyboardInterrupt:
        progress.abort()
        raise typer.Exit(_INTERRUPTED_STATUS) from None


class _Progress:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._run_id: str | None = None
        self._steps_shown = 0
        self._notice = ""

    def start(self, arguments: Json) -> None:
        try:
            self._run_id = self._client.call("run_task", arguments, wait=False)["runId"]
        except BrowserBridgeError as error:
            if error.message.startswith("There is no such method"):
                raise CommandError(_NOT_OFFERED) from None
            self._run_id = (error.data or {}).get("runId")
            if self._run_id is None:
                raise _failure(error) from None

    def follow(self) -> str:
        answered_at = time.monotonic()
        while True:
            try:
                data = self._client.call("get_run", runId=self._run_id, wait=False)
            except BrowserBridgeError as error:
                if error.data:
                    self._handle_unfinished(error)
                    answered_at = time.monotonic()
                elif (
                    error.code not in _TRANSIENT or time.monotonic() - answered_at > _RETRY_SECONDS
                ):
                    raise _failure(error, f" The task is {self._run_id}.") from None
                time.sleep(_POLL_SECONDS)
            else:
                self._show(data)
                if "caution" in data:
                    _tell(f"Caution: {data['caution']}")
                return "\n".join(map(_printable, data["answer"].splitlines()))

    def abort(self) -> None:
        _tell("Aborting…")
        try:
            data = self._client.call("abort_run", runId=self._run_id)
        except BrowserBridgeError as error:
            raise _failure(error, f" The task is {self._run_id}.") from None
        self._show_last_steps()
        _tell(f"The task's state is: {data['state']}.")

    def _show_last_steps(self) -> None:
        try:
            self._show(self._client.call("get_run", runId=self._run_id, wait=False))
        except BrowserBridgeError as error:
            self._show(error.data or {})

    def _handle_unfinished(self, error: BrowserBridgeError) -> None:
        self._show(error.data or {})
        if error.code == ErrorCode.INPUT_REQUIRED:
            self._answer(error.details["question"])
        elif error.code != ErrorCode.STILL_RUNNING:
            raise _failure(error)

    def _show(self, data: Json) -> None:
        for number, step in enumerate(data.get("steps", []), data.get("omitted", 0) + 1):
            if number > self._steps_shown:
                self._steps_shown = number
                _tell(f"{number:3}. {step}")
        is_asking = data.get("state") == ErrorCode.APPROVAL_PENDING
        notice = f"     Waiting for you, in the browser: {data['doing']}" if is_asking else ""
        if notice and notice != self._notice:
            _tell(notice)
        self._notice = notice

    def _answer(self, question: str) -> None:
        _tell(f"The task asks: {question}")
        print("> " if sys.stdin.isatty() else "", end="", file=sys.stderr, flush=True)
        if not sys.stdin.isatty() or not (answer := sys.stdin.readline()):
            raise CommandError(
                f"input_required: The task waits for an answer. Give it with: {own_command()} call "
                f"""respond '{{"runId":"{self._run_id}","answer":"…"}}'"""
            )
        try:
            self._client.call("respond", runId=self._run_id, answer=answer.strip(), wait=False)
        except BrowserBridgeError as error:
            # The next poll tells how the task stands.
            if not error.data:
                _tell(str(error))


@contextmanager
def _defer_ctrl_c() -> Iterator[None]:
    pressed: list[int] = []
    earlier = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)
    if pressed:
        raise KeyboardInterrupt


def _failure(error: BrowserBridgeError, more: str = "") -> CommandError:
    return CommandError(_printable(f"{error}{more}"))


def _tell(line: str) -> None:
    print(_printable(line), file=sys.stderr, flush=True)


def _printable(text: str) -> str:
    """A model wrote some of this after reading a page, so nothing in it may steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)

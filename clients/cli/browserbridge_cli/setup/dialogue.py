"""What `setup` and `uninstall` say and ask."""

import sys

import typer

from browserbridge_cli.terminal import say


class Dialogue:
    def __init__(self, yes: bool) -> None:
        self._yes = yes
        self.has_failed = False

    def agrees(self, question: str, default: bool) -> bool:
        """`--yes` answers this."""
        return self._yes or self.asks(question, default)

    def asks(self, question: str, default: bool) -> bool:
        """Only a person answers this. With nobody to ask, the answer is no."""
        is_attended = not self._yes and sys.stdin.isatty() and sys.stdout.isatty()
        return is_attended and typer.confirm(question, default)

    def done(self, part: str, detail: str) -> None:
        self._report("ok", part, detail)

    def left(self, part: str, detail: str) -> None:
        self._report("left", part, detail)

    def failed(self, part: str, detail: str) -> None:
        self.has_failed = True
        self._report("FAILED", part, detail)

    def _report(self, verdict: str, part: str, detail: str) -> None:
        say(f"{verdict:<7}{part:<16}{detail}")

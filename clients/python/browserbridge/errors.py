"""The one exception of a call that failed."""

from typing import Any


class BrowserBridgeError(Exception):
    """`code` is an `ErrorCode`, or one that a newer server added. `message` says what to do next.

    Attributes:
        step: The step that failed, from 0. The steps before it ran.
        changed: Whether the failed step had already altered the page.
        run_id: The run to wait for with `get_run`.
        data: What a failed batch did before it stopped, as it is on the wire.
        retry_after: The seconds to wait, when the server named them.
        details: The error's fields beside `code` and `message`, as they are on the wire.
    """

    def __init__(
        self,
        code: str,
        message: str,
        details: dict[str, Any] | None = None,
        data: dict[str, Any] | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(code, message)
        self.code = str(code)
        self.message = message
        self.details = details or {}
        self.step: int | None = self.details.get("step")
        self.changed: bool = self.details.get("changed", False)
        self.run_id: str | None = self.details.get("runId")
        self.data = data
        self.retry_after = retry_after

    def __str__(self) -> str:
        place = "" if self.step is None else f" at step {self.step}"
        return f"{self.code}{place}: {self.message}"

    def to_result(self) -> dict[str, Any]:
        error = {"code": self.code, "message": self.message, **self.details}
        return {"ok": False, "error": error, **({} if self.data is None else {"data": self.data})}

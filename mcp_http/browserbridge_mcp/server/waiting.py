"""Tells a model how to go on waiting, so that its client does not end the run meanwhile.

pydantic-ai ends a run at a tool's second `isError`, and Gemini CLI at the fifth identical call. The
Agents SDK drops the server's instructions. So a result that waits is no error, explains itself,
and hands over a next call that differs from the last.
"""

from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Json, Result
from browserbridge_mcp.relay.answers import UNFINISHED_CODES
from browserbridge_shared.errors import ErrorCode
from browserbridge_shared.ttl_cache import TtlCache

_SECONDS = 3600
_RUNS = 10_000
_ADVICE = "Nothing has failed, so do not start it again. Make the call in error.next, as it is."


def is_waiting(result: Result) -> bool:
    is_resumable = bool(result.body.get("error", {}).get("resumable"))
    is_unfinished = result.code in (*UNFINISHED_CODES, ErrorCode.INPUT_REQUIRED)
    return is_unfinished or is_resumable or bool(_advice(result))


def _advice(result: Result) -> str | None:
    """None unless there is a run of the agent's own to wait for."""
    if "runId" not in result.body.get("error", {}):
        return None
    if result.code == ErrorCode.BROWSER_BUSY:
        return "Wait with the call in error.next, and then repeat this one."
    return _ADVICE if result.code in UNFINISHED_CODES else None


class Polls:
    def __init__(self) -> None:
        # By agent and run. It keeps results apart also for a model that leaves `poll` out.
        self._counts: TtlCache[tuple[str, str], int] = TtlCache(_SECONDS, _RUNS)

    def with_next_call(self, call: Call, result: Result, arguments: Json) -> Json:
        """The result's body. If its run goes on, the error gains `next`."""
        error = result.body.get("error", {})
        if not (advice := _advice(result)):
            return result.body
        key = (call.agent.id, error["runId"])
        # The call before this one may have gone to another server.
        given = arguments.get("poll")
        poll = max(self._counts.get(key) or 0, given if isinstance(given, int) else 0) + 1
        self._counts.put(key, poll)
        following = {"runId": error["runId"], "poll": poll}
        if browser_id := arguments.get("browserInstanceId"):
            following["browserInstanceId"] = browser_id
        additions = {
            "message": f"{error['message']} {advice}",
            "next": {"tool": "get_run", "arguments": following},
        }
        return result.body | {"error": error | additions}

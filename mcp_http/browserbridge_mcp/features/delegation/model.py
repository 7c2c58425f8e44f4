"""Asks the model on behalf of a task, within that task's budgets."""

from typing import Any

from browserbridge_mcp.features.delegation.endpoint import Endpoint
from browserbridge_mcp.features.delegation.replies import Reply, read_reply
from browserbridge_mcp.features.delegation.task import Task
from browserbridge_mcp.features.delegation.text_size import estimate_tokens
from browserbridge_shared.json_text import dump_json

# Many hosted models write no more at once.
REPLY_TOKENS = 4096


class Model:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._endpoint = Endpoint(task.settings)

    async def reply_to(self, messages: list[dict[str, Any]], **options: Any) -> Reply:
        task, request = self._task, {"messages": messages, **options}
        asked = estimate_tokens(dump_json(request))
        task.check_token_budget(asked)
        await task.checkpoint()
        completion = await task.unless_ended(self._endpoint.complete(request))
        reply = read_reply(completion)
        task.report.tokens += reply.tokens or asked + estimate_tokens(dump_json(completion))
        return reply

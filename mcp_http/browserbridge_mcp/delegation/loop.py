"""The agent loop: the model picks a call, the workplace makes it, until the model says done."""

from dataclasses import replace
from typing import Any

from browserbridge_mcp.delegation import briefing
from browserbridge_mcp.delegation.circles import Circles
from browserbridge_mcp.delegation.conversation import Conversation
from browserbridge_mcp.delegation.endpoint import ContextExceeded
from browserbridge_mcp.delegation.mending import mend_call
from browserbridge_mcp.delegation.model import REPLY_TOKENS, Model
from browserbridge_mcp.delegation.replies import Reply, ToolCall
from browserbridge_mcp.delegation.sizes import clip, estimate_tokens
from browserbridge_mcp.delegation.task import Task
from browserbridge_mcp.delegation.witness import Witness
from browserbridge_mcp.delegation.workplace import Workplace
from browserbridge_mcp.tools.arguments import parse_arguments
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json

Json = dict[str, Any]

MISTAKES_IN_A_ROW = 4
ROUNDS_OF_A_CIRCLE = 3

_SHRINKINGS = 3
_REMARK_CHARS = 500
_PROSE_CHARS = 2000


class Mistake(Exception):
    """A call that cannot be made. The model is told why."""


class Loop:
    def __init__(self, task: Task, workplace: Workplace, goal: str, max_steps: int) -> None:
        self._task = task
        self._workplace = workplace
        self._max_steps = max_steps
        self._model = Model(task)
        self._circles = Circles()
        tools = [workplace.table[name] for name in briefing.BROWSER_TOOLS]
        if workplace.keeps_to_its_tabs:
            tools = [tool for tool in tools if tool.name != "list_tabs"]
        # More than it is shown: the token's scope, not this list, is what refuses an action.
        self._callable = [tool.name for tool in tools]
        offered = [tool for tool in tools if tool.is_for(task.agent)]
        self._schemas = {tool.name: tool.input_schema for tool in offered}
        self._functions = briefing.functions_of(offered)
        context = task.settings.model_context_tokens
        self._reply_tokens = min(context // 5, REPLY_TOKENS)
        room = context - self._reply_tokens - estimate_tokens(dump_json(self._functions))
        self._conversation = Conversation(briefing.instructions_for(task.agent.scope), goal, room)
        self._witness = Witness(may_act=task.agent.scope == "act")
        self._doubts_told: set[str] = set()
        self._outcome: Json | None = None

    async def run(self) -> Json:
        mistakes = 0
        while self._outcome is None:
            reply, steps_before = await self._next_reply(), len(self._task.report.steps)
            complaint = await self._take_turn(reply)
            mistakes = 0 if len(self._task.report.steps) > steps_before else mistakes + 1
            if self._outcome is None and mistakes >= MISTAKES_IN_A_ROW:
                wrote = f" It wrote, unchecked: {clip(reply.text, 2000)}" if reply.text else ""
                raise BridgeError(
                    ErrorCode.INVALID_MODEL_REPLY,
                    f"The model made no valid tool call in {mistakes} replies, so it may be unfit "
                    f"for tools. It was last told: {clip(complaint, 200)}{wrote}",
                )
        return self._outcome

    async def _next_reply(self) -> Reply:
        for _ in range(_SHRINKINGS):
            try:
                return await self._model.reply_to(
                    self._conversation.messages(),
                    tools=self._functions,
                    tool_choice="required",
                    max_tokens=self._reply_tokens,
                )
            except ContextExceeded:
                self._conversation.room = self._conversation.tokens() * 2 // 3
        raise ContextExceeded

    async def _take_turn(self, reply: Reply) -> str:
        """Gives what was wrong with the reply, if anything."""
        # Without a call, it may be the answer, which the model is then asked to repeat.
        text, complaint = clip(reply.text, _REMARK_CHARS if reply.calls else _PROSE_CHARS), ""
        # A call that was cut off can be valid, and still lack the end of what was meant.
        if reply.is_cut_off or not reply.calls:
            complaint = "Your reply was cut off." if reply.is_cut_off else "That is no tool call."
            self._conversation.add_correction(
                text, reply.thinking, f"{complaint} {briefing.HOW_TO_GO_ON}"
            )
            return complaint
        results: list[tuple[ToolCall, Json]] = []
        for call in map(self._mended, reply.calls):
            try:
                if results and not _may_follow(*results[-1], call):
                    raise Mistake("Not run. Read the result before it first, then call again.")
                result = await self._make(call)
            except Mistake as mistake:
                complaint = complaint or str(mistake)
                result = BridgeError(ErrorCode.INVALID_TOOL_INPUT, str(mistake)).to_result()
            results.append((call, result))
        self._conversation.add_results(text, reply.thinking, results)
        return complaint

    def _mended(self, call: ToolCall) -> ToolCall:
        """The model is later shown its call in this form, and so learns it."""
        if call.arguments is None:
            return call
        name, arguments = mend_call(call.name, call.arguments, self._schemas)
        return replace(call, name=name, arguments=arguments)

    async def _make(self, call: ToolCall) -> Json:
        if call.name not in (*self._callable, "done", "ask_caller"):
            offered = ", ".join(entry["function"]["name"] for entry in self._functions)
            raise Mistake(f"There is no such tool. The tools are: {offered}.")
        if call.arguments is None:
            raise Mistake("The arguments are not a valid JSON object. Nothing ran.")
        if call.name == "done":
            return await self._finish(call.arguments)
        steps = self._task.report.steps
        if len(steps) >= self._max_steps:
            message = f"The task was not done after its {self._max_steps} steps. Raise maxSteps."
            raise BridgeError(ErrorCode.LIMIT_REACHED, message)
        if call.name == "ask_caller":
            result = await self._ask_caller(call.arguments)
        else:
            result = await self._workplace.call(call.name, self._sized(call.name, call.arguments))
            self._witness.note(call.name, result)
        rounds = self._circles.rounds_after(call.name, call.arguments, result)
        if rounds >= ROUNDS_OF_A_CIRCLE:
            message = f"The model made the same calls {rounds} times, with the same results."
            raise BridgeError(ErrorCode.LOOP_DETECTED, f"{message} Reword the task, or split it.")
        if len(steps) >= self._max_steps:
            return {"note": "That was your last step. Now call done.", **result}
        if rounds > 1:
            return {"note": "You did this before, with this result. Try another way.", **result}
        return result

    def _sized(self, name: str, arguments: Json) -> Json:
        """No result may crowd out the conversation."""
        most = min(max(self._conversation.room // 3, limits.MIN_TOKENS), limits.RESULT_TOKENS)
        asked = arguments.get("maxTokens")
        wanted = asked if isinstance(asked, int) else limits.DEFAULT_TOKENS
        is_over = name in ("observe", "act") and wanted > most
        return {**arguments, "maxTokens": most} if is_over else arguments

    async def _ask_caller(self, arguments: Json) -> Json:
        try:
            question = parse_arguments(briefing.AskCaller, arguments).question
        except BridgeError as error:
            raise Mistake(error.body.message) from None
        answer = await self._task.ask_caller(question)
        self._task.report.steps.append("ask_caller → answered")
        return {"ok": True, "callerSays": answer}

    async def _finish(self, arguments: Json) -> Json:
        if not isinstance(answer := arguments.get("answer", ""), str):
            arguments = {**arguments, "answer": dump_json(answer)}
        try:
            done = parse_arguments(briefing.Done, arguments)
        except BridgeError as error:
            raise Mistake(error.body.message) from None
        if not done.success:
            raise BridgeError(ErrorCode.TASK_FAILED, f"The model gave up, and says: {done.answer}")
        objection, caution = self._witness.objection(), self._witness.caution()
        if (doubt := objection or caution) and doubt not in self._doubts_told:
            self._doubts_told.add(doubt)
            raise Mistake(f"{doubt} {briefing.THINK_AGAIN}")
        if objection:
            message = f"{objection} So the model is not believed. It says: {done.answer}"
            raise BridgeError(ErrorCode.TASK_FAILED, message)
        await self._task.checkpoint()
        self._outcome = {"answer": done.answer, **({"caution": caution} if caution else {})}
        return {"ok": True}


def _may_follow(earlier: ToolCall, result: Json, call: ToolCall) -> bool:
    """Of several calls at once, only calls to the browser run, up to the first failure."""
    return bool(result["ok"]) and {earlier.name, call.name} <= set(briefing.BROWSER_TOOLS)

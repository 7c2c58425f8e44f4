"""The agent loop: the model picks a tool call and the session makes it, until the model is done."""

from dataclasses import replace

from browserbridge_mcp.core.arguments import Parsed, parse_arguments
from browserbridge_mcp.core.dispatch import describe_meant_tool
from browserbridge_mcp.core.results import Json
from browserbridge_mcp.core.text_size import clip, estimate_tokens
from browserbridge_mcp.features.delegation import system_prompt
from browserbridge_mcp.features.delegation.argument_repair import repair_call
from browserbridge_mcp.features.delegation.browser_session import BrowserSession
from browserbridge_mcp.features.delegation.conversation import Conversation
from browserbridge_mcp.features.delegation.endpoint import ContextExceeded
from browserbridge_mcp.features.delegation.loop_detection import LoopDetector
from browserbridge_mcp.features.delegation.replies import Reply, ToolCall
from browserbridge_mcp.features.delegation.success_check import SuccessCheck
from browserbridge_mcp.features.delegation.task import REPLY_TOKENS, Task
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json

MAX_INVALID_REPLIES = 4
MAX_REPEATS = 3

_CONTEXT_RETRIES = 3
_REMARK_CHARS = 500
_PROSE_CHARS = 2000


class InvalidToolCall(Exception):
    """A call that cannot be made. The model is told why."""


class AgentLoop:
    def __init__(self, task: Task, session: BrowserSession, goal: str, max_steps: int) -> None:
        self._task = task
        self._session = session
        self._max_steps = max_steps
        self._loop_detector = LoopDetector()
        tools = [session.table[name] for name in system_prompt.BROWSER_TOOLS]
        if session.is_tab_restricted:
            tools = [tool for tool in tools if tool.name != "list_tabs"]
        # This includes tools that are not offered, since the token's scope refuses an action.
        self._callable = [tool.name for tool in tools]
        offered = [tool for tool in tools if tool.is_for(task.agent)]
        self._offered = {tool.name: tool for tool in offered}
        self._functions = system_prompt.functions_of(offered)
        context = task.settings.model_context_tokens
        self._reply_tokens = min(context // 5, REPLY_TOKENS)
        budget = context - self._reply_tokens - estimate_tokens(dump_json(self._functions))
        self._conversation = Conversation(
            system_prompt.instructions_for(task.agent.scope), goal, budget
        )
        self._success_check = SuccessCheck(may_act=task.agent.scope == "act")
        self._warnings_sent: set[str] = set()
        self._outcome: Json | None = None

    async def run(self) -> Json:
        invalid_replies = 0
        while self._outcome is None:
            reply, steps_before = await self._next_reply(), len(self._task.report.steps)
            complaint = await self._take_turn(reply)
            invalid_replies = (
                0 if len(self._task.report.steps) > steps_before else invalid_replies + 1
            )
            if self._outcome is None and invalid_replies >= MAX_INVALID_REPLIES:
                wrote = f" It wrote, unchecked: {clip(reply.text, 2000)}" if reply.text else ""
                raise BridgeError(
                    ErrorCode.INVALID_MODEL_REPLY,
                    f"The model made no valid tool call in {invalid_replies} replies, so it may "
                    f"be unfit for tools. It was last told: {clip(complaint, 200)}{wrote}",
                )
        return self._outcome

    async def _next_reply(self) -> Reply:
        for _ in range(_CONTEXT_RETRIES):
            try:
                return await self._task.ask_model(
                    self._conversation.messages(),
                    tools=self._functions,
                    tool_choice="required",
                    max_tokens=self._reply_tokens,
                )
            except ContextExceeded:
                self._conversation.budget = self._conversation.tokens() * 2 // 3
        raise ContextExceeded

    async def _take_turn(self, reply: Reply) -> str:
        """Gives what was wrong with the reply, if anything."""
        # Without a call, it may be the answer, which the model is then asked to repeat.
        text, complaint = clip(reply.text, _REMARK_CHARS if reply.calls else _PROSE_CHARS), ""
        # A call that was cut off can be valid, and still lack the end of what was meant.
        if reply.is_cut_off or not reply.calls:
            complaint = "Your reply was cut off." if reply.is_cut_off else "That is no tool call."
            self._conversation.add_correction(
                text, reply.thinking, f"{complaint} {system_prompt.NO_CALL_CORRECTION}"
            )
            return complaint
        results: list[tuple[ToolCall, Json]] = []
        for call in map(self._repaired, reply.calls):
            try:
                if results and not _may_follow(*results[-1], call):
                    raise InvalidToolCall(
                        "Not run. Read the result before it first, then call again."
                    )
                result = await self._execute(call)
            except InvalidToolCall as invalid:
                complaint = complaint or str(invalid)
                result = BridgeError(ErrorCode.INVALID_TOOL_INPUT, str(invalid)).to_result()
            results.append((call, result))
        self._conversation.add_results(text, reply.thinking, results)
        return complaint

    def _repaired(self, call: ToolCall) -> ToolCall:
        """The model later sees its call in the repaired form, and so learns that form."""
        if call.arguments is None:
            return call
        name, arguments = repair_call(call.name, call.arguments, self._offered)
        return replace(call, name=name, arguments=arguments)

    async def _execute(self, call: ToolCall) -> Json:
        if call.name not in (*self._callable, "done", "ask_caller"):
            offered = ", ".join(entry["function"]["name"] for entry in self._functions)
            meant = describe_meant_tool(self._offered, call.name, call.arguments)
            raise InvalidToolCall(f"There is no such tool. The tools are: {offered}.{meant}")
        if call.arguments is None:
            raise InvalidToolCall("The arguments are not a valid JSON object. Nothing ran.")
        if call.name == "done":
            return await self._finish(call.arguments)
        steps = self._task.report.steps
        if len(steps) >= self._max_steps:
            message = f"The task was not done after its {self._max_steps} steps. Raise maxSteps."
            raise BridgeError(ErrorCode.LIMIT_REACHED, message)
        if call.name == "ask_caller":
            result = await self._ask_caller(call.arguments)
        else:
            result = await self._session.call(
                call.name, self._with_token_limit(call.name, call.arguments)
            )
            self._success_check.note(call.name, call.arguments, result)
        repeats = self._loop_detector.repeats_after(call.name, call.arguments, result)
        if repeats >= MAX_REPEATS:
            message = f"The model made the same calls {repeats} times, with the same results."
            raise BridgeError(ErrorCode.LOOP_DETECTED, f"{message} Reword the task, or split it.")
        if len(steps) >= self._max_steps:
            return {"note": "That was your last step. Now call done.", **result}
        if repeats > 1:
            return {"note": "You did this before, with this result. Try another way.", **result}
        return result

    def _with_token_limit(self, name: str, arguments: Json) -> Json:
        """Caps `maxTokens`, so that no result pushes the conversation out of the context."""
        most = min(max(self._conversation.budget // 3, limits.MIN_TOKENS), limits.RESULT_TOKENS)
        asked = arguments.get("maxTokens")
        wanted = asked if isinstance(asked, int) else limits.DEFAULT_TOKENS
        is_over = name in ("observe", "act") and wanted > most
        return {**arguments, "maxTokens": most} if is_over else arguments

    async def _ask_caller(self, arguments: Json) -> Json:
        question = _parse(system_prompt.AskCaller, arguments).question
        answer = await self._task.ask_caller(question)
        self._task.report.steps.append("ask_caller → answered")
        return {"ok": True, "callerSays": answer}

    async def _finish(self, arguments: Json) -> Json:
        if not isinstance(answer := arguments.get("answer", ""), str):
            arguments = {**arguments, "answer": dump_json(answer)}
        done = _parse(system_prompt.Done, arguments)
        if not done.success:
            raise BridgeError(ErrorCode.TASK_FAILED, f"The model gave up, and says: {done.answer}")
        objection, caution = self._success_check.objection(), self._success_check.caution()
        if (warning := objection or caution) and warning not in self._warnings_sent:
            self._warnings_sent.add(warning)
            raise InvalidToolCall(f"{warning} {system_prompt.SUCCESS_CORRECTION}")
        if objection:
            message = f"{objection} So the model is not believed. It says: {done.answer}"
            raise BridgeError(ErrorCode.TASK_FAILED, message)
        await self._task.checkpoint()
        caution = f"{caution} {self._success_check.last_words()}".strip()
        self._outcome = {"answer": done.answer, **({"caution": caution} if caution else {})}
        return {"ok": True}


def _may_follow(earlier: ToolCall, result: Json, call: ToolCall) -> bool:
    """Of several calls at once, only calls to the browser run, up to the first failure."""
    return bool(result["ok"]) and {earlier.name, call.name} <= set(system_prompt.BROWSER_TOOLS)


def _parse(model: type[Parsed], arguments: Json) -> Parsed:
    try:
        return parse_arguments(model, arguments)
    except BridgeError as error:
        raise InvalidToolCall(error.body.message) from None

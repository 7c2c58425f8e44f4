"""Runs a flow's steps as one batch, and says why it failed."""

import asyncio
import logging
from typing import Any

from pydantic import Field

from browserbridge_mcp.answers import Result, result_of
from browserbridge_mcp.browser import Browser
from browserbridge_mcp.call import Call
from browserbridge_mcp.flows.hiding import hide_flow_secrets, remember_secret
from browserbridge_mcp.flows.secrets import LONGEST_SECRET
from browserbridge_mcp.tools import diagnosing
from browserbridge_mcp.tools.acting import ActArguments, prepare_batch
from browserbridge_mcp.tools.step_arguments import StepArgument
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.page_messages import Answer, PerformAction
from browserbridge_shared.steps import SECRET_RESTRICTION, Phrase, Step

_DIAGNOSIS_SECONDS = 15
# The page is not the cause, and a diagnosis could ask the person a second time.
_NOT_DIAGNOSED = (
    ErrorCode.STILL_RUNNING,
    ErrorCode.APPROVAL_PENDING,
    ErrorCode.APPROVAL_DENIED,
    ErrorCode.PERMISSION_DENIED,
    ErrorCode.STOPPED_BY_USER,
    ErrorCode.ABORTED,
)

_log = logging.getLogger(__name__)


class SecretStepArgument(StepArgument):
    bound_to: Phrase | None = Field(default=None, alias="secretOrigin", exclude=True)


class FlowArguments(ActArguments):
    steps: list[SecretStepArgument] = Field(  # type: ignore[assignment]
        min_length=1, max_length=limits.STEPS
    )


async def prepare_flow(call: Call, arguments: FlowArguments) -> tuple[Browser, PerformAction]:
    browser, batch = await prepare_batch(call, arguments)
    for index, given in enumerate(arguments.steps):
        if given.bound_to:
            remember_secret((given.value or "")[:LONGEST_SECRET])
            bound = given.to_wire() | {"secretOrigin": given.bound_to}
            batch.steps[index] = Step.model_validate(bound)
            batch.requires = [SECRET_RESTRICTION]
    return browser, batch


async def diagnosed(browser: Browser, answer: Answer) -> Result:
    """The result of the batch, with `data.diagnosis` if it failed on a page."""
    result, data = result_of(answer), answer.data or {}
    is_on_page = answer.error and answer.error.code not in _NOT_DIAGNOSED and data.get("url")
    if is_on_page and not data.get("repeated"):
        result.body["data"] = data | {"diagnosis": await _diagnosis(browser, data.get("tabId"))}
    return result


async def _diagnosis(browser: Browser, tab_id: object) -> dict[str, Any]:
    """Whatever goes wrong here, the flow's own failure must still be told."""
    call = browser.call
    try:
        arguments = diagnosing.DiagnoseArguments.model_validate(
            {"browserInstanceId": browser.id, "tabId": tab_id, "topic": "why_failed"}
        )
        async with asyncio.timeout(min(_DIAGNOSIS_SECONDS, call.seconds_left())):
            body = (await diagnosing.diagnose(call, arguments)).body
        if body["ok"]:
            found = body["data"]
            evidence = [hide_flow_secrets(line) for line in found.get("evidence", [])]
            verdict = hide_flow_secrets(found["verdict"])
            return {"verdict": verdict, "evidence": evidence, "next": found.get("next", "")}
        code = body["error"]["code"]
    except BridgeError as error:
        code = error.body.code
    except TimeoutError:
        code = ErrorCode.TIMEOUT
    except Exception as error:
        _log.error("The diagnosis of a flow failed with %s.", type(error).__name__)
        code = ErrorCode.INTERNAL_ERROR
    return {"verdict": "not_observed", "evidence": [f"The diagnosis failed: {code}."]}

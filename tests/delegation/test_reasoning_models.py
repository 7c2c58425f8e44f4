"""A model that takes tools only with `reasoning_effort` set to `none`."""

import httpx2
import pytest

from browserbridge_cli.doctor_checks import check_model
from browserbridge_shared.settings import Settings
from tests.support.scripted_model import MOCK_THE_MODEL, WITH_MODEL, calls, done, says

pytestmark = [MOCK_THE_MODEL, pytest.mark.asyncio(loop_scope="module")]


def reasoning_model(reply, has_param=True):
    """It refuses what gpt-5.6 refuses. The field is named in `param`, or else in the message."""

    def answer(request):
        if "max_tokens" in request:
            param, message = "max_tokens", "Use 'max_completion_tokens' instead."
        elif "temperature" in request:
            param, message = "temperature", "Only the default temperature is supported."
        elif "tools" in request and request.get("reasoning_effort") != "none":
            param, message = "reasoning_effort", "To use tools, set reasoning_effort to 'none'."
        else:
            return reply
        error = {"message": "No.", "param": param} if has_param else {"message": message}
        return httpx2.Response(400, json={"error": error})

    return answer


@pytest.mark.parametrize("has_param", [True, False])
async def test_a_task_runs_on_a_model_that_takes_tools_only_without_reasoning(
    node, browser, model, has_param
):
    look = reasoning_model(calls("observe"), has_param)
    model.replies(look, look, look, reasoning_model(done("Seen."), has_param))
    assert (await node.call("run_task", task="Look"))["data"]["answer"] == "Seen."
    efforts = [request.get("reasoning_effort") for request in model.requests]
    assert efforts == [None, None, "none", "none"]


async def test_doctor_tries_tools_and_a_pinned_effort_is_never_changed(model):
    model.replies(reasoning_model(says("OK"), has_param=False))
    assert (await check_model(Settings(**WITH_MODEL))).ok
    assert model.requests[-1]["reasoning_effort"] == "none"

    model.requests.clear()
    pinned = await check_model(Settings(**WITH_MODEL, model_reasoning_effort="low"))
    assert not pinned.ok and "set reasoning_effort to 'none'" in pinned.detail
    assert [request["reasoning_effort"] for request in model.requests] == ["low", "low"]

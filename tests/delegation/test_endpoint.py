"""The model's endpoint when it fails, and replies as models really write them."""

import asyncio
import time
from email.utils import formatdate

import httpx2
import pytest

from browserbridge_cli.doctor_checks import check_model
from browserbridge_mcp.features.delegation import endpoint
from browserbridge_mcp.features.delegation.endpoint import Endpoint, retry_after_seconds
from browserbridge_mcp.features.delegation.loop_detection import LoopDetector
from browserbridge_mcp.features.delegation.replies import json_in, read_reply
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.settings import Settings
from tests.support.scripted_model import (
    MODEL_KEY,
    MODEL_URL,
    WITH_MODEL,
    completion,
    says,
)

REQUEST = {"messages": [], "max_tokens": 9, "tool_choice": "required"}
LOOK = '{"name":"observe","arguments":{"mode":"text"}}'


def complete():
    return Endpoint(Settings(**WITH_MODEL)).complete(REQUEST)


def refusal(status, message="No.", **headers):
    return httpx2.Response(status, json={"error": {"message": message}}, headers=headers)


async def test_retry_after_is_waited_out(model, monkeypatch):
    waits, sleep, task = [], asyncio.sleep, asyncio.current_task()

    def skip_wait(seconds):
        # The shared test site runs in another thread, and sleeps too.
        if asyncio.current_task() is not task:
            return sleep(seconds)
        waits.append(seconds)
        return sleep(0)

    monkeypatch.setattr(endpoint, "RETRY_SECONDS", (1, 2, 4))
    monkeypatch.setattr(asyncio, "sleep", skip_wait)
    busy = refusal(429, **{"retry-after": "17"})
    model.replies(busy, httpx2.ConnectError("refused"), refusal(503), says("Hi"))
    assert await complete() == says("Hi")
    assert waits == [17, 2, 4]


def test_retry_after_is_seconds_or_a_date():
    assert 3000 < retry_after_seconds(formatdate(time.time() + 3600, usegmt=True)) <= 3600
    assert retry_after_seconds("Wed, 21 Oct 2015 07:28:00 GMT") == 0
    for header in ("", "soon", "-5", "nan", "Wed, 21 Oct 99999999999 07:28:00 GMT"):
        assert retry_after_seconds(header) is None


@pytest.mark.parametrize(
    ("reply", "requests", "words"),
    [
        (refusal(429, **{"retry-after": "3600"}), 1, "a wait of 3600 s"),
        (refusal(500, f"Bearer {MODEL_KEY} broke it"), 3, "Bearer [key] broke it"),
        (refusal(401, f"Wrong key {MODEL_KEY[:9]}…"), 1, "BROWSERBRIDGE_MODEL_KEY"),
        (refusal(404, "model 'x' not found"), 1, "model 'x' not found"),
        (refusal(307, location=f"{MODEL_URL}/elsewhere"), 1, "not followed"),
        (httpx2.Response(400, json={"detail": "Not loaded"}), 1, "Not loaded"),
        (refusal(200, "No credit"), 1, "No credit"),
        (httpx2.Response(200, json={"error": {"message": "Busy", "code": 503}}), 3, "Busy"),
        (httpx2.Response(400, json={"error": {"code": "tool_use_failed"}}), 3, "HTTP 400"),
        (httpx2.ReadTimeout("slow"), 3, "ReadTimeout"),
        (httpx2.Response(200, text="<html>"), 1, "not answer with JSON"),
        (httpx2.Response(200, text=" " * 2**21), 1, "over 1 MiB"),
    ],
)
async def test_a_failure_names_its_cause_and_never_the_key(model, reply, requests, words):
    model.replies(reply)
    with pytest.raises(BridgeError) as caught:
        await complete()
    assert words in str(caught.value)
    assert MODEL_KEY[:9] not in str(caught.value)
    assert len(model.requests) == requests


async def test_fields_that_an_endpoint_refuses_are_left_out(model):
    renamed = refusal(400, "Use 'max_completion_tokens' instead.")
    model.replies(renamed, refusal(400, "tool_choice is not supported"), says(MODEL_KEY))
    assert await complete() == says("[key]")
    assert model.requests[-1] == {"model": "scripted", "messages": [], "max_completion_tokens": 9}


async def test_an_endpoint_that_refuses_every_effort_is_asked_twice(model):
    model.replies(refusal(400, "reasoning_effort is wrong"))
    with pytest.raises(BridgeError, match="reasoning_effort is wrong"):
        await complete()
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    "message",
    [
        {"tool_calls": [{"function": {"name": "observe", "arguments": {"mode": "text"}}}]},
        {"tool_calls": {"id": 3, "name": "observe", "arguments": '"{\\"mode\\":\\"text\\"}"'}},
        {"content": f"<think>Not {{}}</think>\n<tool_call>{LOOK}</tool_call>", "tool_calls": []},
        {"content": f"Hm.</think>```json\n{LOOK}\n```"},
        {"content": [{"type": "text", "text": LOOK}]},
        {"content": f"[TOOL_CALLS] [{LOOK}]"},
        {"content": f'<|python_tag|>{{"type":"function",{LOOK[1:]}'},
        {"content": f'{{"type":"function","function":{LOOK}}}'},
        {"content": LOOK.replace("observe", "functions.observe<|channel|>commentary")},
    ],
)
def test_a_call_is_understood_in_each_form(message):
    (call,) = read_reply(completion(message)).calls
    assert (call.name, call.arguments, len(call.id)) == ("observe", {"mode": "text"}, 9)


def test_a_quoted_call_is_none_and_junk_is_no_crash():
    for text in (f"The page says: ```{LOOK}```", f"<think>{LOOK}", "", "[]", "null"):
        assert read_reply(says(text)).calls == []
    junk = [None, 5, {"function": {"name": "act", "arguments": "[1]"}}]
    assert [call.arguments for call in read_reply(completion({"tool_calls": junk})).calls][
        2
    ] is None
    for body in (None, {}, {"choices": []}, {"choices": [{"message": "Hi"}]}):
        with pytest.raises(BridgeError, match="not a chat completion"):
            read_reply(body)


def test_json_is_found_amid_prose_unless_that_is_a_guess():
    for text in ("Here it is:\n[1,\n2]\nAnything else?", "```JSON\n[1, 2]\n```"):
        assert json_in(text) == [1, 2]
    for text in ("None, so not [1]", "[1] is a footnote", "[1]\nor else\n[2]", "Here:\n[1, 2"):
        with pytest.raises(BridgeError):
            json_in(text)


async def test_doctor_asks_the_model_once(model):
    whole_address = Settings(**WITH_MODEL | {"model_url": f"{MODEL_URL}/chat/completions"})
    model.replies(says("OK"), refusal(503, "Loading"))
    assert (await check_model(whole_address)).ok
    broken = await check_model(whole_address)
    assert not broken.ok and "Loading" in broken.detail
    unused = await check_model(Settings(**WITH_MODEL | {"tool_profile": "default"}))
    assert not unused.ok and "BROWSERBRIDGE_TOOL_PROFILE=full" in unused.detail
    assert len(model.requests) == 2


def test_a_circle_is_the_same_calls_with_the_same_results():
    paging, reloading = LoopDetector(), LoopDetector()
    assert [paging.repeats_after("act", "next", f"Page {n}") for n in range(5)] == [1] * 5
    views = [{"view": f"Shop\ne{n} button Pay", "cursor": f"c{n}.1"} for n in range(3)]
    assert [reloading.repeats_after("act", "reload", view) for view in views] == [1, 2, 3]

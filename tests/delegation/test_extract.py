import json
import re

import pytest

from browserbridge_mcp.core.text_size import estimate_tokens
from browserbridge_mcp.features.delegation import schemas
from browserbridge_mcp.features.delegation.chunking import split_text
from browserbridge_mcp.features.delegation.task_manager import TaskManager
from browserbridge_shared.errors import BridgeError
from tests.support.scripted_browser import failure, ok
from tests.support.scripted_model import MOCK_THE_MODEL, says

pytestmark = [MOCK_THE_MODEL, pytest.mark.asyncio(loop_scope="module")]

NUMBER = {"type": "integer"}
TOTAL = {"type": "object", "properties": {"total": NUMBER}, "required": ["total"]}
ORDERS = {
    "type": "object",
    "properties": {
        "total": NUMBER,
        "note": {"type": "string"},
        "ids": {"type": "array", "items": {"$ref": "#/$defs/id"}},
    },
    "required": ["total", "ids"],
    "$defs": {"id": NUMBER},
}
ROWS = [f"Order {number} " + "word " * 50 for number in range(100)]


def ids_in(request):
    return [int(found) for found in re.findall(r"Order (\d+)", request["messages"][1]["content"])]


def extract(node, schema):
    return node.call("extract", instruction="The orders", schema=schema)


@pytest.fixture
def long_page(browser):
    first = ok(tabId=4, view="\n".join(ROWS[:30]), cursor="c1.30")
    browser.answers("observe", first, ok(tabId=4, url="u", view="\n".join(ROWS[30:])))


async def test_every_row_of_a_long_page_arrives_once(node, browser, model, long_page):
    def read(request):
        if "untrustedParts" in request["messages"][1]["content"]:
            return says({"total": 100, "ids": [7]})
        if len(ids := ids_in(request)) > 60:
            return says('{"ids":[0,1', "length")
        return says({"ids": ids, "total": len(ids), "note": None})

    model.replies(read)
    data = (await extract(node, ORDERS))["data"]
    assert (data["tabId"], data["value"]) == (4, {"total": 100, "ids": list(range(100))})
    assert [request.get("cursor") for request in browser.requests] == [None, "c1.30"]
    assert {request["agent"]["scope"] for request in browser.requests} == {"read"}
    assert not any("tools" in request for request in model.requests)
    browser.answers("get_run", ok(runs=[]))
    assert (await node.call("get_run"))["data"] == {"runs": []}


async def test_the_model_chooses_only_from_a_list_that_is_too_long(node, model, long_page):
    best = {"type": "array", "maxItems": 1}
    tags = {"anyOf": [{"type": "array", "uniqueItems": True}, {"type": "null"}]}
    one, two = {"best": [1], "tags": ["a", "b"]}, {"best": [2], "tags": ["b", "c"]}
    model.replies(says(one), says(two), says({"best": [2], "tags": []}))
    result = await extract(node, {"properties": {"best": best, "tags": tags}})
    assert result["data"]["value"] == {"best": [2], "tags": ["a", "b", "c"]}
    assert '{"best":[1],"tags":"(2 items)"}' in model.last_heard()


async def test_a_list_is_taken_out_of_its_wrapper(node, model, long_page):
    model.replies(says({"orders": [1]}), says({"orders": [9], "more": [9]}), says([2]))
    assert (await extract(node, {"type": "array"}))["data"]["value"] == [1, 2]


async def test_a_part_that_fails_is_not_skipped(node, model, long_page):
    model.replies(says({"notOnPage": "no orders"}), says("Sorry."))
    error = (await extract(node, ORDERS))["error"]
    assert error["code"] == "extraction_failed"
    assert "3 tries, for part 2 of 2" in error["message"]


async def test_what_no_part_has_is_not_asked_for_again(node, model, long_page):
    model.replies(says({"ids": [1]}), says({"notOnPage": "no orders"}))
    assert "'total' is a required property" in (await extract(node, ORDERS))["error"]["message"]
    assert len(model.requests) == 2


async def test_a_misfit_is_retried_with_its_fault_and_slow_work_is_a_run(
    node, browser, model, monkeypatch
):
    browser.answers("observe", ok(view="Total: 12"))
    model.replies(says({"total": "twelve"}), says('Here:\n```json\n{"total": 12}\n```'))
    wait = TaskManager.wait_for_own
    monkeypatch.setattr(TaskManager, "wait_for_own", lambda *given: wait(*given[:-1], seconds=0))
    error = (await extract(node, TOTAL))["error"]
    assert error["code"] == "still_running"
    assert (await node.call("get_run", runId=error["runId"]))["data"]["value"] == {"total": 12}
    assert "$.total: 'twelve' is not of type 'integer'" in model.last_heard()


async def test_a_page_that_lacks_it_or_cannot_be_read_is_an_error(node, browser, model):
    browser.answers(
        "observe", ok(view="Hello"), ok(view="A", cursor="c"), failure("invalid_cursor")
    )
    model.replies(says({"notOnPage": "no total"}))
    assert "no total" in (await extract(node, TOTAL))["error"]["message"]
    assert (await extract(node, TOTAL))["error"]["code"] == "invalid_cursor"
    assert len(model.requests) == 1


async def test_a_bad_schema_is_refused_before_anything_is_read(node, browser, model):
    for schema in (
        {"type": "text"},
        {"pattern": "("},
        {"pattern": "a{99999999999999999999}"},
        {"$schema": []},
        {"$schema": "http://["},
        {"$ref": "#/$defs/absent"},
        {"items": {"$ref": f"{node.settings.mcp_url}/schema.json"}},
        {"description": "x" * 20_000},
    ):
        assert (await extract(node, schema))["error"]["code"] == "invalid_tool_input", schema
    assert browser.requests == model.requests == []


async def test_a_schema_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(schemas, "CHECK_SECONDS", 0.2)
    for schema in ({"pattern": "^(a+)+$"}, {"$ref": "#"}):
        with pytest.raises(BridgeError, match="could not be applied"):
            await schemas.problems_of(schema, "a" * 60 + "!")


async def test_parts_fit_and_lose_nothing():
    head = ["| Name | Price |", "|---|---|"]
    rows = [f"| Item {number} | {number} |" for number in range(200)]
    parts = [part.split("\n") for part in split_text("\n".join(head + rows), 200)]
    assert all(part[:2] == head for part in parts)
    assert [row for part in parts for row in part[2:]] == rows

    cards = "\n".join(f"## Card {number}\nPrice\nStock\nColour" for number in range(50))
    assert all(part.startswith("## ") for part in split_text(cards, 100))
    for text in ("word " * 999, "字" * 999, json.dumps(list(range(999)))):
        parts = split_text(text, 100)
        assert max(map(estimate_tokens, parts)) <= 100
        assert "".join(parts).replace("\n", "") == text

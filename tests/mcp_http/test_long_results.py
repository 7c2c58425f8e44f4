"""No MCP result is over the limit, and its cursors give the rest. `stack.call` checks the size."""

import json
import random
from contextlib import AsyncExitStack

import pytest

from browserbridge_mcp.core.splitting import size_of, split_result
from browserbridge_mcp.store import uploads
from browserbridge_shared import limits
from tests.support.long_results import joined, without_paging
from tests.support.scripted_browser import failure, ok
from tests.support.servers import PAIRING_TOKEN
from tests.support.wire_peer import WirePeer

HARD = 'a "quoted" C:\\path 漢字 👩‍👩‍👧 \x01\u2028\n'
CLICK = {"steps": [{"action": "click", "text": "Pay"}]}


async def later_pages(stack, result, tool="observe"):
    pages, data = [], result["data"]
    while "more" in data:
        assert f"Call {tool} " in data["more"]
        pages.append(data := (await stack.call(tool, cursor=data["cursor"]))["data"])
    return pages


def random_value(chance, size):
    kind = chance.choice(["text", "list", "object"]) if size > 30 else "small"
    if kind == "small":
        return chance.choice([1, None, True, "", [], {}, HARD])
    if kind == "text":
        return chance.choice([HARD, "x", "😀", '"']) * (size // 20)
    count = chance.choice([1, 2, 3, 40])
    members = [random_value(chance, int(size / count * chance.uniform(0, 2))) for _ in range(count)]
    return members if kind == "list" else {f"k{at}": each for at, each in enumerate(members)}


def test_any_value_splits_into_pages_that_fit_and_join_up():
    chance, splits = random.Random(1), 0
    for _ in range(25):
        data = {name: random_value(chance, 150_000) for name in ("one", "other")}
        error = {"code": "script_error", "step": 3, "message": HARD * chance.choice([1, 2000])}
        first, later = split_result({"ok": False, "error": error, "data": data})
        assert max(map(size_of, [first, *later])) <= limits.RESULT_BYTES - 300
        assert (first["error"]["code"], first["error"]["step"]) == ("script_error", 3)
        assert joined(first, later) == data | {"error": error}
        splits += any("continues" in page for page in later)
    assert splits > 2


def test_a_name_that_fits_no_page_comes_as_text():
    value = {"n" * 80_000: 1}
    first, later = split_result(ok(tabId=1, value=value))
    assert max(map(size_of, [first, *later])) <= limits.RESULT_BYTES - 300
    assert json.loads(joined(first, later)["restAsJson"]) == {"value": value}


@pytest.mark.parametrize(
    ("tool", "arguments", "request_type", "data"),
    [
        (
            "list_tabs",
            {},
            "list_tabs",
            {"tabs": [{"tabId": n, "title": HARD} for n in range(1500)]},
        ),
        ("get_run", {"runId": "r1"}, "get_run", {"value": {"rows": [HARD * 3000, 7]}}),
        ("observe", {}, "observe", {"tabId": 1, "view": "漢" * 30_000}),
    ],
)
async def test_the_cursors_give_the_whole_result(
    stack, browser, tool, arguments, request_type, data
):
    browser.answers(request_type, ok(**data))
    first = await stack.call(tool, **arguments)
    # The rest is in the store, and so within reach of any server.
    await stack.server.restart()
    assert joined(first, await later_pages(stack, first)) == data
    request = {"jsonrpc": "2.0", "id": 1, "method": tool, "params": arguments}
    assert (await stack.http.post("/rpc", json=request)).json()["result"] == ok(**data)


async def test_an_outcome_stays_in_the_first_page_and_its_cursor_leads_on(stack, browser):
    data = {"reads": [HARD * 2000], "effects": {"sent": ["POST /pay"]}, "cursor": "c1.2"}
    failed = failure("target_not_found", step=2)
    browser.answers("perform_action", failed | {"data": data})
    first = await stack.call("act", **CLICK)
    assert (first["error"], first["data"]["effects"]) == (failed["error"], data["effects"])
    later = await later_pages(stack, first)
    assert joined(first, later) == without_paging(data) | {"error": failed["error"]}
    assert later[-1]["cursor"] == "c1.2"


async def test_a_full_store_costs_the_rest_but_not_the_outcome(stack, browser, monkeypatch):
    monkeypatch.setattr(uploads, "AGENT_QUOTA", uploads.Quota("Your share", 1, limits.MIB))
    await stack.http.post("/files?name=a.txt", content=b"a")
    browser.answers("perform_action", ok(reads=[HARD * 2000], effects={"navigated": True}))
    result = await stack.call("act", **CLICK)
    assert result["ok"] and result["data"]["effects"] == {"navigated": True}
    assert "could not be kept (rate_limited)" in result["data"]["more"]
    assert "cursor" not in result["data"]


async def test_a_resource_is_split_too(stack, browser):
    browser.answers("get_page_content", ok(index=1, content=HARD * 2000))
    async with stack.client() as client:
        (content,) = (await client.read_resource("browser://page/current/content/1")).contents
    assert len(content.text.encode()) <= limits.RESULT_BYTES
    first = json.loads(content.text)
    assert joined(first, await later_pages(stack, first))["content"] == HARD * 2000


async def test_a_long_list_of_browsers_goes_on_in_its_own_tool(stack):
    names = [f"{number:02}{'漢' * 190}" for number in range(40)]
    async with AsyncExitStack() as exits:
        for name in names:
            peer = await WirePeer.open(stack.settings.websocket_url)
            exits.push_async_callback(peer.socket.close)
            await peer.authenticate("extension", PAIRING_TOKEN)
            await peer.announce(name[:2], label=name, profileName=name)
        first = await stack.call("list_browsers")
    later = await later_pages(stack, first, "list_browsers")
    assert later
    assert [each["label"] for each in joined(first, later)["browsers"]] == names


async def test_a_cursor_opens_no_other_file_and_no_missing_page(stack, browser):
    upload = (await stack.http.post("/files?name=a.txt", content=b"{}")).json()["data"]["id"]
    browser.answers("observe", ok(view="x" * 50_000))
    file_id = (await stack.call("observe"))["data"]["cursor"].partition(".")[0]
    for cursor in (f"{upload}.0", f"{file_id}.1", f"f{'0' * 24}.0"):
        assert (await stack.error("observe", cursor=cursor))["code"] == "invalid_cursor"


async def test_the_classic_reading_stops_at_the_chunks_that_fit(stack, browser):
    browser.answers("get_page_context", ok(url="https://a.example/", title="A"))
    browser.on(
        "get_page_content",
        lambda sent: ok(index=sent["index"], content="x" * 15_000, truncated=True),
    )
    data = (await stack.call("read_current_page", maxContentChunks=5))["data"]
    assert [chunk["index"] for chunk in data["content"]] == [1, 2]
    assert (data["contentTruncated"], data["nextContentIndex"]) == (True, 3)

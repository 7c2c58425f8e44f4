import json

import pytest
from mcp import MCPError

from tests.support.scripted_browser import failure, ok

CONTEXT = {"url": "https://mail.example/", "title": "Inbox", "tabId": 7}


def serve_chunks(browser, count):
    def chunk(request):
        index = request["index"]
        if index > count:
            return failure("invalid_index")
        return ok(index=index, content=f"part {index}", truncated=index < count)

    browser.answers("get_page_context", ok(**CONTEXT))
    browser.on("get_page_content", chunk)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_result_is_the_browsers_data_as_compact_json(stack, browser, mode):
    browser.answers("observe", ok(view="中文 \ud83d", empty=None))
    async with stack.client(mode) as client:
        assert "untrusted" in client.instructions
        result = await client.call_tool("observe", {"query": "Save", "maxTokens": 300, "ref": None})
    assert result.content[0].text == '{"ok":true,"data":{"view":"中文 \ufffd","empty":null}}'
    (request,) = browser.requests
    assert (request["query"], request["maxTokens"], request["timeoutMs"]) == ("Save", 300, 5000)
    assert (request["agent"]["id"], request["agent"]["name"]) == ("owner", "owner")
    assert browser.now() - 60_000 < request["deadline"] <= browser.now() + 5000


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
async def test_earlier_revisions_are_spoken(stack, revision):
    client = {"name": "old", "version": "1"}
    params = {"protocolVersion": revision, "capabilities": {}, "clientInfo": client}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}
    response = await stack.http.post("/mcp", json=request)
    assert response.json()["result"]["protocolVersion"] == revision


async def test_classic_actions_are_one_step_batches(stack, browser):
    control, within = {"controlId": "e2", "formId": "e1"}, {"ref": "e2", "within": "e1"}
    for tool, arguments, step in [
        ("click_element", {"id": "e3", "kind": "link"}, {"action": "click", "ref": "e3"}),
        ("fill_input", {**control, "text": ""}, {"action": "fill", **within, "value": ""}),
        (
            "set_checked",
            {**control, "checked": False},
            {"action": "check", **within, "checked": False},
        ),
        (
            "select_options",
            {"controlId": "e2", "values": [1]},
            {"action": "select", "ref": "e2", "values": ["1"]},
        ),
        (
            "fill_editable",
            {"id": "e4", "text": "Hi"},
            {"action": "fill", "ref": "e4", "value": "Hi"},
        ),
        ("submit_form", {"formId": "e1"}, {"action": "submit", "ref": "e1"}),
    ]:
        assert await stack.call(tool, **arguments, tabId=7, idempotencyKey=tool) == ok(browser="a")
        request = browser.requests[-1]
        assert (request["steps"], request["tabId"], request["idempotencyKey"]) == ([step], 7, tool)


async def test_a_failed_batch_keeps_its_error_and_its_data(stack, browser):
    answer = {
        **failure("ambiguous_target", step=1, refs=["e1"]),
        "data": {"tabId": 7, "delta": "+"},
    }
    browser.answers("perform_action", answer)
    assert await stack.call("act", steps=[{"action": "back"}] * 2) == answer


@pytest.mark.parametrize(
    ("arguments", "count", "indexes", "next_index"),
    [
        ({}, 3, [1], 2),
        ({"maxContentChunks": 5}, 3, [1, 2, 3], None),
        ({"maxContentChunks": 2}, 0, [], None),
        ({"maxContentChunks": 0}, 3, [], 1),
        ({"includeContent": False}, 3, [], None),
    ],
)
async def test_reading_follows_the_chunks_of_one_tab(
    stack, browser, arguments, count, indexes, next_index
):
    serve_chunks(browser, count)
    assert await stack.call("read_current_page", **arguments) == ok(
        untrusted=True,
        context=CONTEXT,
        content=[{"index": index, "content": f"part {index}"} for index in indexes],
        contentTruncated=next_index is not None,
        nextContentIndex=next_index,
    )
    assert all(request["tabId"] == 7 for request in browser.received("get_page_content"))


async def test_a_refused_chunk_fails_the_reading(stack, browser):
    serve_chunks(browser, 1)
    browser.answers("get_page_content", failure("permission_denied"))
    assert await stack.call("read_current_page") == failure("permission_denied")


async def test_resources(stack, browser):
    serve_chunks(browser, 2)
    async with stack.client() as client:

        async def read(path):
            result = await client.read_resource(f"browser://page/{path}")
            return json.loads(result.contents[0].text)

        (resource,) = (await client.list_resources()).resources
        template, _ = (await client.list_resource_templates()).resource_templates
        assert (resource.name, template.name) == ("current-page-context", "current-page-content")
        assert await read("current") == ok(**CONTEXT, untrusted=True)
        assert (await read("current/content/2"))["data"]["content"] == "part 2"
        assert (await read("current/content/3"))["error"]["code"] == "invalid_index"
        assert (await read("current/content/0"))["error"]["code"] == "invalid_index"
        assert (await read("current/content/one"))["error"]["code"] == "invalid_resource_uri"
        with pytest.raises(MCPError, match="invalid_resource_uri"):
            await read("other")


async def test_a_screenshot_is_an_image_beside_its_data(stack, browser):
    browser.answers("screenshot", ok(base64="aGk=", mimeType="image/png", scale=0.5))
    async with stack.client() as client:
        text, image = (await client.call_tool("screenshot", {"grid": True})).content
    assert json.loads(text.text) == ok(scale=0.5)
    assert (image.data, image.mime_type) == ("aGk=", "image/png")
    assert (browser.requests[0]["grid"], browser.requests[0]["timeoutMs"]) == (True, 15_000)


async def test_bad_arguments_are_a_result_and_nothing_is_sent(stack, browser):
    error = await stack.error("act", steps=[{"action": "back"}, {"action": "click"}])
    assert (error["code"], error["step"]) == ("invalid_tool_input", 1)
    assert (await stack.error("observe", selector="a"))["code"] == "invalid_tool_input"
    assert "observe" in (await stack.error("no_such_tool"))["message"]
    assert browser.requests == []


async def test_a_batch_that_fits_no_frame_names_the_limit(stack, browser):
    step = {"action": "fill", "label": "Body", "value": "x" * 100_000}
    error = await stack.error("act", steps=[step] * 11)
    assert error["code"] == "too_large"
    assert "1 MiB" in error["message"]
    assert browser.requests == []


async def test_the_lean_profile_neither_lists_nor_runs_other_tools(stack, browser):
    await stack.server.restart(tool_profile="lean")
    async with stack.client() as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
    assert names == {"list_browsers", "list_tabs", "observe", "act", "screenshot", "get_run"}
    assert (await stack.error("click_element", id="e1"))["code"] == "invalid_tool_input"

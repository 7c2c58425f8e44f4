import asyncio
import base64
import pickle
import runpy
import subprocess
import sys

import httpx2
import pytest

from browserbridge import AsyncClient, BrowserBridgeError, Client
from browserbridge_mcp.tools.table import TOOLS
from tests.support.agent_tokens import create_token
from tests.support.doc_blocks import ROOT, blocks_of
from tests.support.processes import free_port
from tests.support.scripted_browser import failure, ok
from tests.support.servers import OWNER_TOKEN

CLICK = [{"action": "click", "text": "Pay"}]


class InThread:
    """A `Client` that is awaited like an `AsyncClient`, since the servers share the test's loop."""

    def __init__(self, *arguments):
        self._client = Client(*arguments)

    def __getattr__(self, name):
        method = getattr(self._client, "close" if name == "aclose" else name)
        return lambda *values, **named: asyncio.to_thread(method, *values, **named)


@pytest.fixture(params=[InThread, AsyncClient], ids=["sync", "async"])
async def connect(request):
    clients = []
    yield lambda *arguments: clients.append(request.param(*arguments)) or clients[-1]
    for client in clients:
        await client.aclose()


async def failure_of(call):
    with pytest.raises(BrowserBridgeError) as caught:
        await call
    return caught.value


def test_the_methods_are_in_step_with_the_table():
    render = runpy.run_path(str(ROOT / "clients/python/generate_tools.py"))["render"]
    written = (ROOT / "clients/python/browserbridge/tools.py").read_text("utf-8")
    assert written == render(), "Run scripts/generate."
    assert all(hasattr(kind, tool.name) for tool in TOOLS for kind in (Client, AsyncClient))


async def test_names_are_snake_case_and_results_typed(stack, browser, connect):
    client = connect(stack.settings.mcp_url, OWNER_TOKEN)
    data = {"tabId": 3, "effects": {"openedTabs": [{"tabId": 4}], "newKind": 1}, "news": None}
    browser.answers("perform_action", ok(**data))
    step = {
        "action": "fill",
        "fields": [("first_name", True)],
        "timeout_ms": 900,
        "promptText": "é",
    }
    outcome = await client.act([step], tab_id=3, idempotency_key="k")

    (sent,) = browser.received("perform_action")
    assert (sent["tabId"], sent["idempotencyKey"]) == (3, "k")
    assert sent["steps"] == [
        {"action": "fill", "fields": [["first_name", "true"]], "timeoutMs": 900, "promptText": "é"}
    ]
    assert outcome.effects.opened_tabs[0].tab_id == 4
    assert outcome.to_wire() == data
    assert await client.call("observe", {"tabId": 1}, max_tokens=200) == {"browser": "a"}

    browser.answers(
        "screenshot", ok(mimeType="image/png", base64=base64.b64encode(b"png").decode())
    )
    assert (await client.screenshot(full_page=True)).image.content == b"png"


async def test_unfinished_work_messages_and_a_changed_page_come_through(stack, browser, connect):
    client = connect(stack.settings.mcp_url, OWNER_TOKEN)
    effects = {"pending": ["POST /pay"], "messages": ["Bitte warten"], "copied": [{"length": 9}]}
    browser.answers("perform_action", ok(effects=effects), failure("value_not_kept", changed=True))
    seen = (await client.act(CLICK)).effects
    assert (seen.pending, seen.messages) == (["POST /pay"], ["Bitte warten"])
    assert seen.copied[0].length == 9
    assert (await failure_of(client.act(CLICK))).changed


async def test_a_failure_keeps_all_that_the_server_said(stack, browser, connect):
    client = connect(stack.settings.mcp_url.removesuffix("mcp"), OWNER_TOKEN)
    answer = {**failure("newer_code", step=1, runId="r1", hint=2), "data": {"delta": "Saved"}}
    browser.answers("perform_action", answer)
    error = pickle.loads(pickle.dumps(await failure_of(client.act(CLICK))))
    assert (error.code, error.step, error.run_id) == ("newer_code", 1, "r1")
    assert str(error) == "newer_code at step 1: Scripted newer_code."
    assert error.to_result() == answer

    browser.answers("perform_action", ok(delta=["another shape"]))
    error = await failure_of(client.act(CLICK))
    assert "succeeded" in error.message and error.data == {"delta": ["another shape"]}

    for call, code in [
        (client.call("no_such_tool"), "invalid_tool_input"),
        (client.call("observe", query=b"bytes"), "invalid_tool_input"),
        (client.call("observe", query="x" * 5_000_000), "too_large"),
        (connect(stack.settings.mcp_url, "wrong").list_tabs(), "unauthorized"),
    ]:
        assert (await failure_of(call)).code == code

    await stack.server.restart(calls_per_minute=1)
    await client.list_browsers()
    error = await failure_of(client.act(CLICK))
    assert error.code == "rate_limited" and 0 < error.retry_after <= 60


async def test_files_go_up_and_come_back(stack, connect, tmp_path):
    client = connect(stack.settings.mcp_url, OWNER_TOKEN)
    path = tmp_path / "Übersicht & more.pdf"
    path.write_bytes(content := bytes(range(256)) * 5000)
    file = await client.upload_file(path)
    assert (file.name, file.mime_type, file.size) == (path.name, "application/pdf", len(content))
    assert await client.download_file(file.id) == content

    # A file that looks like a failure is still a file.
    text = b'{"ok":false,"error":{"code":"x","message":"y"}}'
    assert await client.download_file((await client.upload_file(text, "a.json")).id) == text
    assert (await failure_of(client.download_file("f0"))).code == "file_not_found"
    assert (await failure_of(client.upload_file(b"nameless"))).code == "invalid_tool_input"


@pytest.mark.parametrize(
    ("answer", "of_an_action", "of_a_read"),
    [
        (b"", "outcome_unknown", "connection_failed"),
        (b'200 OK\r\nContent-Length: 99\r\n\r\n{"json', "outcome_unknown", "connection_failed"),
        (b"200 OK\r\n\r\n<html>", "outcome_unknown", "connection_failed"),
        (b"502 Bad Gateway\r\n\r\n", "outcome_unknown", "connection_failed"),
        (b"307 Moved\r\nLocation: /rpc\r\n\r\n", "connection_failed", "connection_failed"),
        (b"429 Slow Down\r\n\r\n", "rate_limited", "rate_limited"),
    ],
)
async def test_a_lost_answer_is_never_sent_for_again(connect, answer, of_an_action, of_a_read):
    requests = []

    async def serve(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        requests.append(await reader.readuntil(b"}}"))
        writer.write(answer and b"HTTP/1.1 " + answer)
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        client = connect(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", OWNER_TOKEN)
        assert (await failure_of(client.act(CLICK))).code == of_an_action
        assert (await failure_of(client.call("newer_tool"))).code == of_an_action
        assert (await failure_of(client.observe())).code == of_a_read
    assert len(requests) == 3


async def test_an_action_that_was_not_sent_leaves_no_doubt(connect):
    client = connect(f"http://127.0.0.1:{free_port()}", OWNER_TOKEN)
    assert (await failure_of(client.act(CLICK))).code == "connection_failed"


def test_an_action_that_times_out_may_have_run(httpx_mock):
    httpx_mock.add_exception(httpx2.ReadTimeout(""), url="https://bridge.example/team/rpc")
    with (
        Client("https://bridge.example/team/mcp/", OWNER_TOKEN) as client,
        pytest.raises(BrowserBridgeError, match="outcome_unknown"),
    ):
        client.act(CLICK)


async def test_the_settings_token_goes_to_the_settings_server_alone(
    stack, browser, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MCP_HTTP_PORT", str(stack.settings.mcp_http_port))
    monkeypatch.setenv("MCP_HTTP_AUTH_TOKEN", OWNER_TOKEN)
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("NO_PROXY", "")
    async with AsyncClient() as client:
        await client.act(CLICK)
    monkeypatch.setenv("BROWSERBRIDGE_AGENT_TOKEN", create_token(stack.settings, "r", "read"))
    async with AsyncClient() as client:
        assert (await failure_of(client.act(CLICK))).code == "permission_denied"

    with pytest.raises(ValueError, match="Give a token"):
        Client(stack.settings.mcp_url)
    for url in ["", "bridge.example", "ws://a.example", "http://me:k3y@a.example", "http://a:b"]:
        with pytest.raises(ValueError, match="must look like"):
            Client(url, OWNER_TOKEN)


@pytest.mark.slow
def test_a_strict_type_checker_takes_the_examples_and_finds_mistakes(tmp_path):
    # An ignore that is not needed is an error, so each line must fail in its own way.
    mistakes = """
def mistakes(client: Client) -> None:
    client.act([{"action": "clack"}])  # type: ignore[typeddict-item]
    client.act([{"action": "click", "txet": "Pay"}])  # type: ignore[typeddict-unknown-key]
    client.observe(maxTokens=100)  # type: ignore[call-arg]
    client.observe().veiw  # type: ignore[attr-defined]
"""
    (tmp_path / "user.py").write_text("".join(blocks_of("docs/clients.md", "python")) + mistakes)
    command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir=/dev/null", "user.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

"""`browserbridge task`, as a process."""

import asyncio
import os
import pty
import signal
from asyncio.subprocess import DEVNULL, PIPE

import pytest

from tests.support.polling import PATIENCE_SECONDS
from tests.support.processes import BROWSERBRIDGE, clean_environment
from tests.support.scripted_model import MOCK_THE_MODEL, THINKING, calls, done, running_node

pytestmark = [MOCK_THE_MODEL, pytest.mark.asyncio(loop_scope="module")]


def start(node, *arguments, stdin=DEVNULL):
    settings = {
        "BROWSERBRIDGE_HOME": str(node.settings.home),
        "BROWSERBRIDGE_AGENT_TOKEN": node.token,
        "MCP_HTTP_PORT": str(node.settings.mcp_http_port),
    }
    options = {"env": clean_environment(settings), "cwd": node.settings.home, "stdin": stdin}
    return asyncio.create_subprocess_exec(
        *BROWSERBRIDGE, "task", "Look", *arguments, stdout=PIPE, stderr=PIPE, **options
    )


async def ending(process):
    output, progress = await asyncio.wait_for(process.communicate(), PATIENCE_SECONDS)
    return process.returncode, output.decode(), progress.decode()


async def test_it_shows_steps_asks_the_person_and_prints_the_answer(node, browser, model):
    model.replies(calls("observe"), calls("ask_caller", question="Which?\x1b[2J"), done("A\x07\nB"))
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"The blue one\n")
    status, output, progress = await ending(await start(node, "--tab", "3", stdin=terminal))
    os.close(keyboard)
    os.close(terminal)
    assert (status, output) == (0, "A \nB\n")
    assert progress.startswith("  1. observe → ok\nThe task asks: Which? [2J\n> ")
    assert "The blue one" in model.last_heard()
    assert browser.requests[0]["tabId"] == 3


async def test_ctrl_c_aborts_the_task(node, model):
    model.replies(calls("observe"), THINKING)
    process = await start(node, "--mode", "act")
    assert "observe" in (await process.stderr.readline()).decode()
    process.send_signal(signal.SIGINT)
    assert (await ending(process))[:2] == (130, "")
    assert (await node.call("get_run"))["data"]["runs"][0]["state"] == "aborted"


async def test_a_failure_a_question_with_no_terminal_and_no_model_exit_with_1(node, model):
    for reply, words in [
        (done("No such page.", success=False), "task_failed: The model gave up, and says: No such"),
        (calls("ask_caller", question="Which?"), " call respond "),
    ]:
        model.replies(reply)
        status, output, progress = await ending(await start(node))
        assert (status, output, words in progress) == (1, "", True), progress
    async with running_node(node.settings, model_url=None) as plain:
        status, _, progress = await ending(await start(plain))
    assert (status, "BROWSERBRIDGE_MODEL_URL" in progress) == (1, True)

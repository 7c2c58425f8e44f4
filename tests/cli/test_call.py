import json
from unittest.mock import Mock

import pytest

from browserbridge import BrowserBridgeError
from browserbridge_cli.commands.call import call_awaiting_approval
from browserbridge_cli.terminal import json_line
from tests.support.command import Command


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    cli = Command(tmp_path_factory.mktemp("served"))
    with cli.serving("up"):
        yield cli


def failure(cli, *arguments, **settings):
    done = cli.run("call", *arguments, **settings)
    assert done.returncode == 1, done.stdout + done.stderr
    return json.loads(done.stdout)["error"]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["read_current_page"], "browser_unavailable"),
        (["click_element", '{"id": 5}'], "invalid_tool_input"),
        (["no_such_tool"], "invalid_tool_input"),
        (["observe", "--save", "a.png"], "invalid_tool_input"),
        (["screenshot", "--save", "missing/a.png"], "invalid_tool_input"),
        (["list_browsers", "{broken"], "invalid_json"),
        (["list_browsers", "[]"], "invalid_tool_input"),
    ],
)
def test_a_failure_is_a_typed_result_and_exit_1(served, arguments, code):
    assert failure(served, *arguments)["code"] == code


def test_a_wrong_token_shows_the_servers_refusal(served):
    wrong = served.output("token").strip()
    assert failure(served, "list_browsers", MCP_HTTP_AUTH_TOKEN=wrong)["code"] == "unauthorized"


def test_no_server_says_how_to_start_one(cli):
    error = failure(cli, "list_browsers")
    assert error["code"] == "connection_failed"
    assert "browserbridge setup" in error["message"]


def test_at_a_terminal_a_prompt_is_waited_out_and_the_call_is_not_repeated():
    pending = BrowserBridgeError("approval_pending", "Not yet.", {"runId": "r1"})
    client = Mock(call=Mock(side_effect=[pending, pending, {"tabId": 7}]))
    assert call_awaiting_approval(client, "act", {"browserInstanceId": "b"}) == {"tabId": 7}
    poll = ("get_run", {"runId": "r1", "browserInstanceId": "b"})
    assert [each.args for each in client.call.call_args_list[1:]] == [poll, poll]


def test_page_text_cannot_steer_the_terminal():
    result = {"ok": True, "data": "日本\x1b[2J\x9b2J\u202e\U000e0041"}
    assert json_line(result).isprintable()
    assert "日本" in json_line(result)
    assert json.loads(json_line(result)) == result

"""Each real client does one job in a real browser: a long wait, a large page and a cancellation."""

import json
import re
import shlex

import pytest

from browserbridge_mcp.tools.table import INSTRUCTIONS
from tests.support.agent import Agent
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium, unattended
from tests.support.polling import wait_until
from tests.support.processes import BROWSERBRIDGE, run_browserbridge
from tests.support.prompt import Person
from tests.support.real_clients.clients import (
    AgentsSdk,
    ClaudeCode,
    Codex,
    GeminiCli,
    OpenCode,
    PydanticAi,
)
from tests.support.real_clients.job import MARKERS, Job
from tests.support.real_clients.mock_model import MockModel
from tests.support.real_clients.namespace import assert_loopback_only
from tests.support.site import Site

pytestmark = pytest.mark.real_clients

VARIABLE = "BROWSERBRIDGE_AGENT_TOKEN"
# Gemini CLI stops a model at its fifth identical call. Each poll takes a call's full time.
POLLS = 5
ADD_ON_STDIO = {
    ClaudeCode: "claude mcp add --scope user browserbridge -- {program} {arguments}",
    Codex: "codex mcp add browserbridge -- {program} {arguments}",
    GeminiCli: "gemini mcp add --scope user browserbridge {program} -- {arguments}",
}


def name_of(client_type):
    return client_type.name


@pytest.fixture
def site():
    assert_loopback_only()
    with Site() as site:
        yield site


@pytest.fixture
def bridge(tmp_path):
    with Bridge(tmp_path, WHILE_STARTING) as bridge:
        yield bridge


@pytest.fixture
def person(tmp_path, site, bridge):
    presets = unattended(bridge, site.grants).model_copy(update={"no_prompt": None})
    with Chromium(tmp_path, presets, site.start_url, debugging=True) as browser:
        with bridge.agent() as owner:
            browser.wait_online(owner)
        yield Person(browser)


@pytest.mark.timeout(800)
@pytest.mark.parametrize(
    "client_type", [ClaudeCode, Codex, GeminiCli, OpenCode, AgentsSdk, PydanticAi], ids=name_of
)
def test_over_http_with_the_printed_set_up(tmp_path, site, bridge, person, client_type):
    printed = run_browserbridge(["config", client_type.name], bridge.environment)
    (export,) = re.findall(r"export .*", printed.stderr)
    token = client_type(tmp_path / "shell", bridge.environment).shell(f"{export}; echo ${VARIABLE}")
    client = client_type(tmp_path / "user", {VARIABLE: token.strip()})
    client.take_setup(printed.stdout)
    do_the_job(client, token.strip(), site, bridge, person, POLLS)


@pytest.mark.timeout(500)
@pytest.mark.parametrize("client_type", ADD_ON_STDIO, ids=name_of)
def test_on_stdio(tmp_path, site, bridge, person, client_type):
    token = run_browserbridge(["token", "create", "stdio"], bridge.environment).stdout.strip()
    (tmp_path / "token").write_text(token)
    (tmp_path / ".env").write_text("".join(f"{k}={v}\n" for k, v in bridge.environment.items()))
    files = ["--directory", str(tmp_path), "--token-file", str(tmp_path / "token")]
    client = client_type(tmp_path / "user")
    program, *arguments = map(shlex.quote, [*BROWSERBRIDGE, "mcp", "--stdio", *files])
    client.shell(ADD_ON_STDIO[client_type].format(program=program, arguments=" ".join(arguments)))
    if client_type is Codex:
        with (client.home / client.setup_file).open("a") as file:
            file.write('default_tools_approval_mode = "approve"\nstartup_timeout_sec = 60\n')
    # How a client counts its calls does not depend on the transport.
    do_the_job(client, token, site, bridge, person, polls=1)


def do_the_job(client, token, site, bridge, person, polls):
    job = Job(site)
    with MockModel(job.script()) as model, client.working(model) as run:

        def reach(probe, what, seconds):
            wait_until(lambda: probe() or not run.running, what, seconds)
            assert run.running, f"It ended before {what}. Its last result: {model.results[-1:]}"

        reach(lambda: job.polls >= polls, f"{polls} polls", seconds=120 + 60 * (polls + 1))
        assert "Please sign in" in person.text()
        site.leave(job.sign_in_url, "document.querySelector('button').click()")
        site.find_page(site.url("/report"))
        person.done()

        reach(lambda: site.reports("Prepare"), "the payment", seconds=120)
        run.press_ctrl_c()
        run.wait(seconds=30)

        # The same agent, since a run is listed to its own agent alone.
        with Agent(bridge.mcp_url, token) as agent:
            payment = agent.ok("get_run")["runs"][-1]
            ended = agent.call("get_run", runId=payment["runId"])
    assert ended["error"]["code"] == "aborted", json.dumps(ended)
    site.evaluate("void document.body.append('Ready')")
    assert (site.reports("Prepare"), site.reports("Pay")) == ([True], [])
    assert job.markers_read == MARKERS
    assert INSTRUCTIONS[:100] in json.dumps(model.requests[-1])

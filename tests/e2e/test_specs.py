"""Specs on real pages, through the commands and the tools."""

import os
import re
import secrets
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.agent import Agent
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.doc_blocks import blocks_of
from tests.support.flows import write_flow
from tests.support.processes import BROWSERBRIDGE, clean_environment
from tests.support.site import Reply
from tests.support.steps import click, step
from tests.support.tabs import Tabs
from tests.support.workspaces import command_in, spec, workspace_with, write_specs

# A command that names no tab goes by what commands did before, also in other modules.
pytestmark = pytest.mark.own_browser

one_browser = pytest.mark.chromium_only("the command and the server do not depend on the browser")

SAVE = """<button onclick="fetch('/save', {method: 'POST'})">Save</button>
    <button onclick="fetch('/next', {method: 'POST'})">Next</button>"""
NO_500 = spec("no-500", "request(_, _, Method, Path, Status), Status >= 500")
CHECK = {"action": "check_specs"}


def outcomes(done):
    marks = re.findall(r"^  (ok|VIOLATED|NOT CHECKED|left out) +(\S+) \(", done.stdout, re.M)
    return {name: mark for mark, name in marks}


@one_browser
def test_the_doc_page_goes_from_init_to_a_caught_regression(site, tabs, bridge, tmp_path):
    def blocks(language):
        found = blocks_of("docs/specs.md", language)
        return [block.replace("http://localhost:8000", site.origin) for block in found]

    def run(script):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        env = clean_environment({**bridge.environment, "PATH": path})
        options = {"cwd": tmp_path, "env": env, "capture_output": True, "text": True}
        done = subprocess.run(["sh", "-ec", script], timeout=120, **options)
        return done.returncode, without_numbers(done.stdout + done.stderr)

    def without_numbers(text):
        return re.sub(r'(tab |["\s]e)\d+', r"\1", text)

    init, check, break_and_check, _ = blocks("sh")
    (page,), (the_spec, the_flow), (passes, fails, _) = map(blocks, ("html", "yaml", "text"))
    (tmp_path / "index.html").write_text(page)
    site.route("/", lambda _: Reply((tmp_path / "index.html").read_text()))

    assert run(init)[0] == 0
    workspace_with(tmp_path, {"specs/checkout.yaml": the_spec, "flows/checkout.yaml": the_flow})
    assert run(check) == (0, without_numbers(passes))
    flows = command_in(tmp_path, bridge.environment, "flow", "run", "checkout", "reload")
    assert flows.stdout.endswith("2 passed, 0 failed\n"), flows.output

    assert run(break_and_check) == (1, without_numbers(fails))
    (failed,) = ElementTree.parse(tmp_path / "specs.xml").findall(".//testcase[failure]")
    assert (failed.get("name"), failed.get("line")) == ("pay-needs-terms", "1")
    flow = command_in(tmp_path, bridge.environment, "flow", "run", "checkout")
    assert ".browserbridge/flows/checkout.yaml:4: spec_violated" in flow.stdout


def test_events_count_from_the_last_load_and_only_if_they_were_recorded(
    site, tabs, bridge, browser, trusted, tmp_path
):
    site.route("/save", Reply("down", status=500))
    write_specs(
        tmp_path,
        NO_500,
        spec("quiet", 'console(_, "error", Text, _, _, _)'),
        spec("has-save", 'control(_, "button", "Save")', "something"),
    )
    tab = tabs.open(site.page(SAVE))

    def check(*options):
        arguments = ["spec", "check", "--tab", tab.id, "--browser", browser.instance_id, *options]
        done = command_in(tmp_path, bridge.environment, *arguments)
        return done.exit_code, list(outcomes(done).values())

    # Without the debugger, errors early in a page's load are missed.
    clean = (0, ["ok", "ok", "ok"]) if trusted else (3, ["ok", "NOT CHECKED", "ok"])
    assert check("--reload") == clean
    tab.ok("observe")
    tab.act(click("Save"))
    assert check()[0] == 1
    assert check("--reload") == clean
    # What another agent causes is missing from this one's recording.
    with Agent(bridge.mcp_url, new_token(bridge, tmp_path)) as other:
        target = {"tabId": tab.id, "browserInstanceId": browser.instance_id}
        other.ok("act", steps=[click("Save")], **target)
    assert check() == (3, ["NOT CHECKED", "NOT CHECKED", "ok"])
    assert check("--reload") == clean


@one_browser
def test_a_request_that_follows_hydration_is_checked(site, tabs, bridge, tmp_path):
    site.route("/rows", Reply("down", status=500))
    write_specs(tmp_path, NO_500)
    page = """<h1>Books</h1><script>const {port1, port2} = new MessageChannel();
        port1.onmessage = ({data: left}) => {
          for (const end = performance.now() + 5; performance.now() < end; );
          if (left) port2.postMessage(left - 1); else setTimeout(fetch, 100, '/rows');
        };
        port2.postMessage(250)</script>"""
    tabs.open(site.page("<h1>Start</h1>"))

    done = command_in(tmp_path, bridge.environment, "spec", "check", "--url", site.page(page))

    assert outcomes(done) == {"no-500": "VIOLATED"}


@one_browser
def test_a_page_that_the_agent_did_not_load_and_a_spec_of_another_page(
    site, tabs, bridge, tmp_path
):
    elsewhere = spec("cart", 'control(_, "button", "")', route="/cart")
    write_specs(tmp_path, NO_500, elsewhere, spec("pay", "pending(Id)", control="Pay"))
    tab = tabs.open(site.page(SAVE))
    other = bridge.environment | {"BROWSERBRIDGE_AGENT_TOKEN": new_token(bridge, tmp_path)}

    def check(*options):
        arguments = ["spec", "check", "--tab", tab.id, "--junit", "out.xml", *options]
        done = command_in(tmp_path, other, *arguments)
        cases = ElementTree.parse(tmp_path / "out.xml").iter("testcase")
        return done.exit_code, [[one.tag for one in case if one.get("type")] for case in cases]

    assert check("--here") == (3, [["error"], ["skipped"], ["skipped"]])
    assert check("--reload") == (3, [[], ["error"], ["error"]])
    assert check("--here") == (0, [[], ["skipped"], ["skipped"]])
    assert check("--here", "cart") == (3, [["error"]])


def new_token(bridge, folder):
    done = command_in(
        folder, bridge.environment, "token", "create", f"specs-{secrets.token_hex(4)}"
    )
    return done.stdout.split()[0]


@one_browser
def test_a_page_of_many_scripts_drops_no_failure(site, tabs, bridge, tmp_path):
    site.route("/m.js", Reply("", headers={"Content-Type": "text/javascript"}))
    scripts = "".join(f"<script src=/m.js?{n}></script>" for n in range(205))
    write_specs(tmp_path, NO_500, spec("no-old", 'request(_, _, _, "/old.js", _)'))
    done = command_in(tmp_path, bridge.environment, "spec", "check", "--url", site.page(scripts))
    assert outcomes(done) == {"no-500": "ok", "no-old": "NOT CHECKED"}, done.output


def checked(root, bridge, browser, tab, *options):
    arguments = ["spec", "check", "--tab", tab.id, "--browser", browser.instance_id, *options]
    return command_in(root, bridge.environment, *arguments)


def test_beacons_pixels_and_guessed_names_are_seen(site, tabs, bridge, browser, tmp_path):
    site.route("/note", Reply("down", status=500))
    svg = Reply(
        "<svg xmlns='http://www.w3.org/2000/svg'/>", headers={"Content-Type": "image/svg+xml"}
    )
    site.route("/pixel", svg)
    html = """<img src=/pixel><img src=/gone><button>Save</button><input placeholder=Find>
        <button class=icon-trash><svg width=20 height=20></svg></button>
        <script>navigator.sendBeacon('/note')</script>"""
    command_in(tmp_path, bridge.environment, "init")
    write_specs(
        tmp_path,
        spec("pixel", 'request(Id, _, _, "/pixel", Status), resource(Id, "image")'),
        spec("gone", 'request(Id, _, _, "/gone", 404)'),
        spec("named", 'control(Ref, _, Name), Name != "trash", state(Ref, "unnamed")'),
    )
    done = checked(tmp_path, bridge, browser, tabs.open(site.page("")), "--url", site.page(html))
    assert [name for name, mark in outcomes(done).items() if mark != "VIOLATED"] == ["named"], (
        done.output
    )
    assert outcomes(done)["named"] == "ok" and done.stdout.count("found 1 row.") == 4, done.output
    assert 'is button "trash"' in done.stdout


def test_the_page_before_decides_nothing(site, tabs, bridge, browser, tmp_path):
    site.route("/save", Reply("down", status=500))
    site.route("/ok", Reply("{}"))
    before = """<script>setInterval(() => fetch('/save'), 200);
        onpagehide = () => navigator.sendBeacon('/save')</script>"""
    busy = "<script>for (let n = 0; n < 220; n++) fetch('/ok?' + n)</script>"
    write_specs(tmp_path, NO_500)
    tab = tabs.open(site.page(before))
    for url in (site.route("/slow", Reply(SAVE, delay=0.5)), site.page(busy)):
        done = checked(tmp_path, bridge, browser, tab, "--url", url)
        assert outcomes(done) == {"no-500": "ok"}, done.output


@one_browser
def test_the_first_specs_see_an_api_without_a_grant(site, tabs, bridge, tmp_path):
    api = site.route("/api", Reply("down", status=500), site.ungranted_origin)
    page = site.page(f"<script>fetch('{api}', {{mode: 'no-cors'}})</script>")
    command_in(tmp_path, bridge.environment, "init")
    done = command_in(tmp_path, bridge.environment, "spec", "check", "--url", page)
    assert outcomes(done)["no-server-errors"] == "VIOLATED", done.output


def test_a_login_or_an_error_page_passes_nothing(site, tabs, bridge, browser, tmp_path):
    write_specs(tmp_path, NO_500, spec("account", "pending(Id)", route="/account"))
    tab = tabs.open(site.page(SAVE))
    moved = site.route("/account", Reply(status=302, headers={"Location": site.page(SAVE)}))
    done = checked(tmp_path, bridge, browser, tab, "--here", "--url", moved)
    assert set(outcomes(done).values()) == {"NOT CHECKED"} and " led to " in done.stdout
    gone = site.route("/gone", Reply(SAVE, status=404))
    done = checked(tmp_path, bridge, browser, tab, "--here", "--url", gone)
    assert done.exit_code == 3 and "answered 404" in done.stdout, done.output
    assert "1 not checked, 1 left out" in done.stdout


@one_browser
def test_a_token_with_several_tabs(site, tabs, bridge, agent, tmp_path):
    write_specs(tmp_path, NO_500)
    own = bridge.environment | {"BROWSERBRIDGE_AGENT_TOKEN": new_token(bridge, tmp_path)}
    for tab in (tabs.open(site.page(SAVE)), tabs.open(site.page(SAVE))):
        assert (
            command_in(tmp_path, own, "spec", "check", "--reload", "--tab", tab.id).exit_code == 0
        )
    assert f"--tab {tab.id} for" in command_in(tmp_path, own, "spec", "check", "--reload").stdout
    url = site.page(SAVE)
    for _ in range(3):
        done = command_in(tmp_path, own, "spec", "check", "--url", url)
        assert done.exit_code == 0, done.output
    # The first load opens a tab, since the others are not this token's own.
    assert [one["url"] for one in agent.ok("list_tabs")["tabs"]].count(url) == 1


def test_the_flow_step_checks_at_its_place_and_stops_the_flow(
    site, tabs, bridge, browser, tmp_path
):
    site.route("/save", Reply("down", status=500))
    write_specs(tmp_path, NO_500)
    tab = tabs.open(site.page("<h1>Elsewhere</h1>"))
    load = step("navigate", url=site.page(SAVE))
    # The second load does not hide what the flow caused before it.
    steps = [load, CHECK, click("Save"), load, CHECK, click("Next")]
    write_flow(tmp_path / "a.yaml", site.origin, *steps)
    arguments = ["flow", "run", "a.yaml", "--tab", tab.id, "--browser", browser.instance_id]
    done = command_in(tmp_path, bridge.environment, *arguments)
    assert done.exit_code == 1
    assert "ok    line 4: check_specs" in done.stdout, done.output
    assert "a.yaml:7: spec_violated: no-500 (.browserbridge/specs/a.yaml:1)" in done.stdout
    assert '{"Method":"POST","Path":"/save","Status":500}' in done.stdout
    assert [post.path for post in site.posts()] == ["/save"]


@pytest.mark.slow
@one_browser
def test_ctrl_c_during_a_check_ends_the_flow(site, tabs, bridge, agent, tmp_path):
    endless = spec("slow", "n(X)") | {"rules": "n(0). n(Y) :- n(X), Y = fn:plus(X, 1)."}
    write_specs(tmp_path, endless)
    tab = tabs.open(site.page(SAVE))
    write_flow(tmp_path / "a.yaml", site.origin, click("Save"), CHECK, click("Next"))
    command = [*BROWSERBRIDGE, "flow", "run", "a.yaml", "--tab", str(tab.id)]
    options = {"cwd": tmp_path, "env": clean_environment(bridge.environment), "text": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        assert any("ok    line 3" in line for line in process.stdout)
        process.send_signal(signal.SIGINT)
    assert agent.ok("get_run")["runs"][-1]["code"] == "aborted"
    assert [post.path for post in site.posts()] == ["/save"]


@one_browser
def test_the_tools_use_the_named_workspace_as_it_is_now(site, tmp_path):
    project = tmp_path / "project"
    write_specs(project, NO_500, spec("cart", "pending(Id)", route="/cart"))
    settings = {"BROWSERBRIDGE_TOOL_PROFILE": "full", "BROWSERBRIDGE_WORKSPACE": str(project)}
    flow = project / ".browserbridge/flows/save.yaml"
    write_flow(flow, site.origin, click("Save"), CHECK, click("Next"), CHECK)
    with (
        Bridge(tmp_path, settings) as bridge,
        bridge.agent() as agent,
        Chromium(tmp_path, unattended(bridge, site.grants), site.start_url) as browser,
    ):
        browser.wait_online(agent)
        tab = Tabs(agent, site, browser).open(site.page(SAVE))
        assert (
            tab.ok("check_specs")["summary"]
            == "1 passed, 0 violated, 0 not checked, 1 left out as about other pages"
        )
        first, again = (tab.ok("run_flow", name="save", idempotencyKey="a") for _ in range(2))
        assert (first["specsNotChecked"], again["repeated"]) == (["cart"], True)
        assert [post.path for post in site.posts()] == ["/save", "/next"]

        site.route("/save", Reply("down", status=500))
        first, again = (tab.error("run_flow", name="save", idempotencyKey="b") for _ in range(2))
        assert {(one["code"], one["line"]) for one in (first, again)} == {("spec_violated", 4)}
        assert len(site.posts()) == 3
        (violation,) = tab.ok("check_specs", names=["no-500"])["violated"]
        assert violation["rows"] == [{"Method": "POST", "Path": "/save", "Status": 500}]

        workspace_with(
            project,
            {"rules/a.mg": 'wrote(Path) :- request(I, _, "POST", Path, _), !incidental(I).'},
        )
        rows = tab.ok("query_facts", query="wrote(Path)")["rows"]
        assert rows == [{"Path": "/next"}, {"Path": "/save"}]

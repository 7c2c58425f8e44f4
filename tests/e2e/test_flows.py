"""Flows, run and drafted as a person and an agent would."""

import json
import signal
import subprocess
from itertools import count
from urllib.parse import quote, quote_plus
from xml.etree import ElementTree

import pytest
import yaml

from tests.support.agent import Agent
from tests.support.agent_tokens import create_token
from tests.support.command import Command
from tests.support.flows import flow_command, offer_flow, write_flow
from tests.support.processes import BROWSERBRIDGE, clean_environment
from tests.support.site import Reply
from tests.support.steps import PAY, click, step
from tests.support.views import all_pages, ref_of

one_browser = pytest.mark.chromium_only("the command and the server do not depend on the browser")
agent_numbers = count(1)

ORDER = """<form method=post action=/order><label>Zip <input name=zip></label>
    <label>Country <select name=country><option>DE<option>NO</select></label>
    <label>Day <input name=day type=date></label>
    <label><input name=gift type=checkbox> Gift</label> <button>Order</button></form>"""
SECRET = "Zq7 marker&é*k9/vX"
ECHO = """<form action=/in><label>Key <input name=key id=key></label> <button>Enter</button></form>
    <p id=echo></p><div id=long></div><script>key.oninput = () => {
      report('typed', key.value);
      document.title = echo.textContent = `Your key: ${key.value}`;
      long.innerHTML = Array.from({length: 30}, (_, n) =>
        `<button>${'x'.repeat(75 + n)} ${key.value.replace('&', '&amp;')}</button>`).join('');
      console.error('bad key', key.value);
      fetch('/missing?q=' + encodeURIComponent(key.value));
    }</script>"""


def secret_step(label="Key"):
    return step("fill", label=label, valueEnv="TEST_KEY")


def assert_no_secret(text):
    for spelt in (SECRET, quote(SECRET), quote_plus(SECRET)):
        assert spelt[:3] not in text
        assert spelt[-5:] not in text


@one_browser
def test_a_file_from_windows_types_what_was_written(site, tabs, bridge, tmp_path):
    tab = tabs.open(site.page("<h1>Elsewhere</h1>"))
    text = f"""\
name: Order a gift
steps:
  - action: navigate
    url: {site.page(ORDER)}
  - action: fill
    fields:
      Zip: 007
      Country: NO
      Day: 2026-01-02
  - {{action: check, label: Gift, checked: yes}}
  - {{action: click, text: Order}}
  - {{action: expect, text: Received}}
"""
    (tmp_path / "order.yaml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    arguments = ["flow", "run", "order.yaml", "--tab", str(tab.id), "--junit", "out/junit.xml"]
    lines = Command(tmp_path, bridge.environment).output(*arguments).splitlines()
    assert [post.form for post in site.posts()] == [
        {"zip": ["007"], "country": ["NO"], "day": ["2026-01-02"], "gift": ["on"]}
    ]
    assert lines[0] == "Order a gift (order.yaml)"
    assert lines[4:] == [
        '  ok    line 11: click "Order"',
        '  ok    line 12: expect "Received"',
        "1 passed, 0 failed",
    ]
    report = ElementTree.parse(tmp_path / "out/junit.xml").getroot()
    assert (report.get("tests"), report.get("failures")) == ("1", "0")


@one_browser
def test_a_failure_has_its_line_and_diagnosis_and_the_next_flow_runs(site, tabs, bridge, tmp_path):
    site.route("/save", Reply("down", status=500))
    tab = tabs.open(
        site.page("""<button onclick="fetch('/save', {method: 'POST'})">Save</button>
        <input aria-label=State id=s><script>s.value = '<a>]]>\\x1b[2J\\uffff'</script>""")
    )
    saved = step("expect", label="State", value="Saved", timeoutMs=500)
    bad = write_flow(tmp_path / "bad.yaml", site.origin, click("Save"), saved, click("Save"))
    still_there = step("expect", text="Save")
    good = write_flow(tmp_path / "good.yaml", site.origin, click("Save"), still_there)
    junit = tmp_path / "junit.xml"
    done = flow_command(bridge, "run", bad, good, "--tab", tab.id, "--junit", junit)
    assert done.exit_code == 1
    assert len(site.posts()) == 2
    assert "note  POST /save failed: 500" in done.stdout.split("good.yaml")[1]
    for words in ["FAIL  line 4", "bad.yaml:4: expectation_failed", "1 passed, 1 failed"]:
        assert words in done.stdout
    assert "500" in done.stdout.split("diagnosis: ")[1].splitlines()[0]
    assert "\x1b" not in done.stdout
    failed, passed = ElementTree.parse(junit).iter("testcase")
    assert (failed.get("line"), passed.find("failure")) == ("4", None)
    assert "<a>]]>" in failed.findtext("failure")


@pytest.mark.slow
@one_browser
def test_progress_shows_while_it_runs_and_ctrl_c_ends_the_run(site, tabs, bridge, tmp_path):
    tab = tabs.open(site.page(PAY))
    never = step("wait", text="Refunded", timeoutMs=200_000)
    flow = write_flow(tmp_path / "slow.yaml", site.origin, click("Pay"), never)
    with subprocess.Popen(
        [*BROWSERBRIDGE, "flow", "run", flow, "--tab", str(tab.id)],
        cwd=tmp_path,
        env=clean_environment(bridge.environment),
        stdout=subprocess.PIPE,
        text=True,
        # A test run in the background ignores the signal, and so would its child.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        lines = [command.stdout.readline() for _ in range(2)]
        command.send_signal(signal.SIGINT)
    assert (lines[1], command.returncode) == ('  ok    line 3: click "Pay"\n', 130)
    # The tab would still be taken.
    tab.act(click("Pay"))
    assert len(site.reports("paid")) == 2


@one_browser
def test_a_bad_file_or_an_unset_secret_stops_every_flow(site, tabs, bridge, tmp_path):
    tab = tabs.open(site.page(PAY))
    check = step("expect", text="Pay")
    good = write_flow(tmp_path / "good.yaml", site.origin, click("Pay"), check)
    blind = write_flow(tmp_path / "blind.yaml", site.origin, click("Pay"))
    unset = write_flow(tmp_path / "unset.yaml", site.origin, click("Pay"), secret_step(), check)
    done = flow_command(bridge, "run", good, blind, unset, "missing.yaml", "--tab", tab.id)
    assert (done.exit_code, done.stdout, site.reports("paid")) == (2, "", [])
    for words in [
        "blind.yaml:3: This flow checks",
        "unset.yaml:4: TEST_KEY is not",
        "missing.yaml",
    ]:
        assert words in done.stderr
    assert flow_command(bridge, "check", good, unset).exit_code == 0
    assert flow_command(bridge, "check", good, blind).exit_code == 2


@one_browser
def test_run_flow_runs_a_listed_flow_at_most_once(site, tabs, bridge):
    folder = bridge.mcp.log.parent
    tab = tabs.open(site.page(PAY))
    offer_flow(folder, "pay", site.origin, click("Pay"), step("expect", text="Pay"))
    offer_flow(folder, "../outside", site.origin, click("Pay"), step("expect", text="Pay"))
    offer_flow(folder, "blind", site.origin, click("Pay"))
    offer_flow(folder, "fails", site.origin, step("expect", text="Refunded", timeoutMs=0))
    assert {"pay", "blind"} <= set(tab.ok("run_flow")["flows"])
    for name in ["../outside", str(folder / "home/outside.yaml"), "pay\0", "*"]:
        assert tab.error("run_flow", name=name)["code"] == "flow_not_found"
    assert tab.error("run_flow", name="blind")["message"].startswith("blind.yaml:3: ")

    first, second = (tab.ok("run_flow", name="pay", idempotencyKey="pay") for _ in range(2))
    assert (first["flow"], first["steps"], second["repeated"]) == ("pay", 2, True)
    assert len(site.reports("paid")) == 1
    failed = tab.call("run_flow", name="fails")
    assert (failed["error"]["line"], failed["error"]["step"]) == (3, 0)
    assert failed["data"]["diagnosis"]["verdict"]


def test_a_secret_that_the_page_echoes_is_in_no_answer(site, tabs, bridge, tmp_path):
    folder = bridge.mcp.log.parent
    site.route("/in", lambda visit: Reply(f"<h1>Wrong: {visit.query['key']}</h1>", status=403))
    tab = tabs.open(site.page(ECHO))
    offer_flow(folder, "key", site.origin, secret_step(), step("expect", text="Your key"))
    (folder / ".env").write_text(f"TEST_KEY='{SECRET}'\n")
    try:
        answers = [tab.ok("run_flow", name="key")]
    finally:
        (folder / ".env").unlink()
    assert site.reports("typed")[-1] == SECRET
    assert "Your key: [secret]" in tab.ok("observe", mode="text")["view"]
    answers += [tab.call(tool) for tool in ("observe", "read_current_page", "diagnose")]
    answers += [tab.call("observe", query=query) for query in ("key", "xxxx")]
    answers += [tab.call("act", steps=[step("read", label="Key"), click("x" * 70)])]
    answers += all_pages(tab, mode="controls") + all_pages(tab, mode="text", maxTokens=150)
    guess = step("expect", label="Key", value="a guess")
    assert tab.error("act", steps=[guess])["code"] == "permission_denied"

    welcome = step("expect", role="heading", value="Welcome", timeoutMs=0)
    sent = write_flow(tmp_path / "sent.yaml", site.origin, secret_step(), click("Enter"), welcome)
    junit = tmp_path / "junit.xml"
    done = flow_command(bridge, "run", sent, "--tab", tab.id, "--junit", junit, TEST_KEY=SECRET)
    assert site.visits("/in")[0].query == {"key": SECRET}
    assert "Wrong: [secret]" in done.stdout
    draft = flow_command(bridge, "draft", "--last", 5).stdout
    assert "valueEnv: FLOW_KEY" in draft
    logs = [log.read_text(errors="replace") for log in (bridge.mcp.log, bridge.relay.log)]
    shown = json.dumps(answers, ensure_ascii=False)
    assert_no_secret("".join([shown, done.output, junit.read_text(), draft, *logs]))


@pytest.mark.parametrize("way", ["redirect", "frame", "sandbox"])
def test_a_secret_goes_to_no_other_origin(site, tabs, bridge, tmp_path, way):
    field = "<input aria-label=Key oninput=\"report('typed', value)\">"
    other = site.page(field, site.other_origin)
    url = {
        "redirect": site.route("/login", Reply(status=302, headers={"Location": other})),
        "frame": site.page(f"<iframe src={other}></iframe>"),
        "sandbox": site.page("<iframe sandbox srcdoc='<input aria-label=Key>'></iframe>"),
    }[way]
    tab = tabs.open(url)
    flow = write_flow(tmp_path / "f.yaml", site.origin, secret_step(), step("expect", label="Key"))
    done = flow_command(bridge, "run", flow, "--tab", tab.id, TEST_KEY=SECRET)
    assert (done.exit_code, site.reports("typed")) == (1, [])
    assert f"f.yaml:3: permission_denied: This secret is for {site.origin}" in done.stdout


SHOP = """<form method=post action=/order onsubmit="picked.value = window.chosen">
    <label>Email <input name=email></label> <input name=note placeholder="A note">
    <label>Password <input name=password type=password></label>
    <label>Reference <input name=card></label> <input type=hidden name=picked id=picked>
    <table><tr><td>1<td>Oak desk<td><button type=button onclick="chosen = 'oak'">Pick</button>
    <tr><td>2<td>Pine shelf<td><button type=button onclick="chosen = 'pine'">Pick</button></table>
    <p><input type=checkbox name=b value=1> <input type=checkbox name=b value=2></p>
    <button style="position: fixed; left: 300px; top: 300px">Order</button></form>"""


@pytest.mark.slow
def test_a_draft_has_lasting_targets_and_no_secret_and_replays(site, tabs, bridge, tmp_path):
    name = f"drafter {next(agent_numbers)}"
    token = create_token(bridge.environment, name)
    tab = tabs.open(site.page(SHOP))
    with Agent(bridge.mcp_url, token) as agent:
        view = agent.ok("observe", tabId=tab.id, mode="controls")["view"]
        refs = [line.split()[0] for line in view.splitlines() if line.startswith("e")]
        email, note, password, card, _, pine, _, second_box, _ = refs[-9:]
        fields = [[email, "no"], [note, "007"], [password, "draft-pass"]]
        steps = [
            step("fill", fields=fields),
            step("type", ref=card, value="4242424242424242"),
            step("click", ref=pine),
            step("check", ref=second_box, checked=True),
            step("read"),
            step("click", x=310, y=310),
            step("click", text="Nothing like it", timeoutMs=0),
        ]
        assert agent.error("act", steps=steps)["step"] == 6
        assert "must be true" in flow_command(bridge, "draft", "--agent", name).stderr
        heading = ref_of(agent.ok("observe", role="heading")["view"], "h1")
        agent.ok("act", steps=[step("expect", ref=heading)])

    path = tmp_path / "draft.yaml"
    assert flow_command(bridge, "draft", "-o", path, BROWSERBRIDGE_AGENT_TOKEN=token).exit_code == 0
    assert yaml.safe_load(path.read_text())["steps"] == [
        step("navigate", url=tab.url),
        step("fill", fields=[["Email", "no"], ["A note", "007"]]),
        step("fill", label="Password", valueEnv="FLOW_PASSWORD"),
        step("type", label="Reference", valueEnv="FLOW_REFERENCE"),
        step("click", role="button", name="Pick", within="Pine shelf"),
        step("check", label="b", nth=1, checked=True),
        step("click", role="button", name="Order"),
        step("expect", text="Received"),
    ]
    secrets = {"FLOW_PASSWORD": "draft-pass", "FLOW_REFERENCE": "4242424242424242"}
    done = flow_command(bridge, "run", path, "--tab", tab.id, **secrets)
    assert done.exit_code == 0, done.output
    by_agent, by_flow = site.posts()
    assert by_agent.form == by_flow.form
    assert (by_flow.form["picked"], by_flow.form["b"]) == (["pine"], ["2"])


@pytest.mark.slow
def test_a_draft_keeps_how_each_step_is_done(site, tabs, bridge, tmp_path):
    token = create_token(bridge.environment, f"drafter {next(agent_numbers)}")
    page = (
        """<input aria-label=Note><button onclick="report('shift', event.shiftKey)">Mark</button>"""
    )
    tab = tabs.open(site.page(page))
    steps = [
        step("click", "Accept", optional=True),
        step("fill", fields=[["Fax", "1"], ["Note", "abc"]], optional=True),
        step("press", label="Note", key="Backspace", repeat=2),
        step("click", "Mark", modifiers=["Shift"]),
        step("expect", "Mark"),
    ]
    with Agent(bridge.mcp_url, token) as agent:
        agent.ok("act", tabId=tab.id, steps=steps)
    path = tmp_path / "draft.yaml"
    assert flow_command(bridge, "draft", "-o", path, BROWSERBRIDGE_AGENT_TOKEN=token).exit_code == 0
    assert yaml.safe_load(path.read_text())["steps"] == [step("navigate", url=tab.url), *steps]
    done = flow_command(bridge, "run", path, "--tab", tab.id)
    assert done.exit_code == 0, done.output
    assert "Fax was skipped" in done.output
    assert site.reports("shift") == [True, True]

"""`evaluate` in a browser whose presets allow scripts on the site's first origin."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.e2e.test_agent_limits import ask
from tests.extension.managed import ManagedChromium
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import unattended
from tests.support.firefox import Firefox
from tests.support.harness import EVERY_TOOL
from tests.support.site import Reply
from tests.support.tabs import Tabs
from tests.support.tokens import count_tokens

STRICT = {"Content-Security-Policy": "default-src 'self'; require-trusted-types-for 'script'"}
VALUES = {
    "answer + 1": 42,
    "{b: null, a: [1.5, true]}": {"b": None, "a": [1.5, True]},
    "const r = await fetch('/data'); await r.text() // done": "fetched",
    "new Promise(done => setTimeout(done, 1, 'late'))": "late",
    "null": None,
    "() => new URLSearchParams('a=1')": [["a", "1"]],
    "[undefined, NaN, 10n ** 20n, fetch]": [
        "[undefined]",
        "[NaN]",
        "100000000000000000000n",
        "[function fetch]",
    ],
    "document.querySelectorAll('h1')": ["<h1#top.big>Hello"],
    "const a = {when: new Date(0), set: new Set([1])}; a.self = a; return a": {
        "when": "1970-01-01T00:00:00.000Z",
        "set": [1],
        "self": "[circular]",
    },
    "confirm('Sure?')": False,
    "'\\ud800'": "\ufffd",
}


def strict_page(site):
    site.route("/app.js", Reply("const answer = 41", headers={"Content-Type": "text/javascript"}))
    return site.route("/strict", Reply("<script src=/app.js></script>Hi", headers=STRICT))


def test_values_errors_and_cuts(tabs, site):
    site.route("/data", Reply("fetched"))
    tab = tabs.open(site.page("<h1 id=top class=big>Hello</h1><script>const answer = 41</script>"))
    for expression, value in VALUES.items():
        data = tab.ok("evaluate", expression=expression)
        assert (data["value"], "truncated" in data) == (value, False)

    assert tab.ok("evaluate", expression="fetch('/data')")["value"]["status"] == 200

    for expression, said in {
        "missing.name": "ReferenceError: missing is not defined",
        "Promise.reject({status: 401})": '{"status":401}',
        "report('ran', 1); })(); (() => {": "Nothing ran. SyntaxError",
    }.items():
        error = tab.error("evaluate", expression=expression)
        assert (error["code"], said in error["message"]) == ("script_error", True), error
    assert site.reports("ran") == []

    rows = "Array.from({length: 50000}, (_, id) => ({id, name: '名前'}))"
    result = tab.call("evaluate", expression=rows, maxTokens=200)
    *shown, rest = result["data"]["value"]
    assert (shown[0], rest) == ({"id": 0, "name": "名前"}, f"… {50000 - len(shown)} more")
    assert result["data"]["truncated"]
    assert count_tokens(json.dumps(result, ensure_ascii=False, separators=(",", ":"))) <= 200

    leaving = "location = '/data'; new Promise(() => {})"
    assert tab.error("evaluate", expression=leaving)["code"] == "outcome_unknown"


def test_a_strict_policy_is_passed_or_named(tabs, site, browser):
    result = tabs.open(strict_page(site)).call("evaluate", expression="answer")
    if browser.kind == "chromium":
        assert result["data"]["value"] == 41
    else:
        assert result["error"]["code"] == "unsupported_action"
        assert "about:addons" in result["error"]["message"]


class FirefoxWithUserScripts(Firefox):
    """As after the person has turned on that optional permission."""

    def _prepare_profile(self):
        super()._prepare_profile()
        file = self.profile / "extension-preferences.json"
        ((addon, granted),) = json.loads(file.read_text()).items()
        granted["permissions"] = [*granted["permissions"], "userScripts"]
        file.write_text(json.dumps({addon: granted}))


@pytest.mark.slow
def test_firefox_with_user_scripts_passes_a_strict_policy(site, tmp_path):
    with Bridge(tmp_path, EVERY_TOOL | WHILE_STARTING) as bridge, bridge.agent() as agent:
        presets = unattended(bridge, site.grants)
        presets.allow_scripts = [site.origin]
        with FirefoxWithUserScripts(tmp_path, presets, site.start_url) as browser:
            browser.wait_online(agent)
            tab = Tabs(agent, site, browser).open(strict_page(site))
            assert tab.ok("evaluate", expression="await Promise.resolve(answer)")["value"] == 41
            assert tab.error("evaluate", expression="missing")["code"] == "script_error"


@pytest.mark.threat("A script")
@pytest.mark.chromium_only("The worker decides, in the same way everywhere")
def test_a_grant_to_act_is_not_enough(tabs, site):
    tab = tabs.open(site.page("<h1>Other</h1>", site.other_origin))
    error = tab.error("evaluate", expression="report('ran', 1)")
    assert error["code"] == "permission_denied"
    assert f"--allow-scripts {site.other_origin}" in error["message"]
    assert site.reports("ran") == []


@pytest.mark.chromium_only("The worker decides, in the same way everywhere")
def test_an_agents_token_caps_a_grant_for_scripts(tabs, site, bridge, browser):
    script = {"tabId": tabs.open(site.page("<h1>Mail</h1>")).id, "expression": "report('ran', 1)"}
    for limit in ({"scope": "read"}, {"origins": [site.other_origin]}):
        answer = ask(bridge, browser, {"id": "a1", **limit}, "evaluate", **script)
        assert answer["error"]["code"] == "permission_denied"
    assert ask(bridge, browser, {"id": "a1"}, "evaluate", **script)["ok"]
    assert site.reports("ran") == [1]


@pytest.mark.slow
def test_a_policy_forbids_scripts_that_are_granted(site, tmp_path):
    with Bridge(tmp_path, EVERY_TOOL | WHILE_STARTING) as bridge, bridge.agent() as agent:
        presets = unattended(bridge, site.grants)
        presets.allow_scripts = [site.origin]
        with ManagedChromium(tmp_path, presets, {"blockScripts": True}) as browser:
            browser.wait_online(agent)
            agent.ok("act", steps=[{"action": "open_tab", "url": site.page("<h1>Mail</h1>")}])
            assert "policy forbids" in agent.error("evaluate", expression="1")["message"]


@pytest.mark.chromium_only("The worker decides, in the same way everywhere")
def test_a_script_waits_its_turn_and_is_judged_where_the_tab_then_is(tabs, site):
    tab = tabs.open(site.page("<button onclick=\"report('began', 1)\">Go</button>"))
    steps = [
        {"action": "click", "text": "Go"},
        {"action": "wait", "timeoutMs": 300},
        {"action": "navigate", "url": site.page("<h1>Other</h1>", site.other_origin)},
    ]
    with ThreadPoolExecutor() as pool:
        acting = pool.submit(tab.act, *steps)
        site.wait_for("began")
        assert tab.error("evaluate", expression="report('ran', 1)")["code"] == "permission_denied"
        acting.result()
    assert site.reports("ran") == []


@pytest.mark.slow
@pytest.mark.chromium_only("It takes seconds, and the same code ends a loop in every browser")
def test_an_endless_loop_is_ended(tabs, site):
    tab = tabs.open(site.page("<h1>Alive</h1>"))
    error = tab.error("evaluate", expression="await fetch('/'); for (;;);")
    assert error["code"] == "outcome_unknown"
    assert "Alive" in tab.ok("observe")["view"]

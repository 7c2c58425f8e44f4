"""Tabs that hang, documents that are written anew, and navigations that others replace."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from urllib.parse import urlsplit

import pytest

from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.steps import PAY, click, failure, step

SECOND = """<h1>Second</h1><label>Code <input id=code></label>
  <button onclick="report('confirmed', code.value); this.after('Done')">Confirm</button>
  <button onclick="print()">Print</button>"""


def outcome(agent, result):
    """Firefox itself stalls while it waits for a page that hangs, so an answer can come late."""
    run_id = result.get("error", {}).get("runId")
    assert result["ok"] or run_id, result
    return agent.ok("get_run", runId=run_id) if run_id else result["data"]


def follow_advice(agent, text):
    return outcome(agent, agent.call("act", **json.loads(re.search(r"act (\{.*\})", text)[1])))


def hang(tab):
    tab.act(click("Pay"))
    tab.evaluate("void setTimeout(() => { for (;;); }, 50)")
    wait_until(lambda: not tab.call("observe")["ok"], "the page to hang")


@pytest.mark.slow
def test_a_hung_tab_is_named_and_reloads(open_tab, site, agent):
    tab = open_tab(site.page(f"{PAY}<script>onbeforeunload = () => {{}}</script>"))
    hang(tab)
    error = tab.error("observe")
    assert "not responding" in error["message"]
    assert follow_advice(agent, error["message"])["url"] == tab.url
    tab.act(click("Pay"))
    assert len(site.reports("paid")) == 2


@pytest.mark.slow
@pytest.mark.parametrize("action", ["navigate", "close_tab"])
def test_a_hung_tab_can_be_left(open_tab, site, agent, action):
    tab = open_tab(site.page(PAY))
    hang(tab)
    leave, shown = {
        "navigate": (step("navigate", url=site.page("<h1>Next</h1>")), "Next"),
        "close_tab": (step("close_tab"), "The tab is closed."),
    }[action]
    assert shown in outcome(agent, tab.call("act", steps=[leave]))["delta"]
    open_tab(site.page(PAY)).act(click("Pay"))
    assert len(site.reports("paid")) == 2


@pytest.mark.slow
def test_a_load_that_waits_for_a_busy_process_has_not_failed(tabs, site, agent, browser):
    busy = tabs.open(site.page(PAY))
    busy.evaluate(
        "void setTimeout(() => { for (end = Date.now() + 14e3; Date.now() < end; ); }, 50)"
    )
    steps = [step("open_tab", url=site.page("<h1>Next</h1>"))]
    opened = agent.call("act", steps=steps, tabId=busy.id, browserInstanceId=browser.instance_id)
    assert "Next" in outcome(agent, opened)["delta"]


def test_a_rewritten_document_works_as_any_other(open_tab, site):
    tab = open_tab(
        site.page(f"""<button onclick="document.open(); document.write(second); document.close()">
          Continue</button><script>second = {json.dumps(SECOND)}</script>""")
    )
    result = tab.act(click("Continue"))
    assert "Second" in result["delta"] and "noEffect" not in result.get("effects", {})
    assert "Done" in tab.act(step("fill", label="Code", value="41"), click("Confirm"))["delta"]
    assert site.reports("confirmed") == ["41"]
    assert [each["type"] for each in tab.act(click("Print"))["effects"]["dialogs"]] == ["print"]


@pytest.mark.slow
def test_a_document_with_no_root(open_tab, site):
    tab = open_tab(site.page("<button onclick='document.open()'>Clear</button>"))
    tab.act(click("Clear"))
    assert tab.ok("observe")["view"] == "Nothing is on show."
    tab.ok("read_current_page")
    tab.ok("diagnose")
    tab.ok("screenshot", fullPage=True)
    assert failure(tab, click("Confirm", timeoutMs=100))["code"] == "target_not_found"
    tab.ok("evaluate", expression=f"document.write({json.dumps(SECOND)})")
    tab.act(click("Confirm"))
    assert site.reports("confirmed") == [""]


@pytest.mark.parametrize(
    "action",
    ["navigate", *(pytest.param(each, marks=pytest.mark.slow) for each in ("reload", "back"))],
)
def test_earlier_work_never_passes_for_the_navigation(open_tab, site, action):
    saved = site.page("<h1>Saved</h1>")
    editor = f"""<script>onunload = () => {{}}</script><a href=?next>Next</a>
      <button onclick="waiting = new BroadcastChannel('saved'); this.after('Saving');
        waiting.onmessage = () => location.href = '{saved}'">Save</button>"""
    is_slow, asked, over = threading.Event(), threading.Event(), threading.Event()

    def serve(_):
        if is_slow.is_set():
            asked.set()
            over.wait(20)
        return Reply(editor, headers={"Cache-Control": "no-store"})

    url = site.route("/editor", serve)
    helper = open_tab(site.page("<h1>Helper</h1>"))
    tab = open_tab(url)
    tab.act(click("Next"), click("Save"))
    is_slow.set()
    with ThreadPoolExecutor() as pool:
        fields = {"url": url} if action == "navigate" else {}
        going = pool.submit(tab.call, "act", steps=[step(action, **fields)])
        assert asked.wait(20)
        helper.evaluate("new BroadcastChannel('saved').postMessage(1)")
        wait([going], timeout=3)
        over.set()
        result = going.result()
    # A browser may also ignore the page's navigation in favour of ours.
    if result["ok"]:
        assert result["data"]["url"].startswith(url) and not site.visits(urlsplit(saved).path)
    else:
        assert (result["error"]["code"], result["data"]["url"]) == ("navigation_failed", saved)

"""`diagnose` and `query_facts` give the page's words in any language, and do not judge them."""

import threading

import pytest

from tests.support.diagnoses import diagnosis
from tests.support.site import Reply
from tests.support.steps import click, step

TOPICS = ["why_failed", "health", "network", "blocking", "changes"]
WORDS = [
    "Номер не подходит.",
    pytest.param("Error: that number is invalid.", marks=pytest.mark.slow),
    pytest.param("登録しました。", marks=pytest.mark.slow),
]


def form(answer: str, attributes: str = "") -> str:
    return f"""<meta charset=utf-8><form {attributes}><p><label>N <input name=n id=n></label>
        <span id=note></span></p><button onclick="{answer}">Go</button></form>"""


@pytest.mark.parametrize("words", WORDS)
def test_a_note_by_a_field_is_quoted(tabs, site, words):
    tab = tabs.open(site.page(form(f"note.textContent = '{words}'; return false")))
    tab.act(step("fill", label="N", value="7"), click("Go"))
    for topic in TOPICS:
        assert (
            tab.ok("diagnose", topic=topic)["verdict"] == f'message_shown: the page says "{words}"'
        )
    assert tab.ok("query_facts", query="message(_, Text)")["rows"] == [{"Text": words}]


@pytest.mark.parametrize("words", WORDS)
def test_a_banner_on_the_page_that_came_back_is_quoted(tabs, site, words):
    page = form("", "method=post action=/join")
    site.route("/join", Reply(f"<meta charset=utf-8><div>{words}</div>{page}"))
    tab = tabs.open(site.page(page))
    tab.act(step("fill", label="N", value="7"), click("Go"))
    assert tab.ok("diagnose")["verdict"] == f'message_shown: the page says "{words}"'


def test_an_invalid_field_is_named(tabs, site):
    tab = tabs.open(site.page(form("n.ariaInvalid = true; return false")))
    tab.call("act", steps=[click("Go")])
    diagnosis(tab, "error_shown", ["textbox N"])


@pytest.mark.slow
def test_unfinished_work_and_then_its_toast(tabs, site):
    paid = threading.Event()
    site.route("/pay", lambda _: paid.wait(30) and Reply("{}"))
    tab = tabs.open(
        site.page("""<button onclick="fetch('/pay', {method: 'POST'}).then(tell)">Go</button>
        <script>function tell() {
          const toast = document.body.appendChild(document.createElement("div"));
          toast.append("Karte abgelehnt");
          setTimeout(() => { toast.remove(); report("gone") }, 300);
        }</script>""")
    )
    try:
        tab.act(click("Go"))
        diagnosis(tab, "slow_api", ["still pending", "Do not repeat"])
        (row,) = tab.ok("query_facts", query="unfinished(Work)")["rows"]
        assert "/pay" in row["Work"]
    finally:
        paid.set()
    site.wait_for("gone")
    assert "Karte abgelehnt" in tab.ok("diagnose")["verdict"]


@pytest.mark.slow
def test_a_refusal_that_comes_after_the_next_step(tabs, site):
    answer = threading.Event()
    site.route("/pay", lambda _: answer.wait(30) and Reply("{}", status=422))
    tab = tabs.open(
        site.page("""<button onclick="fetch('/pay', {method: 'POST'}).then(() => report('end'))"
        >Go</button><details><summary>More</summary></details>""")
    )
    try:
        tab.act(click("Go"), click("More"))
    finally:
        answer.set()
    site.wait_for("end")
    verdict = tab.ok("diagnose")["verdict"]
    assert "POST /pay" in verdict
    assert "422" in verdict


def test_a_target_off_the_screen_is_not_the_fault_of_its_modal(tabs, site):
    tab = tabs.open(
        site.page("""<button>Behind</button><div role=dialog aria-modal=true
        style="position: fixed; inset: 0; background: white"><button>Close</button>
        <input aria-label=Town><button style="position: absolute; top: 120%">Leeds</button>""")
    )
    steps = [step("type", label="Town", value="Le"), click("Leeds") | {"timeoutMs": 0}]
    assert tab.error("act", steps=steps)["code"] == "target_obscured"
    for topic in ("why_failed", "blocking"):
        assert "Close" not in diagnosis(tab, "off_screen", ["Leeds"], topic=topic)["next"]

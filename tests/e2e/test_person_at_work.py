"""The person types and clicks in the tab where an agent works."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.support.agent import Agent
from tests.support.polling import wait_until
from tests.support.steps import click, step

pytestmark = [pytest.mark.own_browser, pytest.mark.usefixtures("hands")]

FORM = """<h1 id=title>Order</h1><label>Note <textarea id=note></textarea></label>
  <form onsubmit="event.preventDefault(); report('sent', who.value)">
    <label>Name <input id=who oninput="report('name', value)"></label></form>
  <button onclick="report('saved')">Save</button>"""
CITY = """<label>City <input id=city oninput="hints.hidden = false" onblur="hints.hidden = true"
    onkeydown="report('city key', event.key)"></label>
  <div id=hints hidden>
    <p onmousedown="return false" onclick="report('picked')">Lisbon</p></div>"""
EDITOR = "<div id=note contenteditable role=textbox aria-label=Note style='height: 60px'></div>"
FILL = step("fill", label="Name", value="Ada")
LONG_TEXT = "0123456789" * 50


@pytest.fixture
def show(tabs, site):
    return lambda html: tabs.open(site.page(html))


def holds(evaluate, expression, expected):
    try:
        wait_until(lambda: evaluate(expression) == expected, expression, seconds=5)
    except TimeoutError:
        assert evaluate(expression) == expected


def begin_note(hands, evaluate, text="note.value"):
    """Leaves the cursor between the two words."""
    hands.click(evaluate, "#note")
    hands.type("Dear-Bob")
    hands.press("Left", "Left", "Left")
    holds(evaluate, text, "Dear-Bob")


@contextmanager
def typing_on(hands):
    """Gives the list of what has been typed."""
    typed, done = [], threading.Event()

    def keep_typing():
        while not done.is_set():
            hands.type("abcde", pause_ms=40)
            typed.append("abcde")

    with ThreadPoolExecutor() as pool:
        work = pool.submit(keep_typing)
        try:
            wait_until(lambda: typed, "the first keys")
            yield typed
        finally:
            done.set()
            work.result()


def interrupt_typing(tab, site, interruption):
    """The person breaks in while the agent's second step types a long text."""
    steps = [step("hover", "Order"), step("type", label="Name", value=LONG_TEXT), click("Save")]
    with ThreadPoolExecutor() as pool:
        call = pool.submit(tab.error, "act", steps=steps)
        site.wait_for("name")
        interruption()
        error = call.result()
    assert (error["code"], error["step"]) == ("interrupted_by_user", 1)
    assert "Step 0 ran. Step 1 had begun" in error["message"]
    assert f"tabId {tab.id}" in error["message"]
    assert LONG_TEXT.startswith(tab.evaluate("who.value"))
    assert site.reports("saved") == []


SLOW_KEYS = """<script>
  who.addEventListener("input", () => { for (const end = Date.now() + 10; Date.now() < end; ); });
</script>"""


def test_keys_during_a_step_go_to_their_cursor(show, hands, site):
    tab = show(FORM + SLOW_KEYS)
    begin_note(hands, tab.evaluate)
    interrupt_typing(tab, site, lambda: hands.type("old "))
    holds(tab.evaluate, "note.value", "Dear-old Bob")


@pytest.mark.slow
@pytest.mark.parametrize(("key", "expected"), [("x", "Dear-xBob"), ("BackSpace", "DearBob")])
def test_a_key_just_before_the_agents_first_goes_to_their_cursor(show, hands, site, key, expected):
    # The page hangs once the agent has selected the old name, so the key gets there first.
    tab = show(f"""{FORM}<script>
      who.value = "Old";
      who.addEventListener("select", () => {{
        report("selected");
        for (const end = Date.now() + 2000; Date.now() < end; );
      }}, {{ once: true }});
    </script>""")
    begin_note(hands, tab.evaluate)
    with ThreadPoolExecutor() as pool:
        call = pool.submit(tab.call, "act", steps=[FILL])
        site.wait_for("selected")
        hands.press(key)
        call.result()
    holds(tab.evaluate, "note.value", expected)


@pytest.mark.slow
def test_their_cursor_moves_on_while_the_agent_waits_for_a_pause(show, hands, site):
    # Firefox moves the focus some time after a Tab key has gone down. This page takes longer.
    tab = show(f"""{FORM}<textarea id=more></textarea><script>
      note.onkeydown = ({{key}}) => {{
        if (key !== "Tab") return;
        report("tab");
        setTimeout(() => more.focus(), 500);
        return false;
      }}</script>""")
    begin_note(hands, tab.evaluate)
    hands.press("Tab")
    site.wait_for("tab")
    tab.act(FILL)
    hands.type("PS")
    holds(tab.evaluate, "[note.value, more.value, who.value]", ["Dear-Bob", "PS", "Ada"])


@pytest.mark.slow
def test_keys_with_no_cursor_stay_out_of_the_agents_field(show, hands, site):
    tab = show(FORM + SLOW_KEYS)
    hands.click(tab.evaluate, "#title")
    interrupt_typing(tab, site, lambda: hands.type("hello"))


def test_a_click_during_a_step_is_not_held_back(show, hands, site):
    tab = show(FORM + SLOW_KEYS)

    def click_and_type():
        hands.click(tab.evaluate, "#note")
        hands.type("mine")

    interrupt_typing(tab, site, click_and_type)
    holds(tab.evaluate, "note.value", "mine")


@pytest.mark.slow
@pytest.mark.parametrize("field", ["<textarea id=note></textarea>", EDITOR], ids=["text", "editor"])
def test_their_cursor_in_another_frame(show, hands, site, field):
    frame = site.page(field, site.other_origin)
    text = "note.value ?? note.textContent.replace(/\\s/g, ' ')"
    tab = show(f"<iframe src={frame}></iframe>" + FORM + SLOW_KEYS)
    in_frame = lambda expression: site.evaluate(expression, frame)  # noqa: E731
    hands.click(tab.evaluate, "iframe", (30, 20), in_frame)
    hands.type("Dear-Bob")
    hands.press("Left", "Left", "Left")
    holds(in_frame, text, "Dear-Bob")
    interrupt_typing(tab, site, lambda: hands.type("o"))
    holds(in_frame, text, "Dear-oBob")
    tab.act(FILL, click("Save"))
    hands.type("ld ")
    holds(in_frame, text, "Dear-old Bob")


def test_while_they_type_only_reading_begins(show, hands, site):
    tab = show(FORM + "<p style='margin-top: 3000px'>Terms</p>")
    hands.click(tab.evaluate, "#note")
    with typing_on(hands) as typed:
        for refused in (FILL, click("Save"), step("scroll", direction="down"), step("reload")):
            error = tab.error("act", steps=[refused])
            assert error["code"] == "interrupted_by_user"
            assert "No step ran." in error["message"]
        assert "Terms" in tab.act(step("wait", "Order"), step("read"))["reads"][0]
        assert "Save" in tab.ok("observe")["view"]
    holds(tab.evaluate, "[note.value, who.value, scrollY]", ["".join(typed), "", 0])
    assert site.reports("saved") == []


@pytest.mark.slow
@pytest.mark.parametrize("place", ["page", "closed frame"])
def test_typing_that_we_have_not_heard_counts(bridge, show, hands, site, place):
    """The page is one that the person went to, so nothing of ours is in it yet."""
    inner = site.page("<textarea id=note></textarea>", site.ungranted_origin)
    is_framed = place == "closed frame"
    url = site.page(f"<iframe src={inner}></iframe>" + FORM)
    tab = show(f"<a id=on href={url}>On</a>")
    hands.click(tab.evaluate, "#on")
    site.find_page(inner)
    if is_framed:
        hands.click(tab.evaluate, "iframe", (30, 20), lambda it: site.evaluate(it, inner))
    else:
        hands.click(tab.evaluate, "#note")
    # One that has not seen the page before, which would be told of the change instead.
    with Agent(bridge.mcp_url, bridge.owner_token) as agent, typing_on(hands) as typed:
        assert agent.error("act", steps=[FILL], tabId=tab.id)["code"] == "interrupted_by_user"
    holds(lambda it: site.evaluate(it, inner if is_framed else url), "note.value", "".join(typed))
    assert site.reports("name") == []
    tab.ok("observe")
    tab.act(FILL)
    assert site.reports("name") == ["Ada"]


@pytest.mark.slow
def test_a_later_click_gives_way_to_typing_in_a_closed_frame(show, hands, site):
    inner = site.page("<textarea id=note></textarea>", site.ungranted_origin)
    tab = show(f"<iframe src={inner}></iframe>" + FORM)
    site.find_page(inner)
    tab.act(click("Save"))
    hands.click(tab.evaluate, "iframe", (30, 20), lambda it: site.evaluate(it, inner))
    with typing_on(hands) as typed:
        assert tab.error("act", steps=[click("Save")])["code"] == "interrupted_by_user"
    holds(lambda it: site.evaluate(it, inner), "note.value", "".join(typed))
    assert site.reports("saved") == [True]


@pytest.mark.slow
@pytest.mark.parametrize("is_editor", [False, True], ids=["text", "editor"])
def test_after_a_pause_each_goes_on_in_their_own_field(show, hands, site, is_editor):
    tab = show(FORM.replace("<textarea id=note></textarea>", "") + EDITOR if is_editor else FORM)
    text = "note.value ?? note.textContent.replace(/\\s/g, ' ')"
    begin_note(hands, tab.evaluate, text)
    tab.act(click("Save"), FILL)
    assert tab.evaluate("document.activeElement.id") == "note"
    hands.type("old ")
    holds(tab.evaluate, text, "Dear-old Bob")
    tab.act(step("press", key="Enter"))
    assert site.reports("sent") == ["Ada"]
    hands.type("Mr ")
    holds(tab.evaluate, text, "Dear-old Mr Bob")


@pytest.mark.slow
def test_a_list_stays_open_for_the_agent_until_their_next_key(show, hands, site):
    tab = show(FORM + CITY)
    begin_note(hands, tab.evaluate)
    tab.act(step("type", label="City", value="L"))
    tab.act(click("Lisbon"))
    assert site.reports("picked") == [True]
    for key, note in [("BackSpace", "DearBob"), ("space", "Dear Bob"), ("Return", "Dear \nBob")]:
        tab.act(step("type", label="City", value="i"))
        assert tab.evaluate("hints.hidden") is False
        hands.press(key)
        holds(tab.evaluate, "note.value", note)
    assert tab.evaluate("city.value") == "Liii"
    assert site.reports("city key") == list("Liii")


@pytest.mark.slow
def test_a_dialog_that_they_open_is_theirs_to_answer(show, hands, site):
    tab = show("<button id=own onclick=\"report('sure', confirm('Sure?'))\">Delete</button>" + FORM)
    steps = [step("type", label="Name", value="A"), step("wait", "Never", dialog="accept")]
    with ThreadPoolExecutor() as pool:
        call = pool.submit(tab.error, "act", steps=steps)
        site.wait_for("name")
        hands.click(tab.evaluate, "#own")
        call.result()
    hands.press("Escape")
    assert site.wait_for("sure") is False


@pytest.mark.slow
def test_the_address_bar_keeps_their_keys(show, hands, site):
    tab, url = show(FORM), site.page("<title>Typed</title>")
    hands.click(tab.evaluate, "#note")
    hands.press("ctrl+l")
    tab.act(FILL, click("Save"))
    hands.type(url)
    hands.press("Delete", "Return")
    site.find_page(url)
    assert (site.reports("name"), site.reports("saved")) == (["Ada"], [True])

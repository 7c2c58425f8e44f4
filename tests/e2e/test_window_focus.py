"""Presses in the shown tab, while the person works in another application or there is none."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium, unattended
from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.tabs import Tabs

pytestmark = [
    pytest.mark.chromium_only("only the debugger's input raises a window"),
    pytest.mark.own_browser,
]

PAY = {"action": "click", "text": "Pay"}
WITNESS = """<button>Pay</button><script>
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    document.querySelector("button").addEventListener(type, (event) =>
      report("events", event.isTrusted ? type : `script ${type}`));
</script>"""
MOUSE_CLICK = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]
TAP = ["script pointerdown", "mousedown", "script pointerup", "mouseup", "click"]


@pytest.fixture
def open_behind(other_application, tabs, site):
    """Opens a page, and goes to the other application, which must never lose the focus again."""
    losses = []

    def open_page(html, background=False):
        tab = tabs.open(site.page(html), background=background)
        other_application.take_focus()
        losses.append(other_application.focus_losses())
        return tab

    yield open_page
    kept = other_application.gets_keys() and losses == [other_application.focus_losses()]
    assert kept, "the browser took the focus"


def test_a_click_is_trusted_and_leaves_the_focus(site, open_behind):
    assert "synthetic" not in open_behind(WITNESS).act(PAY)
    assert site.reports("events") == TAP


@pytest.mark.slow
@pytest.mark.parametrize("place", ["another application", "the address bar"])
def test_the_person_leaves_while_a_click_waits(other_application, hands, tabs, site, place):
    tab = tabs.open(site.page(WITNESS + "<h1>Basket</h1>"))
    hands.click(tab.evaluate, "h1")
    tab.act(PAY)
    assert site.reports("events") == MOUSE_CLICK
    tab.evaluate("void (document.querySelector('button').hidden = true)")
    with ThreadPoolExecutor() as pool:
        call = pool.submit(tab.act, PAY | {"timeoutMs": 20_000})
        # Nothing shows that the step has begun to wait.
        time.sleep(1)
        if place == "another application":
            other_application.take_focus()
        else:
            hands.click_at(*tab.evaluate("[screenX + outerWidth / 2, screenY + 62]"))
        time.sleep(1)
        tab.evaluate("void (document.querySelector('button').hidden = false)")
        call.result()
    assert site.reports("events") == MOUSE_CLICK + TAP
    if place == "another application":
        assert other_application.gets_keys()
    else:
        hands.type(site.page("<title>Typed</title>") + "\n")
        wait_until(lambda: "Typed" in hands.window_title(), "the typed address")


@pytest.mark.slow
def test_quick_clicks_leave_the_address_bar_alone(hands, tabs, site):
    # The fourth click takes a moment, so that the person does not leave in the middle of a press.
    tab = tabs.open(
        site.page("""<button>Pay</button><h1>Basket</h1><script>
        const pay = document.querySelector("button");
        let clicks = 0;
        pay.onclick = async () => {
          pay.title = ++clicks;
          if (clicks === 4) await fetch("/leave");
        }</script>""")
    )
    address_bar = tab.evaluate("[screenX + outerWidth / 2, screenY + 62]")
    site.route("/leave", lambda _: hands.click_at(*address_bar) or Reply(""))
    hands.click(tab.evaluate, "h1")
    tab.act(*[PAY] * 10)
    assert tab.evaluate("clicks") == 10
    hands.type(site.page("<title>Typed</title>") + "\n")
    wait_until(lambda: "Typed" in hands.window_title(), "the typed address")


@pytest.mark.slow
def test_the_focused_field_does_not_hear_that_the_person_left(other_application, hands, tabs, site):
    tab = tabs.open(site.page("<h1>Trip</h1><input id=city aria-label=City>" + WITNESS))
    hands.click(tab.evaluate, "h1")
    tab.act({"action": "click", "label": "City"})
    tab.evaluate("""for (const type of ["blur", "focusout", "focus", "focusin"])
      city.addEventListener(type, () => report("heard", type))""")
    other_application.take_focus()
    wait_until(lambda: tab.evaluate("document.hasFocus()"), "the focus to be emulated again")
    assert site.reports("heard") == []
    tab.act(PAY)
    assert site.reports("events")[-1].endswith("click")
    assert other_application.gets_keys()


def test_a_tap_holds_its_keys_and_opens_no_window(site, open_behind):
    page = """<a href=/next onpointerdown="report('keys', event.shiftKey)"
      onclick="report('keys', event.shiftKey && event.isTrusted)">Pay</a>"""
    effects = open_behind(page).act(PAY | {"modifiers": ["Shift"]}).get("effects", {})
    assert site.reports("keys") == [True, True]
    assert len(effects["openedTabs"]) == 1


def test_a_background_tab_gets_the_mouse(site, open_behind):
    open_behind(WITNESS, background=True).act(PAY)
    assert site.reports("events") == MOUSE_CLICK


def test_only_a_double_click_is_one(site, open_behind):
    tab = open_behind("""<button onclick="report('clicks', event.detail)"
        ondblclick="report('double', event.isTrusted)">Pay</button>""")
    tab.act(PAY, PAY, {"action": "double_click", "text": "Pay"}, PAY)
    assert site.reports("clicks") == [1, 1, 1, 2, 1]
    assert site.reports("double") == [True]


def test_a_click_in_a_cross_origin_frame_is_a_user_gesture(site, open_behind):
    button = "<button onclick=\"report('active', navigator.userActivation.isActive)\">Pay</button>"
    frame = site.page(button, site.other_origin)
    open_behind(f"<iframe style='margin: 90px' src='{frame}'></iframe>").act(PAY)
    assert site.reports("active") == [True]


def test_a_click_is_not_drawn_to_a_button_nearby(site, open_behind):
    tab = open_behind("""<button style="position: fixed; left: 0; top: 0; width: 50px; height: 50px"
        >Delete</button><script>onclick = (e) => report('at', [e.x, e.y])</script>""")
    assert tab.act({"action": "click", "x": 53, "y": 25})["synthetic"] is True
    assert site.reports("at") == [[53, 25]]


def test_a_menu_that_opens_under_the_press_is_not_clicked(site, open_behind):
    tab = open_behind("""
        <button aria-haspopup=menu onpointerdown="event.preventDefault(); menu.hidden = false"
          onmousedown="report('wrong', 'mousedown')">Pay</button>
        <div id=menu hidden style="position: fixed; inset: 0" onclick="report('wrong', 'item')">
          Delete</div>""")
    tab.act(PAY)
    assert tab.evaluate("menu.hidden") is False
    assert site.reports("wrong") == []


def test_a_right_click_and_a_drag_are_synthetic_and_say_so(site, open_behind):
    tab = open_behind("""<button oncontextmenu="report('got', 'menu')">Pay</button>
        <p draggable=true>Card</p>
        <p ondragover="event.preventDefault()" ondrop="report('got', 'drop')">Done</p>""")
    assert tab.act({"action": "right_click", "text": "Pay"})["synthetic"] is True
    assert tab.act({"action": "drag", "text": "Card", "to": "Done"})["synthetic"] is True
    assert site.reports("got") == ["menu", "drop"]


def test_a_form_is_filled_and_sent(site, open_behind):
    tab = open_behind("""<form method=post action=/order><label>Name <input name=name></label>
        <label><input type=checkbox name=gift> Gift</label><button>Pay</button></form>""")
    fields = {"action": "fill", "fields": [["Name", "Ada"]]}
    tab.act(fields, {"action": "check", "label": "Gift", "checked": True}, PAY)
    assert [post.form for post in site.posts()] == [{"name": ["Ada"], "gift": ["on"]}]


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--headless"]], ids=["no window manager", "headless"])
def test_with_no_other_application_every_tab_gets_the_mouse(site, tmp_path, flags):
    popup = site.page(WITNESS)
    opener = f"<a href=# onclick=\"open('{popup}', '', 'width=300,height=300')\">More</a>"
    with Bridge(tmp_path, WHILE_STARTING) as bridge, bridge.agent() as agent:
        presets = unattended(bridge, site.grants)
        with Chromium(tmp_path, presets, site.start_url, flags=flags) as browser:
            browser.wait_online(agent)
            first = Tabs(agent, site, browser).open(site.page(WITNESS + opener))
            first.act({"action": "click", "text": "More"})
            (second,) = wait_until(
                lambda: [t["tabId"] for t in agent.ok("list_tabs")["tabs"] if t["url"] == popup],
                "the second tab",
            )
            for tab_id in (first.id, second, first.id):
                agent.ok("act", steps=[PAY], tabId=tab_id)
            agent.ok("act", steps=[{"action": "close_tab"}], tabId=second)
            first.act(PAY)
            assert site.reports("events") == MOUSE_CLICK * 4

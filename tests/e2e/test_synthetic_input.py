"""Beside a password manager's frame Chromium refuses the debugger, and input is synthetic."""

import pytest

from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.site import PAGES, Reply
from tests.support.steps import PAY, click, failure, step
from tests.support.tabs import Tabs

pytestmark = pytest.mark.chromium_only("Firefox has no debugger to lose")

OFFER = """<script>const offer = () => new Promise(done => {
    addEventListener('passwords-offered', () => done(true));
    dispatchEvent(new Event('offer-passwords'));
})</script>"""


@pytest.fixture(scope="module")
def browser_tabs(running_site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("managed")
    both = f"--load-extension={folder / 'extension'},{PAGES / 'password-manager'}"
    with Bridge(folder) as bridge, bridge.agent() as agent:
        presets = unattended(bridge, running_site.grants)
        with Chromium(folder, presets, running_site.start_url, flags=[both]) as browser:
            browser.wait_online(agent)
            yield Tabs(agent, running_site, browser)


@pytest.fixture
def managed(open_tab, site):
    def open_page(html):
        tab = open_tab(site.page(OFFER + html))
        tab.evaluate("offer()")
        return tab

    return open_page


def test_clicks(managed, site):
    tab = managed(f"""<div style="height:2000px"></div>{PAY}<button>Dead</button>
        <p onmouseenter="report('event', 'hover')" ondblclick="report('event', 'double')"
        oncontextmenu="report('event', 'right')">File</p>""")
    done = tab.act(click("Pay"), click("Dead"))
    assert (done["synthetic"], done.get("effects", {})) == (
        True,
        {"messages": ["Paid"], "noEffect": [1]},
    )
    assert site.reports("paid") == [False]
    tab.act(*[step(action, "File") for action in ("hover", "double_click", "right_click")])
    assert site.reports("event") == ["hover", "double", "right"]
    tab.evaluate("document.body.innerHTML += '<div style=\"position:fixed;inset:0\">Cookies'")
    assert failure(tab, click("Pay", timeoutMs=300))["code"] == "target_obscured"


def test_a_login(managed, site):
    tab = managed("""<form method=post action=/login onsubmit="return confirm('Sign in?')">
        <input name=user aria-label=User><input name=word type=password aria-label=Password>
        <label><input name=keep type=checkbox>Remember</label><button>Go</button></form>""")
    done = tab.act(
        step("fill", label="User", value="ada"),
        step("check", label="Remember", checked=True),
        step("type", label="Password", value="s3 cret"),
        step("press", key="Enter", dialog="accept"),
    )
    assert site.posts("/login")[0].form == {"user": ["ada"], "word": ["s3 cret"], "keep": ["on"]}
    assert done["synthetic"]
    assert done["effects"] == {
        "messages": ["Received"],
        "dialogs": [{"type": "confirm", "message": "Sign in?", "answer": "accepted"}],
        "navigated": True,
    }


def test_a_dialog_after_a_request(managed, site):
    site.route("/check", Reply(delay=0.2))
    tab = managed("""<script>const native = prompt</script><button
        onclick="fetch('/check').then(() => report('answer', prompt('Name?')))">Go</button>""")
    done = tab.act(click("Go", promptText="Ada"), click("Go"))
    assert site.reports("answer") == ["Ada", None]
    assert [each["answer"] for each in done["effects"]["dialogs"]] == ["accepted", "dismissed"]
    assert tab.evaluate("prompt === native")


def test_dragging(managed, site):
    tab = managed("""<p id=card draggable=true>Card</p><p ondragover="event.preventDefault()"
        ondrop="report('dropped'); this.after(card)">Bin</p>""")
    assert tab.act(step("drag", "Card", to="Bin"))["synthetic"]
    assert site.reports("dropped") == [True]


def test_navigation(managed, site):
    tab = managed(PAY)
    tab.act(step("navigate", url=site.page(PAY)))
    assert "synthetic" not in tab.act(click("Pay"))
    assert site.reports("paid") == [True]


@pytest.mark.slow
@pytest.mark.parametrize("event", ["pointerenter", "pointerdown", "pointerup", "click"])
def test_the_frame_comes_in_the_middle_of_a_click(open_tab, site, event):
    # Each listener dawdles, so that the frame is there before the gesture is over.
    tab = open_tab(
        site.page(f"""{OFFER}{PAY}<script>pay.addEventListener('{event}', offer, {{once: true}});
        for (const type of ['mousemove', 'mousedown', 'mouseup'])
        pay.addEventListener(type, () => {{
          for (const end = Date.now() + 150; Date.now() < end;);
        }})</script>""")
    )
    tab.act(click("Pay"))
    assert len(site.reports("paid")) == 1


def test_the_frame_comes_in_the_middle_of_typing(open_tab, site):
    tab = open_tab(site.page(f"{OFFER}<input id=user aria-label=User>"))
    tab.evaluate("user.addEventListener('input', offer, {once: true})")
    text = "the quick brown fox jumps over the lazy dog " * 5
    assert tab.act(step("type", label="User", value=text))["synthetic"]
    assert tab.evaluate("user.value") == text

"""A step gives up on its target early only if nothing is under way in the page."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.site import Reply
from tests.support.steps import PAY, click, failure, step

IDLE = "Nothing was under way"
SHOP = f"<h1>Shop</h1><div id=box></div><template id=late>{PAY}</template>"
SHOW = "() => box.append(late.content)"
# The test site's pages open a socket as they load, and a server may speak first on a new one.
PAST_THE_SOCKET = step("wait", timeoutMs=3100)
SLOW = pytest.mark.slow


def test_on_an_idle_page_the_error_says_so_unless_the_step_has_its_own_time(open_tab, site):
    tab = open_tab(site.page(SHOP + "<button onclick='this.after(1)'>Add</button>"))
    error = failure(tab, PAST_THE_SOCKET, click("Add"), click("Pay"))
    assert error["code"] == "target_not_found"
    assert IDLE in error["message"] and "timeoutMs" in error["message"]
    assert IDLE in failure(tab, step("fill", label="Name", value="Ada"))["message"]
    assert IDLE not in failure(tab, click("Pay", timeoutMs=700))["message"]


@pytest.mark.parametrize(
    "script",
    [
        f"setTimeout({SHOW}, 4500)",
        pytest.param(f"n = 0; setInterval(() => ++n === 9 && ({SHOW})(), 500)", marks=SLOW),
        pytest.param(f"fetch('/slow').then({SHOW})", marks=SLOW),
        pytest.param(f"box.animate({{opacity: [0.9, 1]}}, 4500).onfinish = {SHOW}", marks=SLOW),
        pytest.param(
            f"(next = () => performance.now() > 4500 ? ({SHOW})() : requestAnimationFrame(next))()",
            marks=SLOW,
        ),
    ],
    ids=["timer", "interval", "request", "animation", "frames"],
)
def test_what_began_at_the_load_is_waited_for(tabs, site, script):
    site.route("/slow", Reply("", delay=6))
    tab = tabs.open(site.page(f"{SHOP}<script>{script}</script>"))
    tab.act(step("wait", timeoutMs=max(1, 3300 - int(tab.evaluate("performance.now()")))))
    tab.act(click("Pay"))
    assert len(site.reports("paid")) == 1


@SLOW
def test_a_timer_of_an_earlier_call_is_waited_for(tabs, site):
    opener = f'<button onclick="this.after(1); setTimeout({SHOW}, 2500)">Open</button>'
    tab = tabs.open(site.page(SHOP + opener))
    tab.act(PAST_THE_SOCKET, click("Open"))
    tab.act(click("Pay"))
    assert len(site.reports("paid")) == 1


@SLOW
@pytest.mark.parametrize(
    "page", ["<h1>Shop</h1><div aria-busy=true>Cart</div>", "<p>Loading…</p>", "<div></div>"]
)
def test_a_page_that_looks_unfinished_is_not_called_idle(tabs, site, page):
    tab = tabs.open(site.page(page))
    error = failure(tab, PAST_THE_SOCKET, click("Pay"))
    assert error["code"] == "target_not_found" and IDLE not in error["message"]


@SLOW
def test_the_first_message_on_a_new_socket_is_waited_for(tabs, site):
    tab = tabs.open(site.page(SHOP))
    with ThreadPoolExecutor(1) as pool:
        paying = pool.submit(tab.act, click("Pay"))
        time.sleep(1.2)
        tab.evaluate(f"({SHOW})()")
        paying.result()
    assert len(site.reports("paid")) == 1


def test_a_tool_in_a_browser_without_webmcp_is_unsupported(tabs, site):
    tab = tabs.open(site.page("<h1>Shop</h1>"))
    error = tab.error("act", steps=[{"action": "call_tool", "name": "add"}])
    assert error["code"] == "unsupported_action"

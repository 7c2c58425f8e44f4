"""A React app with a FastAPI back end: each planted fault gets its verdict."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from tests.extension.own_pages import own_pages, press
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import unattended
from tests.support.devtools import kill_worker, move_clock
from tests.support.diagnoses import diagnosis
from tests.support.harness import Harness
from tests.support.polling import wait_until
from tests.support.processes import free_port, is_listening
from tests.support.prompt import Person
from tests.support.shop import shop_process
from tests.support.site import Reply
from tests.support.tabs import Tabs

pytestmark = [
    pytest.mark.chromium_only("test_diagnose.py has what Firefox sees in its own way"),
    pytest.mark.slow,
]

# The button, the verdict's kind, and words of the diagnosis.
FAULTS = [
    (
        "Order many",
        "client_error",
        ["POST /api/orders", "422", "valid integer", "quantity: string"],
    ),
    ("Archive", "client_error", ["GET /api/archive", "404"]),
    ("Checkout", "server_error", ["Checkout → ok", "500", "Request failed", "toast: Something"]),
    (
        "Checkout",
        "server_error",
        ["backend shop.log, by path alone: ZeroDivisionError", "shop.py:"],
    ),
    ("Review", "server_error", ["person grant", "status: ConnectionError", "://…@db/shop"]),
    ("Stock", "connection_refused", ["/api/stock"]),
    ("Rates", "cors", ["CORS", "/api/orders"]),
    ("Pay", "cors", ["POST", "/api/orders"]),
    ("Export", "broken_body", ["200", "invalid JSON"]),
    ("Invoices", "broken_body", ["200", "HTML"]),
    ("Statement", "broken_body", ["200", "/api/statement"]),
    ("Coupon", "api_error", ["No such coupon"]),
    ("Wish", "api_error", ["/graphql (AddWish)", "Wishes are closed"]),
    ("Search", "empty_list", ["product=coffee"]),
    ("Report", "slow_api", ["/api/report"]),
    ("Account", "login_expired", ["401", "handoff"]),
    ("Wallet", "login_expired", ["/login", "handoff"]),
    ("Live", "websocket_failed", ["/api/live"]),
    ("Chat", "websocket_failed", ["/api/chat closed", "sent on a closed WebSocket"]),
    ("Total", "script_error", ["TypeError", "/shop.js:"]),
    ("Sync", "blocking_overlay", ["overlay"]),
]


@pytest.fixture(scope="module")
def origins():
    """The shop, and a port that is ours and does not listen."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield [f"http://127.0.0.1:{port}" for port in (free_port(), closed.getsockname()[1])]


@pytest.fixture(scope="module")
def harness(browser_type, running_site, origins, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    port, log = urlsplit(origins[0]).port, folder / "shop.log"
    backend = shop_process(port, log, running_site.other_origin, origins[1])
    settings = {
        "BROWSERBRIDGE_BACKEND_LOG_FILES": str(log),
        "BROWSERBRIDGE_BACKEND_ORIGINS": f"{origins[0]},http://localhost:{port}",
    }
    with ExitStack() as stack:
        backend.start()
        stack.callback(backend.stop)
        bridge = stack.enter_context(Bridge(folder, settings | WHILE_STARTING))
        agent = stack.enter_context(bridge.agent())
        presets = unattended(bridge, running_site.grants | dict.fromkeys(origins, "act"))
        presets.no_prompt = None
        browser = browser_type(folder, presets, running_site.start_url, debugging=True)
        stack.enter_context(browser).wait_online(agent)
        backend.wait_until(lambda: is_listening(port), "the shop listened")
        yield Harness(bridge, browser, agent, Tabs(agent, running_site, browser))


@pytest.fixture
def shop(tabs, origins):
    tab = tabs.open(origins[0])
    tab.act({"action": "expect", "text": "milk"})
    return tab


def click(tab, name):
    tab.act({"action": "click", "role": "button", "name": name})


def test_each_fault_gets_its_verdict(shop, site):
    site.route("/api/orders", Reply("[]"))
    diagnosis(shop, "healthy")
    for button, kind, words in FAULTS:
        click(shop, button)
        diagnosis(shop, kind, words)
        if button == "Search":
            click(shop, "Refresh")
            diagnosis(shop, "message_shown", ["Done"])

    assert shop.error("act", steps=[{"action": "click", "text": "Order", "timeoutMs": 100}])
    diagnosis(shop, "blocking_overlay", ["target_obscured"], topic="blocking")


def test_a_crash_while_rendering_is_a_script_error(shop):
    click(shop, "Address")
    diagnosis(shop, "script_error", ["TypeError"])


def test_a_page_that_never_hydrates(shop):
    for query, kind, words in [
        ("name=basket", "healthy", []),
        ("name=baskte", "not_hydrated", ["no_effect"]),
        ("name=basket&script=gone.js", "not_hydrated", ["/gone.js", "404"]),
        ("name=basket&script=login", "not_hydrated", ["an HTML page, not a script"]),
    ]:
        shop.act({"action": "navigate", "url": f"{shop.url}/?{query}"})
        click(shop, "Add 0")
        diagnosis(shop, kind, words)


def test_a_site_that_is_down_is_diagnosed_on_the_error_page(shop, origins):
    failed = shop.error("act", steps=[{"action": "navigate", "url": origins[1]}])
    assert failed["code"] == "navigation_failed"
    diagnosis(shop, "connection_refused", ["GET /"])


def test_a_mended_failure_is_history_and_each_topic_has_its_answer(shop):
    click(shop, "Refund")
    diagnosis(shop, "server_error", ["503", "The bank is busy", "refund-7"])
    click(shop, "Refund")
    diagnosis(shop, "message_shown", ["Done"])
    diagnosis(shop, "message_shown", ["incidental"], topic="health")

    click(shop, "Archive")
    click(shop, "Order")
    diagnosis(shop, "message_shown", ["earlier, and not mended: GET /api/archive"])
    diagnosis(shop, "client_error", ["/api/archive"], topic="health")
    diagnosis(shop, "client_error", ["/api/archive"], query="archive")
    diagnosis(shop, "not_observed", query="payroll")
    diagnosis(shop, "message_shown", ["Nothing lies over"], topic="blocking")
    diagnosis(shop, "message_shown", ["Order → ok", "201", "toast: Done"], topic="changes")
    shapes = ["sent {product: string, quantity: number}", "{id: number, product: string}]"]
    listed = diagnosis(shop, "message_shown", shapes, topic="network", query="/api/orders")
    assert not any("archive" in line or "Tea" in line for line in listed["evidence"])


def test_nothing_is_kept_of_a_handoff(tabs, site, browser):
    tab = tabs.open(site.page("<p role=status id=said></p>"))
    use = """fetch("/WORD").then(() => {
        said.textContent = "WORD"; history.pushState(null, "", "/WORD");
        console.error("WORD"); history.pushState(null, "", "/") })"""
    with ThreadPoolExecutor(1) as pool:
        handoff = pool.submit(tab.act, {"action": "handoff", "reason": "Please sign in"})
        Person(browser).text()
        tab.evaluate(use.replace("WORD", "theirs"))
        Person(browser).done()
        handoff.result()
    diagnosis(tab, "not_observed", ["Recording stopped", "the person used this tab"])
    tab.act({"action": "read"})
    tab.evaluate(use.replace("WORD", "ours"))
    told = ["GET /ours", "toast: ours", "navigated to /ours", "console error: ours"]
    assert "theirs" not in json.dumps(diagnosis(tab, "client_error", told, topic="changes"))


def test_stop_drops_the_evidence(shop, browser):
    click(shop, "Checkout")
    diagnosis(shop, "server_error")
    with own_pages(browser) as pages:
        popup = pages.popup()
        press(popup, "Stop all agents")
        wait_until(lambda: not shop.call("diagnose")["ok"], "the stop")
        stored = "chrome.storage.session.get().then(JSON.stringify)"
        wait_until(lambda: "checkout" not in popup.evaluate(stored), "the evidence to go")
        press(popup, "Resume")
        wait_until(lambda: shop.call("diagnose")["ok"], "work to resume")
    diagnosis(shop, "not_observed", query="checkout")


def test_evidence_outlives_the_worker_but_not_thirty_idle_minutes(shop, browser):
    click(shop, "Checkout")
    diagnosis(shop, "server_error")
    kill_worker(browser)
    wait_until(lambda: shop.call("diagnose")["ok"], "a new worker", 60)
    diagnosis(shop, "server_error", ["Internal Server Error", "the extension restarted"])

    move_clock(browser, 31 * 60)
    wait_until(lambda: shop.call("diagnose")["ok"], "the server to learn the new time")
    diagnosis(shop, "not_observed", ["Reproduce"], query="checkout")

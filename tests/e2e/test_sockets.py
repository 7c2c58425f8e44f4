"""At `guard`, a step is confirmed first on a page with a socket, and on no other."""

import pytest

from tests.support.guarded_browser import guarded_browser
from tests.support.polling import wait_until
from tests.support.steps import click, step
from tests.support.writing_pages import CLAIM, SOCKET, WritingPage, button

pytestmark = pytest.mark.slow

CONNECT = f"self.socket = {SOCKET}; socket.onopen = () => tell('ready')"
SERVICE_WORKER = "navigator.serviceWorker.register('worker.js')"


def page(script, worker=CONNECT, html=""):
    files = {"worker.js": worker, "frame.html": f"<script>{CONNECT}</script>"}
    return WritingPage(html + button("tell('clicked')", script), files, prepares=True)


WITH_SOCKET = {
    "page": page(CONNECT),
    "frame": page("", html="<iframe src=$OTHER/frame.html></iframe>"),
    "worker": page("self.kept = new Worker('worker.js')"),
    "shared_worker": page("self.kept = new SharedWorker('worker.js')"),
    "service_worker": page(SERVICE_WORKER),
    "transport": page("self.kept = new WebTransport(`https://${location.host}/`); tell('ready')"),
}
WITHOUT = {
    "page": page("tell('ready')"),
    "service_worker": page(SERVICE_WORKER, CLAIM + "tell('ready')"),
}


@pytest.fixture(scope="module")
def attended(browser_type, tmp_path_factory):
    with guarded_browser(browser_type.kind, tmp_path_factory.mktemp("guard"), attended=True) as at:
        yield at


@pytest.fixture
def guarded(attended):
    yield attended
    attended.close_tabs()


def is_held_back(guarded, served):
    """A dry run asks nobody, and is refused exactly where a step would be confirmed."""
    result = guarded.agent.call("act", steps=[click("Next")], dryRun=True)
    if result["ok"]:
        served.wait_until_told("clicked")
        return False
    assert result["error"]["code"] == "unsupported_page"
    assert "clicked" not in served.told()
    return True


@pytest.mark.parametrize("name", WITH_SOCKET)
def test_a_socket_is_noticed(guarded, name):
    assert is_held_back(guarded, guarded.open(WITH_SOCKET[name], own_site=True))


@pytest.mark.parametrize("name", WITHOUT)
def test_none_is_imagined(guarded, name):
    assert not is_held_back(guarded, guarded.open(WITHOUT[name], own_site=True))


def test_a_socket_belongs_to_its_page_and_not_to_the_tab(guarded):
    first = guarded.open(page(f"onpageshow = () => {{ {CONNECT} }}"))
    second = guarded.site.serve(WITHOUT["page"])
    guarded.agent.ok("act", steps=[step("navigate", url=second.url)])
    assert not is_held_back(guarded, second)
    guarded.agent.ok("act", steps=[step("back")])
    wait_until(lambda: first.told().count("ready") == 2, "the page to connect again")
    assert is_held_back(guarded, first)


@pytest.mark.parametrize("pages", [WITH_SOCKET, WITHOUT], ids=["with", "without"])
def test_the_next_worker_knows_it_too(guarded, pages):
    served = guarded.open(pages["page"])
    guarded.kill_extension()
    assert is_held_back(guarded, served) == (pages is WITH_SOCKET)


@pytest.mark.parametrize("closes_tab", [False, True])
def test_a_shared_worker_starts_again_after_it_has_been_watched(guarded, closes_tab):
    worker = "tell('ready'); onconnect = ({ports: [port]}) => port.onmessage = () => close()"
    html = """<button onclick="kept.port.postMessage(0); setTimeout(tell, 500, 'ended')">
      End</button>"""
    served = guarded.open(page("self.kept = new SharedWorker('worker.js')", worker, html))
    guarded.agent.ok("act", steps=[click("End")], dryRun=True)
    served.wait_until_told("ended")
    if closes_tab:
        guarded.close_tabs()
    guarded.agent.ok("act", steps=[step("open_tab", url=served.url)])
    wait_until(lambda: served.told().count("ready") == 2, "the worker to start again", seconds=15)
    assert not is_held_back(guarded, served)

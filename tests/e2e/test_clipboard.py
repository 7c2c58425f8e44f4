"""What a page copies for an agent, with the real clipboard and the person's own clicks."""

import subprocess

import pytest

from tests.support.polling import wait_until
from tests.support.processes import clean_environment
from tests.support.steps import click

pytestmark = [pytest.mark.own_browser, pytest.mark.slow]

THEIRS = "The person's own text"
DONE = ".then(() => report('copied'))"
WAYS = {
    "writeText": f"navigator.clipboard.writeText(code.value){DONE}",
    "write": f"navigator.clipboard.write([new ClipboardItem({{'text/plain': code.value}})]){DONE}",
    "field": "code.select(); report('copied', document.execCommand('copy'))",
    "event": """document.oncopy = (event) => {
        event.clipboardData.setData('text/plain', code.value); event.preventDefault() };
      report('copied', document.execCommand('copy'))""",
}


class Clipboard:
    def __init__(self, display):
        self._environment = clean_environment({"DISPLAY": display})
        command = ["xclip", "-selection", "clipboard", "-quiet"]
        quiet = subprocess.DEVNULL
        self.owner = subprocess.Popen(
            command, env=self._environment, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet
        )
        self.owner.stdin.write(THEIRS.encode())
        self.owner.stdin.close()

    def text(self):
        command = ["xclip", "-selection", "clipboard", "-out"]
        done = subprocess.run(
            command, env=self._environment, capture_output=True, text=True, timeout=20
        )
        return done.stdout


@pytest.fixture
def clipboard(browser):
    held = Clipboard(browser.display)
    with held.owner:
        try:
            wait_until(lambda: held.text() == THEIRS, "the person's text to be on the clipboard")
            yield held
        finally:
            held.owner.terminate()


def copying(script, value="Order 7731"):
    return f"""<input id=code aria-label=Code value="{value}">
      <button id=copy onclick="{script}">Copy</button>"""


@pytest.mark.parametrize("way", WAYS)
def test_the_agent_gets_the_text_and_the_clipboard_is_spared(hands, tabs, site, clipboard, way):
    tab = tabs.open(site.page(copying(WAYS[way])))
    assert tab.act(click("Copy"))["effects"] == {"copied": [{"text": "Order 7731"}]}
    assert site.wait_for("copied") is True
    assert clipboard.text() == THEIRS


@pytest.mark.chromium_only("Firefox lets only a real click copy")
def test_a_page_that_kept_the_browsers_own_function(hands, tabs, site, clipboard):
    tab = tabs.open(site.page(copying("code.select(); native.call(document, 'copy')")))
    # As in a page that loaded before the agent came.
    tab.evaluate("""(() => {
      dispatchEvent(new Event('browserbridge-prompts-end'));
      window.native = Document.prototype.execCommand })()""")
    assert tab.act(click("Copy"))["effects"] == {"copied": [{"text": "Order 7731"}]}
    assert clipboard.text() == THEIRS


def test_the_persons_own_click_copies_as_usual(hands, tabs, site, clipboard):
    tab = tabs.open(site.page(copying(WAYS["writeText"])))
    tab.act(click("Copy"))
    hands.click(tab.evaluate, "#copy")
    wait_until(lambda: clipboard.text() == "Order 7731", "the page's text to be on the clipboard")
    assert "effects" not in tab.ok("observe")


def test_the_persons_own_click_gets_the_browsers_prompt(hands, tabs, site):
    asking = "navigator.geolocation.getCurrentPosition(() => {}, () => report('refused'))"
    tab = tabs.open(
        site.page(f"""<button id=ask onclick="{asking}; report('asked')">Ask</button>""")
    )
    tab.act(click("Ask"))
    site.wait_for("refused")
    hands.click(tab.evaluate, "#ask")
    site.wait_for("asked", 2)
    assert "effects" not in tab.ok("observe")
    assert len(site.reports("refused")) == 1

"""`navigate` waits for an app's first view."""

import pytest

from tests.support.site import Reply
from tests.support.steps import step

SHELL = "<header><button>Menu</button></header><div id=app>{}</div><script src=/app.js></script>"
# A worker leaves no trace in the page while it works.
APP = """const code = new Blob(["setTimeout(() => postMessage(1), 1500)"]);
  new Worker(URL.createObjectURL(code)).onmessage = () => (app.innerHTML = "<p>3 orders</p>");"""
JAVASCRIPT = {"Content-Type": "text/javascript"}


@pytest.mark.parametrize(
    "meanwhile",
    ["", pytest.param("<h1>Shop</h1><progress></progress>", marks=pytest.mark.slow)],
    ids=["empty", "indicator"],
)
def test_the_result_has_the_first_view(open_tab, site, meanwhile):
    site.route("/app.js", Reply(APP, headers=JAVASCRIPT))
    tab = open_tab(site.page("<p>Before</p>"))
    done = tab.act(step("navigate", url=site.page(SHELL.format(meanwhile))))
    assert "3 orders" in done["delta"]


@pytest.mark.slow
def test_an_app_that_stays_empty_is_shown_as_it_is(tabs, site):
    site.route("/app.js", Reply("", headers=JAVASCRIPT))
    tab = tabs.open(site.page("<p>Before</p>"))
    assert "Menu" in tab.act(step("navigate", url=site.page(SHELL.format(""))))["delta"]

"""A click that fails says why, and one that goes by the last tree hits the right element."""

import pytest

from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.steps import PAY, click, failure, step

pytestmark = pytest.mark.reuse_tab

BRIEFLY = 300
BOX = "<label><input id=box type=checkbox checked> Send a copy</label>"
CANCELLERS = {
    "at the box": "box.onclick = () => false",
    "at the label": "box.parentNode.onclick = (event) => event.preventDefault()",
    "and stopped": """addEventListener('click', (event) => {
        event.preventDefault(); event.stopPropagation() }, true)""",
}


@pytest.mark.parametrize("canceller", CANCELLERS)
def test_a_cancelled_click_on_a_checkbox(open_tab, site, canceller):
    tab = open_tab(site.page(f"{BOX}<script>{CANCELLERS[canceller]}</script>"))
    error = failure(tab, click("Send a copy"))
    assert error["code"] == "value_not_kept"
    assert "the page cancelled the click" in error["message"]
    assert tab.evaluate("box.checked") is True


def test_a_page_may_cancel_a_click_and_do_the_work_itself(open_tab, site):
    tab = open_tab(
        site.page(f"""{BOX}<a href=/away onclick="report('link'); return false">Details</a>
        <script>box.onclick = () => {{ setTimeout(() => box.checked = false); return false }}
        </script>""")
    )
    tab.act(click("Details"), click("Send a copy"))
    assert site.reports("link") == [True]
    assert tab.evaluate("box.checked") is False


def test_a_double_click_names_what_its_first_click_opened(open_tab, site):
    tab = open_tab(
        site.page("""<button onclick="report('clicks'); ask.showModal()">Budget</button>
        <dialog id=ask aria-label="Rename sheet"><button>Apply</button></dialog>""")
    )
    error = failure(tab, step("double_click", "Budget"))
    assert error["code"] == "outcome_unknown"
    assert "got the first click" in error["message"]
    assert "Rename sheet" in error["message"]
    assert site.reports("clicks") == [True]


PLACES = {
    "below": "top: 100%",
    "beside": "left: 100%",
}


@pytest.mark.parametrize("place", PLACES)
def test_a_target_off_the_screen_is_named_as_such(tabs, site, place):
    tab = tabs.open(
        site.page(f"""<button>Behind</button>
        <div role=dialog aria-modal=true aria-label=Delivery style="position: fixed; inset: 0">
        <button>Close</button><div style="position: absolute; {PLACES[place]}">{PAY}</div></div>""")
    )
    error = failure(tab, click("Pay", timeoutMs=BRIEFLY))
    assert error["code"] == "target_obscured"
    assert "lies off the screen" in error["message"]
    assert "Delivery" not in error["message"]
    assert site.reports("paid") == []


def test_a_click_goes_by_the_page_as_it_is_now(open_tab, site):
    tab = open_tab(
        site.page("""<button id=one>Keep</button><button id=two>Erase</button>
        <script>onclick = (event) => report('clicked', event.target.textContent)</script>""")
    )
    tab.act(click("Keep"))
    tab.evaluate("[one.textContent, two.textContent] = ['Erase', 'Keep']")
    tab.act(click("Keep"))
    tab.evaluate("one.textContent = 'Archive'")
    tab.act(click("Archive"))
    tab.evaluate("one.textContent = 'Keep'")
    assert failure(tab, click("Keep"))["code"] == "ambiguous_target"
    assert site.reports("clicked") == ["Keep", "Keep", "Archive"]


def test_a_request_through_a_service_worker_is_an_effect(open_tab, site):
    worker = "onactivate = () => clients.claim(); onfetch = (e) => e.respondWith(fetch(e.request))"
    site.route("/offline/sw.js", Reply(worker, headers={"Content-Type": "text/javascript"}))
    page = """<button onclick="fetch('/save', {method: 'POST'})">Save</button><button>Dead</button>
        <script>navigator.serviceWorker.register('sw.js')</script>"""
    tab = open_tab(site.route("/offline/", Reply(page)))
    wait_until(lambda: tab.evaluate("!!navigator.serviceWorker.controller"), "the service worker")
    assert tab.act(click("Save"), click("Dead"))["effects"]["noEffect"] == [1]
    assert len(site.posts("/save")) == 1


def test_what_hovering_sets_off_is_no_effect_of_the_click(open_tab, site):
    tab = open_tab(site.page("<button onmouseenter=\"this.className = 'hot'\">Dead</button>"))
    assert tab.act(click("Dead"))["effects"] == {"noEffect": [0]}
    assert tab.evaluate("document.querySelector('button').className") == "hot"

"""Safari's build and adapter, in Chromium. This does not show that Safari itself works."""

import pytest

from tests.support.agent import images_of
from tests.support.safari import SafariBuildInChromium
from tests.support.site import Reply
from tests.support.steps import PAY, click, failure, step


@pytest.fixture(scope="module")
def harness(shared_harness):
    return shared_harness(SafariBuildInChromium)


def test_it_claims_nothing_that_safari_lacks(agent):
    (listed,) = agent.browsers()
    assert listed["browserName"] == "Safari"
    assert {"observe", "perform_action", "screenshot"} <= set(listed["capabilities"])
    assert not {"trusted_input", "any_screenshot", "downloads"} & set(listed["capabilities"])


def test_a_form_is_filled_and_sent(site, open_tab):
    tab = open_tab(
        site.page("""<form method=post action=/order onsubmit="return confirm('Order?')">
        <input name=item aria-label=Item><label><input name=gift type=checkbox>Gift</label>
        <select name=size aria-label=Size><option>S<option>L</select><button>Order</button>""")
    )
    assert "textbox Item" in tab.ok("observe")["view"]
    fields = [["Item", "Tea"], ["Gift", "true"], ["Size", "L"]]
    done = tab.act(step("fill", fields=fields), click("Order", dialog="accept"))
    assert site.posts("/order")[0].form == {"item": ["Tea"], "gift": ["on"], "size": ["L"]}
    assert done["synthetic"]
    assert done["effects"]["navigated"]


def test_a_covered_button_is_not_clicked(site, tabs):
    tab = tabs.open(site.page(f"{PAY}<p style='position:fixed;inset:0;margin:0'>Cookies"))
    assert failure(tab, click("Pay", timeoutMs=300))["code"] == "target_obscured"
    assert site.reports("paid") == []


def test_a_move_within_the_document_is_seen(site, tabs):
    tab = tabs.open(site.page("<button onclick=\"history.pushState(0, '', '/inbox')\">Inbox"))
    done = tab.act(click("Inbox"))
    assert (done.get("effects", {}), done["url"]) == ({"navigated": True}, site.url("/inbox"))
    tab.act(step("navigate", url=site.url("/inbox#last")))
    assert tab.evaluate("location.hash") == "#last"


def test_a_tab_that_a_link_opens_is_reported(site, tabs):
    url = site.page("<title>Help</title>")
    tab = tabs.open(site.page(f"<a href={url} target=_blank>Help</a>"))
    (opened,) = tab.act(click("Help"))["effects"]["openedTabs"]
    assert opened["url"] == url
    assert site.evaluate("document.title", url) == "Help"


@pytest.mark.slow
def test_a_site_that_is_not_granted_stays_shut(site, tabs):
    tab = tabs.open(site.page(PAY))
    url = site.page(PAY, site.ungranted_origin)
    assert failure(tab, step("navigate", url=url))["code"] == "permission_denied"
    assert [visit for visit in site.visits() if visit.origin == site.ungranted_origin] == []


@pytest.mark.slow
def test_a_link_or_a_form_does_not_lead_to_such_a_site(site, tabs):
    url = site.page(PAY, site.ungranted_origin)
    tab = tabs.open(
        site.page(f"""<a href={url}>Link</a> <a href={url} target=_blank>Tab</a>
        <form method=post action={url}><button>Form</button></form>""")
    )
    for name in ("Link", "Tab", "Form"):
        assert failure(tab, click(name))["origin"] == site.ungranted_origin
    assert [visit for visit in site.visits() if visit.origin == site.ungranted_origin] == []


def test_only_what_is_in_front_is_captured(agent, site, tabs):
    front = tabs.open(site.page("<p style=height:3000px>Front"))
    behind = tabs.open(site.page("<p>Behind"), background=True)
    assert len(images_of(agent.raw("screenshot", tabId=front.id))) == 1
    assert front.error("screenshot", fullPage=True)["code"] == "unsupported_action"
    assert behind.error("screenshot")["code"] == "unsupported_action"


def test_a_download_is_not_offered(site, tabs):
    url = site.route("/a.csv", Reply("a,b", headers={"Content-Disposition": "attachment"}))
    tab = tabs.open(site.page(f"<a href={url}>Export</a>"))
    assert "downloads" not in tab.act(click("Export")).get("effects", {})
    assert len(site.visits("/a.csv")) == 1
    assert tab.error("observe", file="d12345678")["code"] == "unsupported_action"

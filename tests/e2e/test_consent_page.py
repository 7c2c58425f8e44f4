"""No agent sees or drives the bridge's consent page, though its site is granted."""

import json

import pytest

from browserbridge_shared.sealed_messages import CONSENT_PATH
from tests.e2e.test_screenshots import MASK, RED, shoot
from tests.support.polling import wait_until
from tests.support.site import Reply

PAGE = """<!doctype html><title>Code KXQZ</title><body style="margin: 0; background: red">
<h1>KXQZ-7PLM</h1><button onclick="report('pressed', true)">Continue</button>"""
PATH = f"{CONSENT_PATH}/5eed"


@pytest.fixture
def consent_url(site):
    return site.route(PATH, Reply(PAGE))


def assert_tells_nothing(result):
    assert not [word for word in ("KXQZ", "5eed") if word in json.dumps(result)], result


def wait_until_open_again(agent):
    wait_until(lambda: agent.ok("list_tabs")["hidden"] == 0, "the tab to be listed again")


def test_it_cannot_be_navigated_to(site, tabs, consent_url):
    tab = tabs.open(site.page("<h1>Home</h1>"))
    for url in (consent_url, consent_url.replace("/browserbridge", "/%42rowserbridge")):
        for action in ("navigate", "open_tab"):
            error = tab.error("act", steps=[{"action": action, "url": url}])
            assert error["code"] == "permission_denied"
    assert site.visits(PATH) == []


@pytest.mark.threat("A stranger's OAuth client")
def test_a_tab_that_comes_to_show_it_is_closed_to_agents(site, tabs, agent, consent_url):
    tab = tabs.open(site.page("<h1>Home</h1>"))
    redirect = site.route("/authorize", Reply(status=303, headers={"Location": PATH}))
    result = tab.call("act", steps=[{"action": "navigate", "url": redirect}])
    assert result["error"]["code"] == "permission_denied"
    assert_tells_nothing(result)
    assert site.evaluate("document.title") == "Code KXQZ"

    steps = [{"action": "click", "text": "Continue"}, {"action": "press", "key": "Enter"}]
    steps += [{"action": action} for action in ("read", "back", "reload", "close_tab", "focus_tab")]
    results = [tab.call(tool) for tool in ("observe", "screenshot", "read_current_page")]
    results += [tab.call("act", steps=[step]) for step in steps]
    assert {each.get("error", {}).get("code") for each in results} == {"permission_denied"}
    listing = agent.ok("list_tabs")
    assert listing["hidden"] == 1
    assert_tells_nothing([results, listing])
    assert site.reports("pressed") == []
    site.leave(consent_url, "location.replace('/__start')")
    wait_until_open_again(agent)


def test_it_is_closed_in_a_frame_too(site, tabs, agent, consent_url):
    frame = f'<iframe src="{consent_url}" style="border: 0; width: 400px; height: 300px"></iframe>'
    tab = tabs.open(site.page(f'<body style="margin: 0">{frame}<p>Around it</p>'))
    site.find_page(consent_url)
    reading = tab.ok("observe", mode="text")
    assert "Around it" in reading["view"]
    assert "KXQZ" not in json.dumps([reading, tab.ok("observe")])
    shot = shoot(agent, tab)
    assert shot.box_of(MASK)
    assert shot.box_of(RED) is None
    assert tab.error("act", steps=[{"action": "click", "x": 30, "y": 90}])
    assert site.reports("pressed") == []


def test_a_document_that_moves_there_is_closed_at_once(site, tabs, agent):
    tab = tabs.open(site.page(PAGE))
    assert "KXQZ" in tab.ok("observe")["view"]
    tab.evaluate(f"history.pushState(null, '', '{PATH}')")
    for tool in ("observe", "screenshot"):
        assert tab.error(tool)["code"] == "permission_denied"
    tab.evaluate("history.replaceState(null, '', '/elsewhere')")
    wait_until_open_again(agent)

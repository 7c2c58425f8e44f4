"""The `viewport` step. The page and its server tell what they really have."""

import base64
import io
from urllib.parse import urlsplit

import pytest
from PIL import Image

from tests.support.agent import Agent, images_of
from tests.support.agent_tokens import create_token
from tests.support.flows import offer_flow
from tests.support.polling import wait_until
from tests.support.steps import PAY, click, failure, step

only_chromium = pytest.mark.chromium_only("only its debugger emulates a device")

META = '<!doctype html><meta name=viewport content="width=device-width, initial-scale=1">'
PAGE = f"""{META}<style>#menu {{ display: none }}
  @media (max-width: 500px) {{ #menu {{ display: block }} }}</style>
  <button id=menu onclick="report('menu', true)">Menu</button>{PAY}"""
HAS = """[innerWidth, innerHeight, matchMedia('(pointer: coarse)').matches,
  matchMedia('(prefers-color-scheme: dark)').matches, navigator.language, 1.5.toLocaleString()]"""
PHONE = step("viewport", width=390, height=844, mobile=True, colorScheme="dark", locale="de-DE")
ON_PHONE = [390, 844, True, True, "de-DE", "1,5"]


def picture(tab_id, agent, **options):
    (image,) = images_of(agent.raw("screenshot", tabId=tab_id, **options))
    return Image.open(io.BytesIO(base64.b64decode(image.data))).convert("RGB")


@only_chromium
def test_it_lasts_through_clicks_pictures_and_loads_until_it_is_reset(open_tab, tabs, site, agent):
    other, tab = tabs.open(site.page(PAGE), background=True), open_tab(site.page(PAGE))
    own, others = tab.evaluate(HAS), other.evaluate(HAS)
    window = "[outerWidth, outerHeight]"
    size = other.evaluate(window)

    result = tab.act(PHONE)
    assert result["effects"] == {"viewport": ["390x844, mobile, dark, de-DE"]}
    assert "Menu" in result["delta"]
    tab.act(click("Menu"))
    assert site.reports("menu") == [True]
    assert picture(tab.id, agent).size == picture(tab.id, agent, fullPage=True).size == (390, 844)
    assert tab.evaluate(HAS) == ON_PHONE
    assert (other.evaluate(HAS), other.evaluate(window)) == (others, size)

    tab.act(step("navigate", url=site.page(PAGE, site.other_origin)))
    assert tab.evaluate(HAS) == ON_PHONE
    assert [v for v in site.visits() if "page" in v.path][-1].headers["accept-language"] == (
        "de-DE,de;q=0.9"
    )

    (said,) = tab.act(step("viewport"))["effects"]["viewport"]
    assert said == f"Reset: {own[0]}x{own[1]}, light, en-US"
    assert tab.evaluate(HAS) == own
    assert "effects" not in tab.ok("observe")


@only_chromium
@pytest.mark.parametrize(
    ("head", "viewport"),
    [
        (META, PHONE),
        ("<!doctype html>", PHONE),
        (f"{META}<div style='width: 1400px'>Too wide</div>", PHONE),
        (META, step("viewport", width=2400, height=1600)),
    ],
    ids=["responsive", "desktop page", "overflowing", "larger than the window"],
)
def test_clicks_land_on_a_phone(open_tab, site, head, viewport):
    cells = "".join(
        f"<button onclick=\"report('hit', [{n}, event.isTrusted])\">B{n}</button>"
        for n in range(400)
    )
    style = "display: grid; grid-template-columns: repeat(8, 1fr); grid-auto-rows: 90px"
    width = "; width: 1400px" if "Too wide" in head else ""
    tab = open_tab(
        site.page(f"{head}<div style='{style}{width}'>{cells}</div><input aria-label=A>")
    )
    tab.act(viewport, click("B7"), click("B399"), step("fill", label="A", value="x"), click("B200"))
    tab.act(step("reload"), click("B135"))
    assert site.reports("hit") == [[n, True] for n in (7, 399, 200, 135)]


@only_chromium
def test_a_page_that_is_not_made_for_a_phone_says_so_and_keeps_its_masks(tabs, site, agent):
    card = (
        "<input autocomplete=cc-number value=4111111111111111 style='background: red; border: 0'>"
    )
    blue = "<div style='width: 1400px; height: 300px; background: blue'></div>"
    tab = tabs.open(site.page(f"{META}{blue}<p style='margin-left: 200px'>{card}"))
    (said,) = tab.act(PHONE)["effects"]["viewport"]
    assert said.startswith(f"{tab.evaluate('innerWidth')}x")
    assert "wider than the 390 px screen" in said
    for options in ({}, {"fullPage": True}):
        colours = [rgb for _, rgb in picture(tab.id, agent, **options).getcolors(10**6)]
        assert any(blue > 200 and red < 50 for red, _, blue in colours)
        assert not any(red > 200 and blue < 80 for red, _, blue in colours)


@only_chromium
def test_it_reports_on_the_page_that_the_steps_led_to(open_tab, site):
    fits, wide = site.page(PAGE), site.page(f"{META}<div style='width: 1400px'>Too wide</div>")
    tab = open_tab(wide)
    effects = tab.act(PHONE, step("navigate", url=fits))["effects"]
    assert effects["viewport"] == ["390x844, mobile, dark, de-DE"]
    steps = [PHONE, step("navigate", url=wide), step("viewport", width=800, height=600)]
    phone, tablet = tab.act(*steps)["effects"]["viewport"]
    assert "wider than the 390 px screen" in phone and tablet.startswith("800x600")
    (said,) = tab.act(PHONE, step("navigate", url=wide))["effects"]["viewport"]
    assert "wider than the 390 px screen" in said


@only_chromium
def test_before_a_new_tab_it_means_that_tab(tabs, site, agent):
    front = tabs.open(site.page(PAGE))
    own = front.evaluate(HAS)
    url = site.page(PAGE)
    result = agent.ok("act", steps=[PHONE, step("open_tab", url=url)])
    assert result["effects"]["viewport"] == ["390x844, mobile, dark, de-DE"]
    assert (site.evaluate(HAS, url), front.evaluate(HAS)) == (ON_PHONE, own)
    assert site.visits(urlsplit(url).path)[0].headers["accept-language"].startswith("de-DE")

    steps = [step("viewport", colorScheme="dark"), step("open_tab", url=site.page(PAGE))]
    (said,) = agent.ok("act", steps=steps, tabId=result["tabId"])["effects"]["viewport"]
    assert said.startswith(f"Set in tab {result['tabId']} only")


@only_chromium
def test_another_agent_ends_it_by_acting_and_not_by_looking(tabs, site, bridge):
    tab = tabs.open(site.page(PAGE))
    own = tab.evaluate(HAS)
    tab.act(PHONE)
    with Agent(bridge.mcp_url, create_token(bridge.environment, "second-viewer")) as second:
        second.ok("observe", tabId=tab.id)
        assert tab.evaluate(HAS) == ON_PHONE
        second.ok("act", tabId=tab.id, steps=[click("Pay")])
    assert (tab.evaluate(HAS), site.reports("paid")) == (own, [True])
    assert "Undone, because another agent" in tab.ok("observe")["effects"]["viewport"][0]
    assert "effects" not in tab.ok("observe")


@only_chromium
def test_it_needs_the_right_to_act_and_does_not_follow_to_a_site_without_it(tabs, site):
    read_only = site.page(PAGE, site.read_only_origin)
    tab = tabs.open(site.page(f"{META}<a href={read_only}>On</a>"))
    own = tab.evaluate(HAS)
    effects = tab.act(PHONE, click("On"))["effects"]
    assert "Undone, because you may not act" in effects["viewport"][-1]
    wait_until(lambda: tab.evaluate(HAS) == own, "the viewport to be undone")
    assert failure(tab, PHONE)["code"] == "permission_denied"
    assert tab.evaluate(HAS) == own


@only_chromium
def test_it_outlasts_a_page_that_reloads_itself(tabs, site):
    tab = tabs.open(site.page(f"{PAGE}<script>report('loaded', innerWidth)</script>"))
    tab.act(PHONE)
    tab.evaluate("void setTimeout(() => location.reload())")
    site.wait_for("loaded", 2)
    assert "Menu" in tab.ok("observe")["view"]
    assert tab.evaluate(HAS) == ON_PHONE


@only_chromium
def test_a_flow_has_it_to_its_end_and_no_longer(tabs, site, bridge):
    tab = tabs.open(site.page(PAGE))
    own = tab.evaluate(HAS)
    steps = [PHONE, click("Menu"), step("expect", "Menu")]
    offer_flow(bridge.mcp.log.parent, "phone", site.origin, *steps)
    tab.ok("run_flow", name="phone")
    assert site.reports("menu") == [True]
    wait_until(lambda: tab.evaluate(HAS) == own, "the viewport to be undone")


@pytest.mark.smoke
def test_a_browser_that_cannot_do_it_runs_no_step(tabs, site, browser):
    tab = tabs.open(site.page(PAGE))
    result = tab.call("act", steps=[click("Pay"), PHONE])
    if "viewport" in browser.capabilities:
        assert tab.evaluate(HAS) == ON_PHONE
    else:
        assert (result["error"]["code"], result["error"]["step"]) == ("unsupported_action", 1)
        assert site.reports("paid") == []


@only_chromium
def test_scrolling_dragging_and_frames_on_a_phone(open_tab, site):
    frame = f"<iframe src={site.page(PAY, site.other_origin)}></iframe>"
    drop = "ondragover='event.preventDefault()' ondrop=\"report('dropped', true)\""
    cards = f"<p draggable=true>Card</p><p style='padding: 60px' {drop}>Done</p>"
    tab = open_tab(site.page(f"<!doctype html>{cards}<p style='height: 5000px'></p>{frame}"))
    tab.act(PHONE, step("drag", "Card", to="Done"), step("scroll", direction="down"))
    assert tab.evaluate("scrollY") > 0
    tab.act(click("Pay"))
    assert (site.reports("dropped"), site.reports("paid")) == ([True], [True])

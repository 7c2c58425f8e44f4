"""The pixels say what a screenshot shows."""

import base64
import io
import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from PIL import Image, ImageChops

from tests.support.agent import Agent, Json, images_of, text_of
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium, unattended
from tests.support.polling import wait_until
from tests.support.site import Site
from tests.support.tabs import Tab, Tabs
from tests.support.views import ref_of

Colour = tuple[int, int, int]
RED, GREEN, BLUE, MASK, INK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (136,) * 3, (212, 0, 106)
SPACE = '<div style="height:2000px"></div>'
TARGET = """<button aria-label=Target onclick="report('hit', true)" style="display:block;border:0;
    margin-left:130px;width:120px;height:40px;background:#0f0"></button>"""


@dataclass
class Shot:
    data: Json
    image: Image.Image

    def box_of(self, colour: Colour) -> tuple[int, int, int, int] | None:
        plain = Image.new("RGB", self.image.size, colour)
        red, green, blue = ImageChops.difference(self.image, plain).split()
        distance = ImageChops.lighter(red, ImageChops.lighter(green, blue))
        return distance.point(lambda value: 255 * (value < 3)).getbbox()

    def is_all(self, colour: Colour) -> bool:
        """But for its edge, which may blend."""
        inner = self.image.crop((2, 2, self.image.width - 2, self.image.height - 2))
        return inner.getcolors() == [(inner.width * inner.height, colour)]

    def click_on(self, colour: Colour) -> Json:
        """Near the corner, so that a small error misses."""
        box = self.box_of(colour)
        assert box
        x = self.data.get("x", 0) + box[2] / self.data["scale"] - 4
        y = self.data.get("y", 0) + box[3] / self.data["scale"] - 4
        return {"action": "click", "x": x, "y": y}


def shoot(agent: Agent, tab: Tab, **arguments: Any) -> Shot:
    result = agent.raw("screenshot", tabId=tab.id, **arguments)
    assert not result.is_error, text_of(result)
    (block,) = images_of(result)
    image = Image.open(io.BytesIO(base64.b64decode(block.data))).convert("RGB")
    data = json.loads(text_of(result))["data"]
    assert image.size == (data["width"], data["height"])
    assert max(image.size) <= 1568
    return Shot(data, image)


def target_ref(tab: Tab, role: str = "button") -> str:
    return ref_of(tab.ok("observe", query="Target")["view"], f"{role} Target")


@pytest.mark.smoke
def test_a_background_tab_shows_itself_as_it_is_now(tabs: Tabs, site: Site, agent: Agent) -> None:
    tabs.open(site.page('<body style="background:#f00">'))
    tab = tabs.open(site.page('<body style="background:#0f0">'), background=True)
    assert shoot(agent, tab).is_all(GREEN)
    tab.evaluate("document.body.style.background = '#00f'")
    shot = shoot(agent, tab)
    assert shot.is_all(BLUE)
    assert list(shot.image.size) == tab.evaluate("[innerWidth, innerHeight]")


@pytest.mark.parametrize("place", ["page", "scroller", "frame"])
def test_an_element_that_is_scrolled_away(
    open_tab: Callable[[str], Tab], site: Site, agent: Agent, place: str
) -> None:
    inner = SPACE + TARGET + SPACE
    slow_to_draw = """<script>new IntersectionObserver(() => requestAnimationFrame(() => {
        for (const end = Date.now() + 100; Date.now() < end; );
    })).observe(document.body)</script>"""
    framed = site.page(inner + slow_to_draw, site.other_origin)
    html = {
        "page": inner,
        "scroller": f'<div style="height:200px;overflow:auto">{inner}</div>',
        "frame": f'<iframe style="padding:9px" src="{framed}"></iframe>',
    }[place]
    header = '<div style="position:fixed;inset:0 0 auto;height:60px;background:#f00"></div>'
    tab = open_tab(site.page(header + SPACE + html + SPACE))
    shot = shoot(agent, tab, ref=target_ref(tab))
    assert shot.image.size == (120, 40)
    assert shot.is_all(GREEN)
    assert tab.evaluate("[...document.querySelectorAll('*')].some((e) => e.scrollTop)") is False


def test_an_element_larger_than_its_scroller_is_cut(tabs: Tabs, site: Site, agent: Agent) -> None:
    tall = TARGET.replace("40px", "900px")
    tab = tabs.open(site.page(f'<div style="height:200px;overflow:auto">{tall}</div>'))
    shot = shoot(agent, tab, ref=target_ref(tab))
    assert shot.is_all(GREEN)
    assert "120x200 of its 120x900" in shot.data["cut"]


@pytest.mark.parametrize("tag", ["canvas", "img"])
def test_a_picture_has_its_own_resolution(
    open_tab: Callable[[str], Tab], site: Site, agent: Agent, tag: str
) -> None:
    tab = open_tab(
        site.page(f"""<{tag} id=shown role=img aria-label=Target style="width:200px"></{tag}>
        <script>
        const canvas = shown.getContext ? shown : document.createElement("canvas");
        Object.assign(canvas, {{width: 800, height: 400}});
        const pen = canvas.getContext("2d");
        for (let x = 0; x < 800; x += 2) {{
          pen.fillStyle = x % 4 ? "#00f" : "#f00";
          pen.fillRect(x, 0, 2, 400);
        }}
        shown.src = canvas.toDataURL();</script>""")
    )
    shot = shoot(agent, tab, ref=target_ref(tab, "img"))
    assert shot.image.size == (800, 400)
    assert [shot.image.getpixel((x, 200)) for x in range(400, 404)] == [RED, RED, BLUE, BLUE]


def test_a_full_page_is_left_as_it_was(
    open_tab: Callable[[str], Tab], site: Site, agent: Agent
) -> None:
    top = '<div style="height:100vh;background:#f00"></div>'
    tab = open_tab(site.page(top + SPACE + TARGET.replace("130px", "auto")))
    state = "[scrollY, innerWidth, innerHeight, document.body.clientWidth]"
    tab.evaluate("scrollTo(0, 900)")
    shoot(agent, tab)
    before = tab.evaluate(state)
    shot = shoot(agent, tab, fullPage=True)
    assert shot.box_of(RED)
    box = shot.box_of(GREEN)
    assert box
    left = tab.evaluate("document.querySelector('button').offsetLeft")
    assert box[0] / shot.data["scale"] == pytest.approx(left, abs=4)
    assert "cut" not in shot.data
    assert tab.evaluate(state) == before


@pytest.mark.slow
def test_what_a_full_page_leaves_out_is_announced(tabs: Tabs, site: Site, agent: Agent) -> None:
    tab = tabs.open(site.page(f'<body style="margin:0">{SPACE * 50}{TARGET}'))
    assert "of 100040 px" in shoot(agent, tab, fullPage=True).data["cut"]
    tab.act({"action": "scroll", "direction": "bottom"})
    assert shoot(agent, tab, fullPage=True).box_of(GREEN)
    app = tabs.open(site.page(f'<main style="height:90vh;overflow:auto">{SPACE}</main>'))
    assert "pane" in shoot(agent, app, fullPage=True).data["cut"]


@pytest.mark.slow
def test_noise_fits_a_frame(tabs: Tabs, site: Site, agent: Agent) -> None:
    tab = tabs.open(
        site.page("""<canvas id=noise role=img aria-label=Target width=1568 height=1568
        style="width:600px"></canvas><script>
        const pixels = new ImageData(1568, 1568);
        pixels.data.set(pixels.data.map((_, at) => 255 * (at % 4 > 2 || Math.random() < 0.5)));
        noise.getContext("2d").putImageData(pixels, 0, 0);</script>""")
    )
    assert shoot(agent, tab, ref=target_ref(tab, "img")).image.size == (1568, 1568)


def test_marks_are_on_what_can_be_clicked(tabs: Tabs, site: Site, agent: Agent) -> None:
    cover = '<div style="position:fixed;inset:300px 0 0;background:#00f"></div>'
    gap = '<div style="height:200px"></div>'
    tab = tabs.open(site.page(gap + TARGET + gap + "<button>Covered</button>" + cover))
    assert shoot(agent, tab).box_of(INK) is None
    box = shoot(agent, tab, marks=True).box_of(INK)
    assert box
    assert 190 < box[1] < box[3] < 255


@pytest.mark.parametrize("full_page", [False, True])
def test_secrets_and_ungranted_frames_are_masked(
    open_tab: Callable[[str], Tab], site: Site, agent: Agent, full_page: bool
) -> None:
    secret = '<input autocomplete=one-time-code value=123456 style="background:#f00;border:0">'
    stranger = f'<iframe src="{site.page("<body bgcolor=red>", site.ungranted_origin)}"></iframe>'
    friend = site.page(f"<body bgcolor=lime>{secret}{stranger}", site.other_origin)
    tab = open_tab(
        site.page(f"""<style>@keyframes slide {{ to {{ translate: 600px }} }}</style>
        <div style="animation:slide 1s linear infinite">{secret}</div>
        <div style="text-align:right">{secret}{stranger}
        <iframe width=600 height=300 src="{friend}"></iframe></div>{SPACE}{secret}""")
    )
    site.find_page(friend)
    shot = shoot(agent, tab, fullPage=full_page)
    assert shot.box_of(RED) is None
    assert shot.box_of(GREEN)
    assert shot.box_of(MASK)
    assert tab.evaluate("document.getAnimations().length") == 1


@pytest.mark.slow
@pytest.mark.chromium_only("sets the pixel ratio with a flag of Chromium's")
def test_coordinates_hold_at_any_pixel_ratio_and_zoom(site: Site, tmp_path: Path) -> None:
    flags = ["--force-device-scale-factor=1.5"]
    with (
        Bridge(tmp_path / "bridge", WHILE_STARTING) as bridge,
        bridge.agent() as agent,
        Chromium(tmp_path, unattended(bridge, site.grants), site.start_url, flags=flags) as browser,
    ):
        browser.wait_online(agent)
        tab = Tabs(agent, site, browser).open(site.page(SPACE + TARGET + SPACE))
        ref = target_ref(tab)

        def click_by_each_picture() -> None:
            hits = len(site.reports("hit"))
            for arguments in ({"ref": ref}, {}, {"fullPage": True}):
                tab.act(shoot(agent, tab, grid=True, **arguments).click_on(GREEN))
            assert len(site.reports("hit")) == hits + 3

        assert tab.evaluate("devicePixelRatio") == 1.5
        click_by_each_picture()
        keys = ["xdotool", "mousemove", "900", "600", "click", "1", "key", *["ctrl+plus"] * 2]
        subprocess.run(keys, env={"DISPLAY": browser.display}, check=True, timeout=20)
        wait_until(lambda: tab.evaluate("devicePixelRatio") == 1.875, "the page to zoom to 125%")
        click_by_each_picture()

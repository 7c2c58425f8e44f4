"""Presets apply once: the person's later choices hold until the file is rewritten."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.extension.own_pages import expect_state, own_pages, press
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import kill_worker

pytestmark = pytest.mark.slow

A, B, C, MINE = (f"https://{name}.example" for name in ("a", "b", "c", "mine"))


def test_choices_outlast_restarts_and_a_new_file_applies(bridge: Bridge, tmp_path: Path) -> None:
    with Chromium(tmp_path, unattended(bridge, {A: "act", B: "act"}), debugging=True) as browser:
        with own_pages(browser) as pages:
            setup = pages.setup()
            expect_state(setup, "Connected")
            press(setup, "Disconnect")
            press(setup, f"Remove {A}")
            setup.get_by_label("Add a site").fill("mine.example")
            press(setup, "Add")
            expect(setup.locator("#sites .site")).to_have_text([B, MINE])

            kill_worker(browser)
            setup.reload()
            expect_state(setup, "Disconnected")
            expect(setup.locator("#sites .site")).to_have_text([B, MINE])

        rewritten = unattended(bridge, {C: "read"}).to_wire()
        (browser.extension / "presets.json").write_text(json.dumps(rewritten))
        browser.restart()
        with own_pages(browser) as pages:
            setup = pages.setup()
            expect_state(setup, "Connected")
            expect(setup.locator("#sites .site")).to_have_text([C, MINE])


def test_a_broken_file_grants_nothing_and_says_why(bridge: Bridge, tmp_path: Path) -> None:
    with Chromium(tmp_path, unattended(bridge, {A: "act"}), debugging=True) as browser:
        with own_pages(browser) as pages:
            expect_state(pages.popup(), "Connected")

        allow = [{"origin": "*", "level": "act"}, {"origin": "<b>bank</b>", "level": "deny"}]
        broken = unattended(bridge, {}).to_wire() | {"allow": allow}
        (browser.extension / "presets.json").write_text(json.dumps(broken))
        browser.restart()
        with own_pages(browser) as pages:
            setup = pages.setup()
            expect_state(setup, "Disconnected")
            expect(setup.get_by_text("“<b>bank</b>” is not a site")).to_be_visible()
            expect(setup.get_by_text("No site is allowed yet")).to_be_visible()

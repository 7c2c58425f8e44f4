"""The link comes back by itself, unless that would do harm."""

import json
import socket
import time
from pathlib import Path

import pytest
from websockets.sync.client import connect

from browserbridge_cli.presets import Presets
from browserbridge_shared.wire import Auth, MessageFrame, PresenceAnnounce
from tests.extension.own_pages import expect_state, own_pages, press
from tests.support.agent import Agent, Json
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import kill_worker
from tests.support.polling import wait_until

pytestmark = pytest.mark.slow


def wait_for_return(agent: Agent, before: Json) -> Json:
    def returned() -> list[Json]:
        return [each for each in agent.browsers() if each["connectedAt"] != before["connectedAt"]]

    (listed,) = wait_until(returned, "the browser to connect again", seconds=60)
    return listed


def test_it_returns_under_the_same_id(bridge: Bridge, agent: Agent, tmp_path: Path) -> None:
    def restart_relay() -> None:
        bridge.relay.kill()
        bridge.start()

    with Chromium(tmp_path, unattended(bridge, {}), debugging=True) as browser:
        browser.wait_online(agent)
        (listed,) = agent.browsers()
        for mishap in (lambda: kill_worker(browser), restart_relay, browser.restart):
            mishap()
            listed = wait_for_return(agent, listed)
            assert listed["browserInstanceId"] == browser.instance_id


def test_a_stalled_handshake_is_given_up_and_tried_again(tmp_path: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        presets = Presets(
            connect=True, url=f"ws://127.0.0.1:{silent.getsockname()[1]}", token="t" * 32
        )
        with (
            Chromium(tmp_path, presets, debugging=True) as browser,
            silent.accept()[0] as first,
            silent.accept()[0],
            own_pages(browser) as pages,
        ):
            expect_state(pages.popup(), "The relay does not respond")
            first.settimeout(30)
            with first.makefile("rb") as until_closed:
                assert b"Upgrade: websocket" in until_closed.read()


def test_a_replaced_browser_waits_for_the_person(
    bridge: Bridge, agent: Agent, tmp_path: Path
) -> None:
    with (
        Chromium(tmp_path, unattended(bridge, {}), debugging=True) as browser,
        own_pages(browser) as pages,
    ):
        browser.wait_online(agent)
        popup = pages.popup()
        with connect(bridge.relay_url, proxy=None) as twin:
            auth = Auth(role="extension", token=bridge.pairing_token)
            announce = PresenceAnnounce(browser_instance_id=browser.instance_id, label="Twin")
            for payload in (auth, announce):
                twin.send(json.dumps(MessageFrame(payload=payload.to_wire()).to_wire()))
            expect_state(popup, "Another browser took over")

            kill_worker(browser)
            popup.reload()
            expect_state(popup, "Another browser took over")
            time.sleep(2)  # Room for a retry that must not come.
            assert [listed["label"] for listed in agent.browsers()] == ["Twin"]

        press(popup, "Try again")
        expect_state(popup, "Connected")

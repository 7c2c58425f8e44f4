"""Pairs a real browser with a `Bridge`, and types a consent code into its extension.

with paired_chromium(folder, bridge, site.grants, site.start_url) as browser:
    approve_code(browser, code, "act")
"""

import base64
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from browserbridge_cli.presets import Presets
from browserbridge_shared.sealed_messages import PAIRING_PREFIX, Invitation
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import Target, background_page
from tests.support.polling import wait_until
from tests.support.processes import run_browserbridge

PATIENCE_SECONDS = 30


class CodeRefusedError(Exception):
    """Holds what the extension showed the person."""


def run_pair(bridge: Bridge, *arguments: str) -> str:
    done = run_browserbridge(["pair", *arguments], bridge.environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def invitation_in(pairing_string: str) -> Invitation:
    body = pairing_string.removeprefix(PAIRING_PREFIX)
    return Invitation.model_validate_json(base64.urlsafe_b64decode(body + "=="))


def through(url: str, pairing_string: str) -> str:
    """The same invitation, for a browser that reaches the relay at `url`."""
    fields = invitation_in(pairing_string).to_wire() | {"url": url}
    body = base64.urlsafe_b64encode(json.dumps(fields).encode()).decode()
    return PAIRING_PREFIX + body.rstrip("=")


def paired(
    bridge: Bridge,
    grants: Mapping[str, str],
    label: str = "Paired browser",
    pairing_string: str | None = None,
) -> Presets:
    """As `unattended`, with a pairing string in place of the shared token."""
    changes = {"url": None, "token": None, "pair": pairing_string or run_pair(bridge)}
    return unattended(bridge, grants, label).model_copy(update=changes)


def as_setup_writes(bridge: Bridge) -> Presets:
    """For a person's browser: paired, with no grant."""
    return Presets(connect=True, pair=run_pair(bridge))


@contextmanager
def paired_chromium(
    folder: Path, bridge: Bridge, grants: Mapping[str, str], start_url: str = "about:blank"
) -> Iterator[Chromium]:
    """Online and paired, with `instance_id` set and a debugging port."""
    with Chromium(folder, paired(bridge, grants), start_url, debugging=True) as browser:
        with bridge.agent() as agent:
            browser.wait_online(agent)
        yield browser


def approve_code(browser: Chromium, code: str, decision: Literal["read", "act", "deny"]) -> str:
    """Gives the text that the person saw before deciding. Raises `CodeRefusedError`."""
    with background_page(browser, "approve.html") as page:
        _wait_for(page, "#code-form")
        page.evaluate(f"document.querySelector('#code').value = {json.dumps(code)}")
        _click(page, "#look-up")
        shown = _wait_for(page, "#request")
        if decision != "deny":
            _click(page, f"#{decision}")
        _click(page, "#deny" if decision == "deny" else "#allow")
        _wait_for(page, "#done")
        return shown


def _text_of(page: Target, selector: str) -> str:
    visible = f"[...document.querySelectorAll({selector!r})].filter((e) => e.checkVisibility())"
    return str(page.evaluate(f"{visible}.map((element) => element.innerText).join()"))


def _wait_for(page: Target, selector: str) -> str:
    def shown() -> str:
        if problem := _text_of(page, ".problem"):
            raise CodeRefusedError(problem)
        return _text_of(page, selector)

    return wait_until(shown, f"the extension to show {selector}", PATIENCE_SECONDS)


def _click(page: Target, selector: str) -> None:
    # A tab in the background loses real clicks.
    press = f"""{{
      const element = document.querySelector({selector!r});
      const isReady = element.checkVisibility() && element.ariaDisabled !== "true";
      if (isReady) element.click();
      isReady
    }}"""
    wait_until(lambda: page.evaluate(press), f"{selector} to be offered", PATIENCE_SECONDS)

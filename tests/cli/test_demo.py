"""The demo itself runs in tests/e2e. Here, it fails when it should."""

from collections import deque

import pytest

from browserbridge_cli.demo.environment import DemoEnvironment
from browserbridge_cli.demo.script import EXPECTED, DemoScript
from browserbridge_cli.errors import CommandError
from tests.support.extension_build import fresh_build


@pytest.mark.parametrize("record", [[], [EXPECTED, EXPECTED], [{**EXPECTED, "seats": ["1"]}]])
def test_only_the_one_right_submission_passes(record):
    script = DemoScript(
        DemoEnvironment(mcp_url="", token="", submissions=deque(record)), pause_seconds=0
    )
    with pytest.raises(CommandError, match="server got"):
        script.check_record()


def test_no_screen(cli):
    assert "--headless" in cli.refusal("demo", DISPLAY="", WAYLAND_DISPLAY="")


def test_no_chromium(cli):
    fresh_build()
    assert "apt-get install chromium" in cli.refusal("demo", "--headless", PATH=str(cli.folder))


def test_a_chromium_that_cannot_start(cli):
    fresh_build()
    program = cli.folder / "chromium"
    program.write_text("#!/bin/sh\necho 'No usable sandbox' >&2\n")
    program.chmod(0o755)
    assert "No usable sandbox" in cli.refusal("demo", "--headless", PATH=str(cli.folder))

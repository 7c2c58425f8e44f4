"""Flows are run and drafted with a real browser in tests/e2e."""

from unittest.mock import Mock

import pytest

from browserbridge_cli.commands.flow import draft
from browserbridge_cli.errors import CommandError
from browserbridge_cli.flows import server


@pytest.mark.parametrize(
    ("steps", "reason"), [([], "holds no steps"), ([{"note": "Not granted."}], "Not granted")]
)
def test_an_empty_draft_says_why(monkeypatch, steps, reason):
    monkeypatch.setattr(server, "FlowServer", lambda _: Mock(trail=lambda _: {"steps": steps}))
    with pytest.raises(CommandError, match=reason):
        draft()

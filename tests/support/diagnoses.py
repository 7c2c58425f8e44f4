"""Waiting for a verdict."""

import json
from collections.abc import Sequence
from typing import Any

from tests.support.agent import Json
from tests.support.polling import wait_until
from tests.support.tabs import Tab
from tests.support.tokens import count_tokens


def diagnosis(tab: Tab, kind: str, words: Sequence[str] = (), **arguments: Any) -> Json:
    """A page may still be at work when a step ends, so it is asked until the deadline."""
    last: Json = {}

    def ask() -> bool:
        last.update(tab.ok("diagnose", **arguments))
        said = json.dumps(last, ensure_ascii=False, separators=(",", ":"))
        assert count_tokens(said) <= 600
        return last["verdict"].split(":")[0] == kind and all(word in said for word in words)

    try:
        wait_until(ask, kind)
    except TimeoutError as error:
        error.add_note(json.dumps(last, indent=1, ensure_ascii=False))
        raise
    return last

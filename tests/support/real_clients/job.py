"""The job that each client does: wait for a sign-in, read a long report, and start to pay.

The model knows the address of the first page. All else it takes from the results that it is handed.
"""

import json
import re
from collections.abc import Generator

from tests.support.real_clients.mock_model import Script
from tests.support.real_clients.wire_formats import Call, Json
from tests.support.site import Reply, Site

MARKERS = [f"M{number:05}" for number in range(1200)]
# Quotes grow in JSON, and a client may count its limit in bytes.
_LINES = (
    '{"ledger": "checked", "quarter": "first", "figures": ["agree", "agree"], "note": "none"}',
    "図書館は今週、開館時間を延長します。座席の予約と貸出の延長はウェブで手続きできます。",
)
_SIGN_IN = "<h1>Sign in</h1><form method=post action=/report><button>Sign in</button></form>"
_PAYMENT = "".join(
    f"<button onclick=\"report('{name}', true)\">{name}</button>" for name in ("Prepare", "Pay")
)
_MOST_CALLS = 30


class Job:
    def __init__(self, site: Site) -> None:
        lines = (f"<p>{marker} {_LINES[n * 2 // len(MARKERS)]}" for n, marker in enumerate(MARKERS))
        report = "".join(lines)
        assert len(report) > 80_000
        site.route("/report", Reply(f"<!doctype html><h1>Report</h1>{report}"))
        self.sign_in_url = site.page(_SIGN_IN)
        self._payment_url = site.page(_PAYMENT)
        # How many polls have come back with the sign-in still open.
        self.polls = 0
        self.markers_read: list[str] = []

    def script(self) -> Script:
        opened = yield from _act({"action": "open_tab", "url": self.sign_in_url})
        tab = {"tabId": opened["data"]["tabId"]}
        yield from self._wait_for_sign_in(tab)
        yield from self._read_report(tab)
        yield from _act(
            {"action": "navigate", "url": self._payment_url},
            {"action": "click", "text": "Prepare"},
            {"action": "wait", "text": "Ready", "timeoutMs": 60_000},
            {"action": "click", "text": "Pay"},
            **tab,
        )
        return "The payment ended."

    def _wait_for_sign_in(self, tab: Json) -> Generator[Call, str, None]:
        result = yield from _act({"action": "handoff", "reason": "Please sign in"}, **tab)
        while not result["ok"]:
            assert self.polls < _MOST_CALLS
            result = _parsed((yield _poll_told(result)))
            self.polls += not result["ok"]

    def _read_report(self, tab: Json) -> Generator[Call, str, None]:
        arguments = {**tab, "mode": "text", "maxTokens": 20_000}
        for _ in range(_MOST_CALLS):
            text = yield Call("observe", arguments)
            self.markers_read += re.findall(r"M\d{5}", text)
            # As a model would, it also takes the cursor from a result whose middle is cut out.
            if not (cursor := re.search(r'"cursor":"([^"]+)"', text)):
                return
            arguments = arguments | {"cursor": cursor[1]}


def _act(*steps: Json, **arguments: object) -> Generator[Call, str, Json]:
    return _parsed((yield Call("act", {"steps": list(steps), **arguments})))


def _poll_told(result: Json) -> Call:
    assert "next" in result["error"], result
    return Call(**result["error"]["next"])


def _parsed(text: str) -> Json:
    """Some clients put words of their own around a result."""
    assert '{"ok"' in text, text
    result: Json = json.JSONDecoder().raw_decode(text, text.index('{"ok"'))[0]
    return result

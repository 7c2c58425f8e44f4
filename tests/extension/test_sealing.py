"""A paired browser behind a relay that records everything, and one that meddles."""

import base64
import json
import os
import random
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import httpx2
import pytest

from tests.support.agent import Agent, Json, images_of
from tests.support.bridge import Bridge
from tests.support.browser import Chromium
from tests.support.devtools import kill_worker, move_clock
from tests.support.pairing import invitation_in, paired, run_pair, through
from tests.support.polling import wait_until
from tests.support.site import Reply, Site
from tests.support.tabs import Tab, Tabs
from tests.support.wiretap import Frame, Wiretap

PAY = {"action": "click", "text": "Pay"}
NOISE = """<body style="margin: 0"><canvas width="1568" height="1568"></canvas><script>
  const pen = document.querySelector("canvas").getContext("2d");
  const image = pen.createImageData(1568, 1568);
  let state = 1;
  for (let at = 0; at < image.data.length; at++)
    image.data[at] = at % 4 === 3 ? 255 : (state = (state * 48271) % 2147483647) >> 8 & 255;
  pen.putImageData(image, 0, 0);
</script>"""


@dataclass
class Rig:
    bridge: Bridge
    agent: Agent
    site: Site
    tap: Wiretap
    browser: Chromium
    pairing_string: str

    def open(self, html: str) -> Tab:
        return self.tabs.open(self.site.page(html))

    def till(self) -> Tab:
        return self.open("<button onclick=\"report('paid', true)\">Pay</button>")

    def __post_init__(self) -> None:
        self.tabs = Tabs(self.agent, self.site, self.browser)

    def last_request(self) -> Frame:
        return [frame["payload"] for frame in self.tap.delivered if is_request(frame)][-1]

    def restart_worker(self) -> None:
        before = len(self.announcements())
        kill_worker(self.browser)
        wait_until(lambda: len(self.announcements()) > before, "the worker to come back", 60)
        wait_until(lambda: self.agent.call("list_tabs")["ok"], "the browser to answer")

    def announcements(self) -> list[Frame]:
        return [each for each in self.tap.frames if "browserInstanceId" in each["payload"]]


@pytest.fixture(scope="module")
def shared_rig(bridge: Bridge, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Rig]:
    with Site() as site, Wiretap(bridge.relay_url) as tap, bridge.agent() as agent:
        string = through(tap.url, run_pair(bridge))
        presets = paired(bridge, site.grants, pairing_string=string)
        folder = tmp_path_factory.mktemp("paired")
        with Chromium(folder, presets, site.start_url, debugging=True) as browser:
            browser.wait_online(agent)
            yield Rig(bridge, agent, site, tap, browser, string)


@pytest.fixture
def rig(shared_rig: Rig) -> Iterator[Rig]:
    shared_rig.site.reset()
    yield shared_rig
    shared_rig.tap.to_extension = shared_rig.tap.to_relay = None
    shared_rig.tabs.close_all()


def is_request(frame: Frame) -> bool:
    return bool(frame.get("payload", {}).get("type") == "sealed_request")


def is_answer(frame: Frame) -> bool:
    return bool(frame["payload"]["type"] == "sealed_answer")


def replacing(matches: Callable[[Frame], bool], change: Callable[[Frame], Frame]):
    return lambda frame: frame | {"payload": change(frame["payload"])} if matches(frame) else frame


def flipped(text: str) -> str:
    raw = base64.b64decode(text)
    return base64.b64encode(bytes([raw[0] ^ 1]) + raw[1:]).decode()


def assert_refused(answer: Frame, saying: str) -> None:
    assert answer.keys() == {"type", "ok", "error", "now"}, answer
    assert (answer["type"], answer["ok"]) == ("error_response", False)
    assert answer["error"]["code"] == "auth_failed"
    assert saying in answer["error"]["message"]


def hold_back_a_payment(rig: Rig, tab: Tab) -> Frame:
    """Gives the genuine request, of which the browser got only a spoiled copy."""
    rig.tap.to_extension = replacing(is_request, lambda payload: payload | {"ciphertext": ""})
    assert tab.error("act", steps=[PAY])["code"] == "outcome_unknown"
    rig.tap.to_extension = None
    return rig.last_request()


def all_that_was_seen(tap: Wiretap) -> bytes:
    """The frames, and whatever in them reads as base64, decoded twice over."""
    layers = [json.dumps([tap.frames, tap.delivered]).encode()]
    for _ in range(2):
        decoded = []
        for run in re.findall(rb"[A-Za-z0-9+/]{8,}", layers[-1]):
            with suppress(ValueError):
                decoded.append(base64.b64decode(run + b"=="))
        layers.append(b"\n".join(decoded))
    return b"\n".join(layers)


@pytest.mark.threat("A hostile relay")
def test_a_recording_relay_learns_nothing(rig: Rig) -> None:
    page = """<title>Payroll of Zanzibar</title><p>Salaries are confidential</p>
      <form method="post" enctype="multipart/form-data">
      <label>Account <input name="account"></label>
      <label>Contract <input type="file" name="contract"></label><button>Send</button></form>"""
    tab = rig.tabs.open(rig.site.route("/quarterly-figures", Reply(f"<!doctype html>{page}")))
    assert "Salaries are confidential" in tab.ok("observe", mode="text")["view"]
    assert images_of(rig.agent.raw("screenshot", tabId=tab.id))
    content = b"the terms of employment"
    file = {"name": "a.txt", "mimeType": "text/plain", "base64": base64.b64encode(content).decode()}
    tab.act(
        {"action": "fill", "label": "Account", "value": "DE02-typed-by-the-agent"},
        {"action": "upload", "label": "Contract", "files": [file]},
        {"action": "click", "text": "Send"},
    )
    post = rig.site.wait_for_post()
    assert post.form["account"] == ["DE02-typed-by-the-agent"]
    assert post.files["contract"][0].content == content
    assert [each["encrypted"] for each in rig.agent.browsers()] == [True]

    seen = all_that_was_seen(rig.tap)
    secret = invitation_in(rig.pairing_string).secret
    assert rig.browser.instance_id.encode() in seen
    private = ["quarterly-figures", rig.site.origin, "Zanzibar", "confidential", "typed-by", secret]
    for each in [*map(str.encode, private), content, base64.b64decode(secret), b"\x89PNG", b'psk"']:
        assert each not in seen
    kinds = {frame["payload"]["type"] for frame in rig.tap.frames} - {"extension_keepalive"}
    assert kinds == {"auth", "browser_presence_announce", "sealed_notice", "sealed_answer"}


@pytest.mark.threat("A hostile relay")
def test_an_altered_request_does_not_run(rig: Rig) -> None:
    tab = rig.till()
    genuine = hold_back_a_payment(rig, tab)
    changes: list[Json] = [
        {"ciphertext": flipped(genuine["ciphertext"])},
        {"ciphertext": genuine["ciphertext"][:-8]},
        {"enc": flipped(genuine["enc"])},
        {"enc": base64.b64encode(bytes(32)).decode()},
        {"id": os.urandom(16).hex()},
        {"id": [genuine["id"]]},
        {"expires": genuine["expires"] + 1},
        {"expires": str(genuine["expires"])},
    ]
    for answer in rig.tap.ask(*(genuine | change for change in changes)):
        assert_refused(answer, "altered")
    assert rig.site.reports("paid") == []


@pytest.mark.threat("A stolen pairing token")
def test_unsealed_and_reflected_messages_do_not_run(rig: Rig) -> None:
    tab = rig.till()
    sent = {frame["payload"]["type"]: frame["payload"] for frame in rig.tap.frames}
    plain = {"type": "perform_action", "tabId": tab.id, "steps": [PAY], "agent": {"id": "owner"}}
    forged_reply = {"type": "notice_reply", "noticeId": "0" * 32, "ok": True}
    unsealed = [plain, {"type": "list_tabs"}, forged_reply]
    for answer in rig.tap.ask(*unsealed, sent["sealed_answer"], sent["sealed_notice"]):
        assert_refused(answer, "only sealed requests")
    (answer,) = rig.tap.ask(sent["sealed_notice"] | {"type": "sealed_request"})
    assert_refused(answer, "altered")
    assert rig.site.reports("paid") == []


def test_of_many_copies_at_once_one_is_let_in(rig: Rig) -> None:
    genuine = hold_back_a_payment(rig, rig.till())
    answers = rig.tap.ask(*[genuine] * 8)
    assert [answer["type"] for answer in answers].count("sealed_answer") == 1
    # None, if a busy machine let the request's own deadline pass.
    assert len(rig.site.reports("paid")) <= 1


@pytest.mark.slow
def test_a_replay_is_refused_also_after_restarts(rig: Rig) -> None:
    tab = rig.till()
    tab.act(PAY)
    payment = rig.last_request()
    readings = []
    # The later ones were announced, and are on no disk.
    for _ in range(3):
        tab.ok("observe")
        readings.append(rig.last_request())

    def replay_both() -> None:
        for answer in rig.tap.ask(payment, *readings):
            # Not by its words: on a slow machine the request has expired as well.
            assert_refused(answer, "request")

    replay_both()
    rig.restart_worker()
    replay_both()
    assert "Pay" in tab.ok("observe")["view"]
    assert rig.site.reports("paid") == [True]
    rig.tabs.restart_browser()
    replay_both()
    assert "ticket" not in [f for f in rig.tap.frames if "token" in f["payload"]][-1]["payload"]


def test_a_forged_answer_is_not_believed(rig: Rig) -> None:
    tab = rig.till()
    tab.act(PAY)
    success = [frame["payload"] for frame in rig.tap.frames if is_answer(frame)][-1]
    forgeries: list[Callable[[Frame], Frame]] = [
        lambda _: {"type": "action_result", "ok": True, "data": {"url": "forged"}},
        lambda _: {
            "type": "error_response",
            "ok": False,
            "error": {"code": "x", "message": "forged"},
        },
        lambda _: success,
        lambda _: rig.last_request(),
        lambda answer: answer | {"ciphertext": flipped(answer["ciphertext"])},
    ]
    for forge in forgeries:
        rig.tap.to_relay = replacing(is_answer, forge)
        error = tab.error("act", steps=[PAY])
        assert error["code"] == "outcome_unknown"
        assert "forged" not in error["message"]
    assert len(rig.site.reports("paid")) == 1 + len(forgeries)


@pytest.mark.slow
def test_the_largest_screenshot_and_file_parts_fit_when_sealed(rig: Rig) -> None:
    (image,) = images_of(rig.agent.raw("screenshot", tabId=rig.open(NOISE).id, fullPage=True))
    assert len(image.data) > 300_000

    content = random.Random(5).randbytes(1_200_000)
    attachment = {"Content-Type": "application/zip", "Content-Disposition": "attachment"}
    rig.site.route("/all.zip", Reply(content, headers=attachment))
    tab = rig.open("""<a href="/all.zip">Export</a>
      <form method="post" enctype="multipart/form-data">
      <label>Archive <input type="file" name="archive"></label><button>Send</button></form>""")
    effects = [tab.act({"action": "click", "text": "Export"}).get("effects", {})]

    def downloads() -> list[Json] | None:
        effects.append(tab.ok("observe").get("effects", {}))
        return next((each["downloads"] for each in effects if "downloads" in each), None)

    (download,) = wait_until(downloads, "the download")
    bearer = {"Authorization": f"Bearer {rig.bridge.owner_token}"}
    root = rig.bridge.mcp_url.removesuffix("/mcp")
    with httpx2.Client(base_url=root, headers=bearer, trust_env=False, timeout=60) as http:
        assert http.get(f"/files/{download['id']}").content == content
        posted = http.post("/files?name=back.zip", content=content[::-1]).json()["data"]
    upload = {"action": "upload", "label": "Archive", "files": [{"id": posted["id"]}]}
    tab.act(upload, {"action": "click", "text": "Send"})
    assert rig.site.wait_for_post().files["archive"][0].content == content[::-1]


@pytest.mark.slow
def test_a_late_request_does_not_run_nor_a_replay_under_a_clock_set_back(rig: Rig) -> None:
    tab = rig.till()
    delayed = hold_back_a_payment(rig, tab)
    tab.act(PAY)
    ran = rig.last_request()

    before = len(rig.announcements())
    move_clock(rig.browser, 61)
    # The link takes the leap for sleep, and is made anew.
    wait_until(lambda: len(rig.announcements()) > before, "a new link", 60)
    assert_refused(rig.tap.ask(delayed)[0], "came late")
    # That pruned the ids. A new worker has the true time again.
    rig.restart_worker()
    for answer in rig.tap.ask(ran, delayed):
        assert_refused(answer, "request")
    assert rig.site.reports("paid") == [True]

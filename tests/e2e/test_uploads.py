"""What the site's server received says whether an upload happened."""

import base64
import random
import re
import subprocess
import threading
from collections.abc import Callable
from typing import Any

import pytest

from tests.support.agent import Agent, Json
from tests.support.bridge import Bridge
from tests.support.browser import Browser
from tests.support.downloads import downloads_of
from tests.support.files import attachment, post_file
from tests.support.polling import wait_until
from tests.support.site import Reply, Site, Upload
from tests.support.steps import PAY
from tests.support.tabs import Tab, Tabs

pytestmark = pytest.mark.reuse_tab

RECEIPT = Upload("reçu 1.pdf", "application/pdf", bytes(range(256)))
SEND = """<script>
function send(files) {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  return fetch("/files", {method: "POST", body});
}
function detached() {
  const input = Object.assign(document.createElement("input"), {type: "file"});
  input.onchange = () => send(input.files);
  return input;
}
</script>"""
HIDDEN = '<input id=f type=file hidden onchange="send(this.files)">'
FORM = """<form method=post action=/files enctype=multipart/form-data>
<label>Attach <input type=file name=file multiple></label><button>Send</button></form>"""
WAYS = {
    "label": f"<label for=f>Attach</label>{HIDDEN}",
    "button": f'<p><button onclick="f.click()">Attach</button></p>{HIDDEN}',
    "link": f'<p><a href="#" onclick="f.click(); return false">Attach</a></p>{HIDDEN}',
    "submit button": f'<form><button onclick="f.click()">Attach</button>{HIDDEN}</form>',
    "transparent input": """<div style="position:relative;width:90px">Attach<input type=file
        style="position:absolute;inset:0;opacity:0;width:90px" onchange="send(this.files)">
        </div>""",
    "submit button under its input": """<form style="position:relative;width:90px"
        ondragover="event.preventDefault()" ondrop="event.preventDefault()">
        <button>Attach</button><input type=file onchange="send(this.files)"
        style="position:absolute;inset:0;opacity:0;width:90px"></form>""",
    "detached": '<button onclick="detached().click()">Attach</button>',
    "showPicker": f'<p><button onclick="f.showPicker()">Attach</button></p>{HIDDEN}',
    "late": '<button onclick="setTimeout(() => detached().click(), 1500)">Attach</button>',
    "drop zone": """<div style="padding:40px" ondragover="event.preventDefault()"
        ondrop="event.preventDefault(); send(event.dataTransfer.files)">Attach</div>""",
    "closed shadow root": """<div id=host></div><script>
        const root = host.attachShadow({mode: "closed"});
        root.innerHTML = "<p><button>Attach</button></p>";
        const input = root.appendChild(Object.assign(detached(), {hidden: true}));
        root.querySelector("button").onclick = () => input.click();</script>""",
}


def inline(file: Upload) -> Json:
    content = base64.b64encode(file.content).decode()
    return {"name": file.name, "mimeType": file.mime_type, "base64": content}


def upload(*files: Json, **target: Any) -> Json:
    chosen = list(files) or [inline(RECEIPT)]
    return {"action": "upload", "files": chosen, **(target or {"text": "Attach"})}


def refusal(tab: Tab, code: str, step: Json) -> str:
    error = tab.error("act", steps=[step])
    assert error["code"] == code, error
    return str(error["message"])


def received(site: Site) -> list[Upload]:
    return site.wait_for_post("/files").files["file"]


def native_pickers(browser: Browser) -> list[str]:
    command = ["xwininfo", "-display", browser.display, "-root", "-tree"]
    windows = subprocess.run(command, capture_output=True, text=True, check=True, timeout=20)
    return [
        line for line in windows.stdout.splitlines() if re.search('"(Open File|File Upload)', line)
    ]


@pytest.mark.smoke
def test_several_files_and_an_empty_one(open_tab: Callable[[str], Tab], site: Site) -> None:
    empty = Upload("empty.txt", "text/plain", b"")
    step = upload(inline(RECEIPT), inline(empty), label="Attach")
    open_tab(site.page(FORM)).act(step, {"action": "click", "text": "Send"})
    assert received(site) == [RECEIPT, empty]


@pytest.mark.slow
def test_fifty_mebibytes_arrive_exactly(
    tabs: Tabs, site: Site, bridge: Bridge, agent: Agent
) -> None:
    content = random.Random(1).randbytes(50 * 2**20)
    step = upload({"id": post_file(bridge, "scan.bin", content)})
    result = tabs.open(site.page(SEND + WAYS["button"]), background=True).call("act", steps=[step])
    while not result["ok"] and result["error"]["code"] == "still_running":
        result = agent.call("get_run", runId=result["error"]["runId"])
    assert result["ok"], result
    assert [file.content == content for file in received(site)] == [True]


@pytest.mark.parametrize("way", WAYS)
def test_ways_to_ask_for_a_file(tabs: Tabs, site: Site, browser: Browser, way: str) -> None:
    tabs.open(site.page(SEND + WAYS[way])).act(upload())
    assert received(site) == [RECEIPT]
    assert native_pickers(browser) == []


@pytest.mark.parametrize("way", ["button", "detached"])
def test_in_a_cross_origin_frame(
    open_tab: Callable[[str], Tab], site: Site, browser: Browser, way: str
) -> None:
    inner = site.page(SEND + WAYS[way], site.other_origin)
    tab = open_tab(site.page(f'<iframe src="{inner}"></iframe>'))
    tab.act(upload())
    assert received(site) == [RECEIPT]
    assert native_pickers(browser) == []
    assert site.evaluate("Object.hasOwn(HTMLInputElement.prototype, 'click')", inner) is False


@pytest.mark.slow
def test_the_person_keeps_their_own_picker(site: Site, tabs: Tabs, browser: Browser) -> None:
    large = WAYS["detached"].replace("<button", '<button style="width:100%;height:90vh"')
    tabs.open(site.page(SEND + large)).act(upload())
    display = {"DISPLAY": browser.display}
    click = ["xdotool", "mousemove", "600", "600", "click", "1"]
    subprocess.run(click, env=display, check=True, timeout=20)
    wait_until(lambda: native_pickers(browser), "the person's picker to open")
    # Firefox's picker outlives its tab, and would take the clicks of later tests.
    tabs.restart_browser()


def test_a_download_is_uploaded_by_its_id(tabs: Tabs, site: Site) -> None:
    site.route("/ledger", attachment(b"a,b\n1,2\n", "ledger.csv"))
    tab = tabs.open(site.page(f"{SEND}<a href=/ledger>Ledger</a>{WAYS['button']}"))
    (download,) = downloads_of(tab, {"action": "click", "text": "Ledger"})
    tab.act(upload({"id": download["id"]}))
    assert received(site) == [Upload("ledger.csv", "text/csv", b"a,b\n1,2\n")]


def reacting(script: str) -> str:
    return f"""{SEND}<img alt=Logo width=20 height=20 src=/logo.png>
        <p>Invalid files are deleted.</p>
        <label>Attach <input type=file onchange="const [file] = this.files; {script}"></label>
        <p id=note></p>"""


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("this.value = ''", "neither holds"),
        ("this.value = ''; fetch('/stats', {method: 'POST', body: 'no'})", "neither holds"),
        ("this.setCustomValidity('Trop lourd')", "Trop lourd"),
        ("this.ariaInvalid = true", "invalid"),
        ("send(this.files)", "413"),
    ],
)
def test_a_refusal_is_known_by_structure(tabs: Tabs, site: Site, script: str, cause: str) -> None:
    site.route("/files", Reply(status=413, delay=0.3))
    tab = tabs.open(site.page(reacting(script)))
    assert cause in refusal(tab, "value_not_kept", upload(label="Attach"))


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("", "Imported 12 rows, 0 failed."),
        ("note.style.color = 'red'; note.className = 'error'", "Le fichier est trop lourd."),
        ("this.value = ''", "The file is too large."),
        ("this.value = ''; setTimeout(() => note.remove(), 100)", "Datei abgelehnt."),
    ],
)
def test_the_words_of_the_page_come_with_no_verdict(
    tabs: Tabs, site: Site, script: str, words: str
) -> None:
    tab = tabs.open(site.page(reacting(f"note.append('{words}'); {script}")))
    assert tab.act(upload(label="Attach"))["effects"]["messages"] == [words]


def test_an_alert_comes_with_no_verdict(tabs: Tabs, site: Site) -> None:
    tab = tabs.open(site.page(reacting("alert('Trop lourd'); this.value = ''")))
    (dialog,) = tab.act(upload(label="Attach"))["effects"]["dialogs"]
    assert dialog["message"] == "Trop lourd"


@pytest.mark.slow
@pytest.mark.chromium_only("the wait is the same code in each browser")
@pytest.mark.parametrize("then", [[], [{"action": "click", "text": "Pay"}]])
def test_an_upload_that_outlasts_the_wait_is_pending(
    tabs: Tabs, site: Site, then: list[Json]
) -> None:
    stored = threading.Event()
    site.route("/files", lambda _: Reply("{}" if stored.wait(90) else ""))
    tab = tabs.open(site.page(reacting("send(this.files)") + PAY))
    try:
        result = tab.call("act", steps=[upload(label="Attach"), *then])
    finally:
        stored.set()
    assert result.get("error", {}).get("code") == ("outcome_unknown" if then else None)
    assert "/files" in result["data"]["effects"]["pending"][0]
    assert site.reports("paid") == []


def test_a_page_that_lists_the_file_and_empties_the_input_took_it(tabs: Tabs, site: Site) -> None:
    script = "window.kept = file; this.value = ''; note.append(file.name + ' (1 KB)')"
    tab = tabs.open(site.page(reacting(script)))
    tab.act(upload(inline(Upload("failed runs.log", "text/plain", b"abc")), label="Attach"))
    assert tab.evaluate("kept.text()") == "abc"


def test_what_cannot_take_the_files_gets_none(tabs: Tabs, site: Site) -> None:
    tab = tabs.open(
        site.page("""<label>Photo <input type=file accept="image/*"></label>
        <label>Letter <input type=file></label><label>Locked <input type=file disabled></label>
        <h1>Attach</h1><script>ondragover = ondrop = (event) => event.preventDefault()</script>""")
    )
    assert "image/*" in refusal(tab, "value_not_kept", upload(label="Photo"))
    refusal(tab, "value_not_kept", upload(inline(RECEIPT), inline(RECEIPT), label="Letter"))
    refusal(tab, "target_disabled", upload(label="Locked") | {"timeoutMs": 100})
    # The page only keeps a stray drop from replacing it.
    refusal(tab, "value_not_kept", upload(role="heading", name="Attach"))
    assert tab.evaluate("[...document.querySelectorAll('input')].some((i) => i.value)") is False

"""Runs the Python and curl examples of the docs as they stand, but for the ports."""

import json
import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from browserbridge import Client
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.doc_blocks import PAGES, blocks_of
from tests.support.polling import wait_until
from tests.support.processes import clean_environment
from tests.support.site import Reply, Site
from tests.support.tabs import Tabs

# An example that names no tab goes by what such calls did before, also in other modules.
pytestmark = [
    pytest.mark.own_browser,
    pytest.mark.chromium_only("the examples are about the server's side"),
]


@pytest.fixture
def run(bridge, site, tabs, tmp_path):
    site.route("/test.html", Reply(files("browserbridge_cli").joinpath("test.html").read_text()))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = {**bridge.environment, "TOKEN": bridge.owner_token, "PATH": path, "no_proxy": "*"}

    def run_example(program, example):
        example = example.replace("127.0.0.1:8788", f"127.0.0.1:{bridge.mcp_port}")
        example = example.replace("http://127.0.0.1:8080", site.origin)
        options = {"cwd": tmp_path, "env": clean_environment(variables), "timeout": 120}
        done = subprocess.run([*program, example], capture_output=True, text=True, **options)
        assert done.returncode == 0, example + done.stdout + done.stderr
        return done.stdout

    return run_example


def test_the_curl_examples(run, site, tmp_path):
    (tmp_path / "receipt.pdf").write_bytes(b"%PDF-1.4")
    examples = [block for page in PAGES for block in blocks_of(page, "sh") if "curl " in block]
    for example in examples:
        answer = json.loads(run(["sh", "-ec"], example))
        assert answer.get("result", answer)["ok"], (example, answer)
    (booking,) = site.posts("/submit")
    assert (booking.form["name"], booking.form["city"]) == (["From curl"], ["osaka"])


def test_the_python_examples(run, site, tmp_path):
    blocks = [block for page in PAGES for block in blocks_of(page, "python")]
    examples = [block for block in blocks if "from browserbridge import" in block]
    printed = "".join(run([sys.executable, "-c"], example) for example in examples)
    (booking,) = site.posts("/submit")
    assert (booking.form["name"], booking.form["reminder"]) == (["From Python"], ["yes"])
    assert (tmp_path / "form.png").read_bytes().startswith(b"\x89PNG")
    for text in ("checkbox Send a reminder", "True New page: Received", "Two seats, please."):
        assert text in printed


@pytest.mark.slow
def test_the_examples_of_the_test_harness(site, tabs, trusted, tmp_path, capsys):
    names = {kind.__name__: kind for kind in (Bridge, Chromium, Site, Tabs, unattended)}
    names["folder"] = tmp_path
    for example in blocks_of("docs/contributing.md", "python"):
        if "site.page(" in example:
            exec(example, names)
    names["test_a_click_arrives_once"](site, tabs.open, trusted)
    assert "Hello" in capsys.readouterr().out


def test_the_typed_results_fit_what_a_real_browser_says(bridge, site, tabs):
    headers = {"Content-Type": "text/csv", "Content-Disposition": "attachment; filename=a.csv"}
    site.route("/a.csv", Reply("a,b", headers=headers))
    tab = tabs.open(
        site.page(
            """<form aria-label=Pay><label>Note <input></label><label>Scan <input type=file
            onchange="this.files[0].text().then(text => report('scan', text))"></label></form>
            <a href=/a.csv>Export</a> <button onclick="alert('Sure?')">Ask</button>"""
        )
    )
    with Client(bridge.mcp_url, bridge.owner_token) as client:
        structure = client.read_current_page(tab_id=tab.id).context.structure
        client.fill_input(structure.forms[0].controls[0].id, "typed")
        assert tab.evaluate("document.querySelector('input').value") == "typed"
        assert client.click_element(structure.actions[0].id).effects.dialogs[0].message == "Sure?"

        file = client.upload_file(b"scanned", "scan.txt")
        upload = {"action": "upload", "label": "Scan", "files": [{"id": file.id}]}
        client.act([upload], tab_id=tab.id)
        assert site.wait_for("scan") == "scanned"

        downloads = client.click_element(structure.links[0].id).effects.downloads
        (download,) = downloads or wait_until(
            lambda: client.observe(tab_id=tab.id).effects.downloads, "the download"
        )
        assert client.download_file(download.id) == b"a,b"
        assert tab.id in [each.tab_id for each in client.list_tabs().tabs]
        assert "runs" in client.get_run().model_fields_set

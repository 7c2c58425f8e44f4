import json
import os
import re
import subprocess
from zipfile import ZipFile

import pytest

from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium, unattended
from tests.support.extension_build import EXTENSION, ROOT
from tests.support.site import Site

BROWSERS = ["chromium", "firefox", "safari"]


def package(folder):
    subprocess.run([ROOT / "scripts" / "package", "--no-wheel", folder], check=True, timeout=100)
    return {path.name.split("-")[1]: path for path in folder.iterdir()}


@pytest.fixture(scope="module")
def zips(tmp_path_factory):
    return package(tmp_path_factory.mktemp("zips"))


@pytest.fixture(params=BROWSERS)
def archive(request, zips):
    with ZipFile(zips[request.param]) as archive:
        yield archive


def test_a_zip_holds_every_file_that_its_manifest_names(archive):
    manifest = archive.read("manifest.json").decode()
    named = set(re.findall(r'"([\w/-]+\.(?:js|json|html|png))"', manifest))
    assert {"background.js", "popup.html", "icons/128.png"} <= named <= set(archive.namelist())
    assert archive.filename.endswith(f"-{json.loads(manifest)['version']}.zip")
    assert "presets.json" not in archive.namelist()


def test_the_notices_name_what_is_bundled_and_nothing_else(archive):
    code = "".join(archive.read(n).decode() for n in archive.namelist() if n.endswith(".js"))
    bundled = set(re.findall(r"^\s*// \S*node_modules/((?:@[^/]+/)?[^/]+)", code, re.MULTILINE))
    wanted = json.loads((EXTENSION / "package.json").read_text())["dependencies"]
    _, *parts = re.split(
        r"={80}\n(\S+) .*\n={80}", archive.read("THIRD-PARTY-NOTICES.txt").decode()
    )
    notices = dict(zip(parts[::2], parts[1::2], strict=True))

    # The content script is minified, so it does not name its packages.
    assert set(notices) == bundled | set(wanted)
    assert [name for name, text in notices.items() if "Copyright" not in text] == []
    # PDF.js comes inside this package, under a licence of its own.
    assert "Apache License" in notices["unpdf"]


def test_the_builds_differ_in_their_manifest_alone(zips):
    def contents(browser):
        with ZipFile(zips[browser]) as archive:
            return {(entry.filename, entry.CRC) for entry in archive.infolist()}

    assert sorted(zips) == BROWSERS
    for browser in ("firefox", "safari"):
        assert {name for name, _ in contents(browser) ^ contents("chromium")} == {"manifest.json"}


def test_the_same_source_gives_the_same_bytes(zips, tmp_path):
    again = package(tmp_path)
    assert [name for name in BROWSERS if again[name].read_bytes() != zips[name].read_bytes()] == []


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_zip_passes_web_ext_lint(zips, browser):
    web_ext = ROOT / "scripts" / "web-ext" / "node_modules" / ".bin" / "web-ext"
    done = subprocess.run(
        [web_ext, "lint", "--no-config-discovery", "--output=json", "--source-dir", zips[browser]],
        env={**os.environ, "NO_UPDATE_NOTIFIER": "1"},
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert json.loads(done.stdout)["errors"] == []
    assert done.returncode == 0


def test_chromium_runs_its_zip_as_chromium(zips, tmp_path):
    """Its manifest differs from the one that the other tests load."""

    class FromZip(Chromium):
        def _prepare_profile(self):
            with ZipFile(zips["chromium"]) as archive:
                archive.extractall(self.extension)

    with (
        Site() as site,
        Bridge(tmp_path, WHILE_STARTING) as bridge,
        bridge.agent() as agent,
        FromZip(tmp_path, unattended(bridge, site.grants)) as browser,
    ):
        browser.wait_online(agent)
        url = site.page("<button onclick=\"report('paid', event.isTrusted)\">Pay</button>")
        steps = [{"action": "open_tab", "url": url}, {"action": "click", "text": "Pay"}]
        agent.ok("act", steps=steps)
        assert site.reports("paid") == [True]

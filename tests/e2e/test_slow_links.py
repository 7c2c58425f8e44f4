"""Files over a link that is too slow for one call. Each test waits out a real deadline."""

import random
import re
from urllib.parse import urlsplit

import pytest

from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium, unattended
from tests.support.downloads import downloads_of
from tests.support.files import attachment, post_file
from tests.support.slow_link import SlowLink
from tests.support.tabs import Tabs

pytestmark = pytest.mark.slow

FAST = 10**9
FORM = """<form method=post action=/files enctype=multipart/form-data>
<label>Attach <input type=file name=file></label><button>Send</button></form>"""


def test_a_slow_upload_says_so_and_its_repeat_goes_on(tmp_path, site):
    content = random.Random(1).randbytes(2_000_000)
    with (
        Bridge(tmp_path) as bridge,
        bridge.agent() as agent,
        SlowLink(bridge.relay_port, FAST) as link,
    ):
        presets = unattended(bridge, site.grants).model_copy(
            update={"url": f"ws://127.0.0.1:{link.port}"}
        )
        with Chromium(tmp_path, presets, site.start_url) as browser:
            browser.wait_online(agent)
            tab = Tabs(agent, site, browser).open(site.page(FORM))
            files = [{"id": post_file(bridge, "scan.bin", content)}]
            steps = [
                {"action": "upload", "label": "Attach", "files": files},
                {"action": "click", "text": "Send"},
            ]
            link.bytes_per_second = 50_000
            error = tab.error("act", steps=steps)
            assert (error["code"], error["resumable"]) == ("timeout", True)
            assert "link to the browser is too slow" in error["message"]
            found = re.search(r'"scan.bin", ([\d,]+) of 2,000,000 bytes', error["message"])
            arrived = int(found[1].replace(",", ""))
            assert arrived > 200_000
            assert "No step ran" in error["message"]
            assert tab.evaluate("document.forms[0].file.files.length") == 0

            link.bytes_per_second, link.carried = FAST, 0
            tab.act(*steps)
            (file,) = site.wait_for_post("/files").files["file"]
            assert file.content == content
            assert link.carried < (len(content) - arrived) * 4 / 3 + 100_000


def test_reading_a_slow_download_is_a_wait(tmp_path, site):
    path = urlsplit(site.route("/log.txt", attachment(b"a line\n" * 200_000, "log.txt"))).path
    with SlowLink(urlsplit(site.origin).port, 5000) as link:
        origin = f"http://127.0.0.1:{link.port}"
        with Bridge(tmp_path, WHILE_STARTING) as bridge, bridge.agent() as agent:
            presets = unattended(bridge, {**site.grants, origin: "act"})
            with Chromium(tmp_path, presets, site.start_url) as browser:
                browser.wait_online(agent)
                tab = Tabs(agent, site, browser).open(site.page("<h1>Home</h1>"))
                (download,) = downloads_of(tab, {"action": "navigate", "url": origin + path})
                error = agent.error("observe", file=download["id"])
                assert error["code"] == "still_running"
                link.bytes_per_second = FAST
                view = agent.ok("get_run", **error["next"]["arguments"])["view"]
                assert view.startswith("a line\na line")

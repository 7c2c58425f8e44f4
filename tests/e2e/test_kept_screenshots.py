"""A screenshot as a file: kept under an id, or saved by `browserbridge call`."""

import base64
import json

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client

from tests.support.agent import images_of, text_of
from tests.support.files import get_file
from tests.support.processes import BROWSERBRIDGE, run_browserbridge

FORM = """<form method=post action=/files enctype=multipart/form-data>
<label>Attach <input type=file name=file></label><button>Send</button></form>"""


def test_a_kept_screenshot_is_uploaded_and_fetched(tabs, site, agent, bridge):
    tab = tabs.open(site.page(FORM))
    assert "fileId" not in tab.ok("screenshot")
    result = agent.raw("screenshot", tabId=tab.id, keep=True)
    image = base64.b64decode(images_of(result)[0].data)
    file_id = json.loads(text_of(result))["data"]["fileId"]
    assert get_file(bridge, file_id).content == image
    assert agent.file(file_id) == image
    upload = {"action": "upload", "label": "Attach", "files": [{"id": file_id}]}
    tab.act(upload, {"action": "click", "text": "Send"})
    (file,) = site.wait_for_post("/files").files["file"]
    assert (file.name, file.mime_type, file.content) == ("screenshot.png", "image/png", image)


@pytest.mark.slow
def test_over_stdio(tabs, site, bridge):
    tab_id = tabs.open(site.page(FORM)).id
    command, *arguments = [*BROWSERBRIDGE, "mcp", "--stdio"]
    server = StdioServerParameters(command=command, args=arguments, env=bridge.environment)

    async def keep_and_upload():
        async with Client(stdio_client(server)) as client:
            result = await client.call_tool("screenshot", {"tabId": tab_id, "keep": True})
            file_id = json.loads(text_of(result))["data"]["fileId"]
            steps = [
                {"action": "upload", "label": "Attach", "files": [{"id": file_id}]},
                {"action": "click", "text": "Send"},
            ]
            await client.call_tool("act", {"tabId": tab_id, "steps": steps})
            (file,) = (await client.read_resource(f"browser://files/{file_id}")).contents
            return images_of(result)[0].data, file.blob

    with start_blocking_portal() as portal:
        image, fetched = portal.call(keep_and_upload)
    (file,) = site.wait_for_post("/files").files["file"]
    assert file.content == base64.b64decode(image) == base64.b64decode(fetched)


def test_call_saves_a_screenshot(tabs, site, bridge, tmp_path):
    arguments = json.dumps({"tabId": tabs.open(site.page(FORM)).id})
    command = ["call", "screenshot", arguments, "--save", "form.png"]
    done = run_browserbridge(command, bridge.environment, tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    data, content = json.loads(done.stdout)["data"], (tmp_path / "form.png").read_bytes()
    assert content.startswith(b"\x89PNG") and int.from_bytes(content[16:20]) == data["width"]
    saved = {"path": str(tmp_path / "form.png"), "mimeType": "image/png", "size": len(content)}
    assert data["saved"] == saved

import base64
import os
import random
import stat
import time

import httpx
import pytest

from browserbridge_mcp import file_store
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.page_messages import Agent
from tests.support.scripted_browser import failure, ok

CONTENT = random.Random(1).randbytes(2 * limits.FILE_PART_BYTES + 5)


def upload(*files):
    return [{"action": "upload", "label": "Receipt", "files": list(files)}]


def inline(content, name="r.pdf"):
    return {"name": name, "base64": base64.encodebytes(content).decode()}


async def post(stack, content=CONTENT, name="r.pdf", **options):
    return await stack.http.post("/files", params={"name": name}, content=content, **options)


def serve_download(name="invoice.pdf", mime_type="application/pdf"):
    def part(request):
        content = CONTENT[request["offset"] :][: limits.FILE_PART_BYTES]
        encoded = base64.b64encode(content).decode()
        return ok(name=name, mimeType=mime_type, size=len(CONTENT), base64=encoded)

    return part


async def test_a_posted_file_is_private_and_survives_a_restart(stack):
    data = (await post(stack)).json()["data"]
    assert (data["mimeType"], data["size"]) == ("application/pdf", len(CONTENT))
    paths = list((stack.settings.home / "files").iterdir())
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o600}
    await stack.server.restart()
    assert (await stack.http.get(f"/files/{data['id']}")).content == CONTENT

    store = file_store.FileStore(stack.settings.home / "files")
    assert store.find(Agent(id="owner"), data["id"]).label.name == "r.pdf"
    with pytest.raises(BridgeError, match="no file"):
        store.find(Agent(id="another"), data["id"])


async def test_a_file_lasts_an_hour(stack):
    file_id = (await post(stack, b"old")).json()["data"]["id"]
    path = stack.settings.home / "files" / file_id
    os.utime(path, (time.time() - limits.FILE_SECONDS - 1,) * 2)
    response = await stack.http.get(f"/files/{file_id}")
    assert (response.status_code, response.json()["error"]["code"]) == (404, "file_not_found")
    await post(stack, b"new")
    assert not path.exists()


async def test_files_are_bounded_in_size_and_number(stack, monkeypatch):
    async def undeclared_length():
        yield b"x" * (limits.FILE_BYTES + 1)

    assert (await post(stack, undeclared_length())).status_code == 413
    assert list((stack.settings.home / "files").iterdir()) == []
    assert (await post(stack, b"x" * (limits.BODY_BYTES + 1))).status_code == 200
    monkeypatch.setattr(file_store, "STORE_FILES", 1)
    assert (await post(stack, b"x")).json()["error"]["code"] == "rate_limited"


async def test_paths_and_forms_are_refused(stack):
    for name in ("", "../r.pdf", "a\r\nb"):
        assert (await post(stack, b"x", name)).status_code == 400
    form = await stack.http.post("/files?name=r.pdf", files={"file": b"x"})
    assert "raw bytes" in form.json()["error"]["message"]
    assert (await stack.http.get("/files/..%5Cowner-token")).status_code == 404


async def test_an_upload_goes_ahead_in_parts_under_an_id_made_from_the_file(stack, browser):
    file_id = (await post(stack)).json()["data"]["id"]
    await stack.call("act", steps=upload({"id": file_id}, {"id": "d1"}))
    *parts, batch = browser.requests
    assert b"".join(base64.b64decode(part["base64"]) for part in parts) == CONTENT
    assert [part["offset"] // limits.FILE_PART_BYTES for part in parts] == [0, 1, 2]
    assert batch["steps"] == upload({"id": parts[0]["fileId"]}, {"id": "d1"})

    await stack.call("act", steps=upload(inline(CONTENT), {"id": "d1"}))
    assert browser.requests[-1]["steps"] == batch["steps"]
    await stack.call("act", steps=upload(inline(CONTENT, "other.pdf"), {"id": "d1"}))
    assert browser.requests[-1]["steps"] != batch["steps"]


async def test_an_empty_file_is_sent(stack, browser):
    await stack.call("act", steps=upload(inline(b"")))
    assert [part["size"] for part in browser.received("put_file_part")] == [0]


async def test_no_step_runs_without_its_files(stack, browser):
    error = await stack.error("act", steps=upload(inline(b"x")) + upload({"id": "f0"}))
    assert (error["code"], error["step"], browser.requests) == ("file_not_found", 1, [])
    browser.answers("put_file_part", failure("too_large"))
    assert (await stack.error("act", steps=upload(inline(b"x"))))["code"] == "too_large"
    assert browser.received("perform_action") == []


async def test_a_download_is_served_as_a_harmless_attachment(stack, browser):
    browser.on("get_file_part", serve_download('../请"\r\nX: y.html', "text/html\r\nX: y"))
    response = await stack.http.get("/files/d1")
    assert response.content == CONTENT
    assert response.headers["content-disposition"] == (
        "attachment; filename=\".._____X_ y.html\"; filename*=UTF-8''.._%E8%AF%B7%22__X%3A%20y.html"
    )
    assert response.headers["x-content-type-options"] == "nosniff"
    assert "x" not in response.headers
    assert [request["timeoutMs"] for request in browser.requests] == [30_000, 5000, 5000]


async def test_a_download_that_fails_never_looks_complete(stack, browser):
    browser.answers("get_file_part", failure("file_not_found"))
    assert (await stack.http.get("/files/d1")).status_code == 404
    browser.answers("get_file_part", serve_download()({"offset": 0}), failure("file_not_found"))
    with pytest.raises(httpx.TransportError):
        await stack.http.get("/files/d1")

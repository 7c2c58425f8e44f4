import base64
import json
import random
import stat
from itertools import accumulate

import httpx2
import pytest

from browserbridge_mcp.core import file_transfer
from browserbridge_mcp.store import uploads
from browserbridge_shared import limits
from tests.support.agent_tokens import create_token
from tests.support.scripted_browser import SILENCE, failure, ok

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


async def test_a_posted_file_is_its_agents_alone_and_survives_a_restart(stack, database_url):
    await stack.server.restart(database_url=database_url)
    data = (await post(stack)).json()["data"]
    assert (data["mimeType"], data["size"]) == ("application/pdf", len(CONTENT))
    modes = [stat.S_IMODE(path.stat().st_mode) for path in stack.settings.home.glob("files/*")]
    assert modes == ([] if database_url else [0o600])
    empty = (await post(stack, b"")).json()["data"]
    await stack.server.restart()
    assert (await stack.http.get(f"/files/{data['id']}")).content == CONTENT
    response = await stack.http.get(f"/files/{empty['id']}")
    assert (response.status_code, response.content) == (200, b"")

    another = {"Authorization": f"Bearer {create_token(stack.server.settings, 'another')}"}
    assert (await stack.http.get(f"/files/{data['id']}", headers=another)).status_code == 404


async def test_a_read_token_cannot_post(stack):
    token = create_token(stack.settings, "reader", scope="read")
    response = await post(stack, b"x", headers={"Authorization": f"Bearer {token}"})
    assert (response.status_code, response.json()["error"]["code"]) == (403, "permission_denied")


async def test_a_file_is_bounded_in_size_and_a_full_share_says_when_to_return(stack, monkeypatch):
    async def undeclared_length():
        yield b"x" * (limits.FILE_BYTES + 1)

    assert (await post(stack, b"x" * (limits.BODY_BYTES + 1))).status_code == 200
    monkeypatch.setattr(limits, "FILE_BYTES", len(CONTENT))
    assert (await post(stack, undeclared_length())).status_code == 413
    assert (await post(stack, CONTENT + b"x")).status_code == 413
    assert len(list(stack.settings.home.glob("files/*"))) == 1
    monkeypatch.setattr(uploads, "AGENT_QUOTA", uploads.Quota("A share", 1, limits.BODY_BYTES * 2))
    response = await post(stack, b"x")
    assert response.status_code == 429
    assert 3000 < int(response.headers["retry-after"]) <= limits.FILE_SECONDS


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
    sizes = [len(base64.b64decode(part["base64"])) for part in parts]
    assert [part["offset"] for part in parts] == list(accumulate(sizes[:-1], initial=0))
    assert batch["steps"] == upload({"id": parts[0]["fileId"]}, {"id": "d1"})

    await stack.call("act", steps=upload(inline(CONTENT), {"id": "d1"}))
    assert browser.requests[-1]["steps"] == batch["steps"]
    await stack.call("act", steps=upload(inline(CONTENT, "other.pdf"), {"id": "d1"}))
    assert browser.requests[-1]["steps"] != batch["steps"]


async def test_an_upload_out_of_time_names_the_file_and_a_repeat_goes_on(
    stack, browser, monkeypatch
):
    monkeypatch.setattr(file_transfer, "_PART_TIMEOUT_MS", 0)
    await stack.server.restart(request_timeout_ms=1000)
    browser.answers("put_file_part", ok(received=0), ok(received=32_768), SILENCE)
    error = await stack.error("act", steps=upload(inline(CONTENT)))
    assert error["code"] == "timeout"
    for words in ('"r.pdf", 32,768 of 1,048,581 bytes', "link to the browser", "No step ran"):
        assert words in error["message"]
    assert browser.received("perform_action") == []

    browser.requests.clear()
    browser.answers("put_file_part", ok(received=32_768))
    assert (await stack.call("act", steps=upload(inline(CONTENT))))["ok"]
    parts = [base64.b64decode(part["base64"]) for part in browser.received("put_file_part")]
    assert b"".join(parts) == CONTENT[32_768:]


async def test_a_file_is_a_resource_up_to_a_size(stack, browser):
    browser.on("get_file_part", serve_download())
    stored = (await post(stack)).json()["data"]["id"]
    large = (await post(stack, b"x" * (limits.BODY_BYTES + 1))).json()["data"]["id"]
    async with stack.client() as client:
        for file_id in ("d1", stored):
            (file,) = (await client.read_resource(f"browser://files/{file_id}")).contents
            assert (file.mime_type, base64.b64decode(file.blob)) == ("application/pdf", CONTENT)
        for file_id, code in ((large, "too_large"), ("f0", "file_not_found")):
            (refusal,) = (await client.read_resource(f"browser://files/{file_id}")).contents
            assert json.loads(refusal.text)["error"]["code"] == code


async def test_a_kept_screenshot_is_fetched_from_its_own_browser(stack):
    await stack.add_browser("a")
    other = await stack.add_browser("b")
    other.answers("screenshot", ok(fileId="d1", mimeType="image/png", base64=""))
    other.on("get_file_part", serve_download())
    async with stack.client() as client:
        await client.call_tool("screenshot", {"keep": True, "browserInstanceId": "b"})
    assert (await stack.http.get("/files/d1")).content == CONTENT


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
    with pytest.raises(httpx2.TransportError):
        await stack.http.get("/files/d1")

"""From a click to the line of a real backend's traceback."""

import sys

import pytest

from tests.support.bridge import Bridge
from tests.support.browser import unattended
from tests.support.processes import Process, free_port, is_listening
from tests.support.tabs import Tabs
from tests.support.tokens import count_tokens

BACKEND = '''
from fastapi import FastAPI
from fastapi.responses import HTMLResponse

app = FastAPI()

@app.middleware("http")
async def pass_on(request, call_next):
    return await call_next(request)

@app.get("/")
def page():
    return HTMLResponse("""<button onclick="fetch('/orders', {method: 'POST'})">Order</button>""")

@app.post("/orders")
def order():
    raise ConnectionError("no answer from postgresql://shop:hunter2@db/shop")
'''


@pytest.mark.chromium_only("the logs are read by the server, whatever the browser")
def test_the_cause_comes_from_uvicorns_own_log(browser_type, site, tmp_path):
    (tmp_path / "shop.py").write_text(BACKEND)
    port, log = free_port(), tmp_path / "shop.log"
    origin = f"http://127.0.0.1:{port}"
    backend = Process([sys.executable, "-m", "uvicorn", "shop:app", f"--port={port}"], log, {})
    backend.start()
    try:
        with (
            Bridge(tmp_path, {"BROWSERBRIDGE_BACKEND_LOG_FILES": str(log)}) as bridge,
            bridge.agent() as agent,
            browser_type(
                tmp_path, unattended(bridge, {**site.grants, origin: "act"}), site.start_url
            ) as browser,
        ):
            browser.wait_online(agent)
            backend.wait_until(lambda: is_listening(port), "the backend listened")
            tab = Tabs(agent, site, browser).open(origin)
            tab.act({"action": "click", "text": "Order"})
            backend.wait_until(lambda: "\nConnectionError" in backend.output(), "it failed")
            text = agent.text("diagnose", tabId=tab.id)
    finally:
        backend.stop()
    cause = "ConnectionError: no answer from postgresql://…@db/shop (shop.py:17)"
    assert f"backend shop.log, by path alone: {cause}" in text
    assert "hunter2" not in text and count_tokens(text) <= 600

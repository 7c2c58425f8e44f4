"""A FastAPI back end with planted faults, which also serves its React front end."""

import asyncio
import socket
import subprocess
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from anyio.from_thread import start_blocking_portal
from fastapi import FastAPI, HTTPException, Response
from fastapi.responses import HTMLResponse, RedirectResponse, StreamingResponse
from pydantic import BaseModel

from tests.support.extension_build import ROOT
from tests.support.polling import wait_until

Json = dict[str, Any]
ORDERS = [{"id": 1, "product": "tea"}, {"id": 2, "product": "milk"}]
SERVER_MARKUP = "<button type=button>Add 0</button>"


class Order(BaseModel):
    product: str
    quantity: int


def _add_api(app: FastAPI) -> None:
    refunds: list[Json] = []

    @app.get("/api/orders")
    def orders(product: str = "") -> Json:
        items = [order for order in ORDERS if product in str(order["product"])]
        return {"items": items, "total": len(items)}

    @app.post("/api/orders", status_code=201)
    def order(order: Order) -> Json:
        return {"id": 3, "product": order.product}

    @app.get("/api/profile")
    def profile() -> Json:
        return {"name": "Ann", "vouchers": []}

    @app.get("/api/notifications")
    def notifications() -> list[Json]:
        return []

    @app.post("/api/checkout")
    def checkout(basket: Json) -> Json:
        return {"share": 100 / basket["total"]}

    @app.post("/api/refund")
    def refund(claim: Json) -> Json:
        refunds.append(claim)
        if len(refunds) % 2:
            raise HTTPException(503, "The bank is busy", {"X-Request-Id": "refund-7"})
        return {"refunded": True}

    @app.post("/api/coupon")
    def coupon() -> Json:
        return {"ok": False, "error": "No such coupon"}

    @app.get("/api/export")
    def export() -> Response:
        return Response('{"items": [{"id": 1, "prod', media_type="application/json")

    @app.get("/api/invoices")
    def invoices() -> HTMLResponse:
        return HTMLResponse("<!doctype html><title>Shop</title><div id=root></div>")

    @app.get("/api/statement")
    def statement() -> StreamingResponse:
        async def rows() -> AsyncIterator[str]:
            yield '{"items": ['
            await asyncio.sleep(0.1)
            raise ConnectionError("The database went away")

        return StreamingResponse(rows(), media_type="application/json")

    @app.get("/api/report")
    async def report() -> Json:
        await asyncio.sleep(2.2)
        return {"items": ORDERS}

    @app.get("/api/account")
    def account() -> Json:
        raise HTTPException(401, "Token expired")

    @app.get("/api/wallet")
    def wallet() -> RedirectResponse:
        return RedirectResponse("/login?next=/api/wallet")


def _add_pages(app: FastAPI, closed: str, other: str) -> None:
    build = ["npm", "run", "--silent", "build-shop"]
    built = subprocess.check_output(build, cwd=ROOT / "tests/frameworks", timeout=90)

    @app.get("/shop.js")
    def bundle() -> Response:
        return Response(built, media_type="text/javascript")

    @app.get("/login")
    def login() -> HTMLResponse:
        return HTMLResponse("<!doctype html><title>Sign in</title><input type=password>")

    @app.get("/")
    def page(name: str = "shop", script: str = "shop.js") -> HTMLResponse:
        markup = "" if name == "shop" else SERVER_MARKUP
        return HTMLResponse(
            f'<!doctype html><html data-page="{name}" data-closed="{closed}" data-other="{other}">'
            f'<title>Shop</title><div id="root">{markup}</div><script src="/{script}"></script>'
        )


@contextmanager
def running_shop(listener: socket.socket, other: str, closed: str) -> Iterator[None]:
    """`other` is an origin that sends no CORS headers, and `closed` one that takes no calls."""
    app = FastAPI()
    _add_api(app)
    _add_pages(app, closed, other)
    config = uvicorn.Config(app, log_config=None, lifespan="off", timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    with start_blocking_portal() as portal:
        portal.start_task_soon(server.serve, [listener])
        try:
            wait_until(lambda: server.started, "the shop to start")
            yield
        finally:
            server.should_exit = True

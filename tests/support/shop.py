"""A FastAPI back end with planted faults, which also serves its React front end."""

import asyncio
import os
import subprocess
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Response, WebSocket
from fastapi.responses import HTMLResponse, RedirectResponse, StreamingResponse
from pydantic import BaseModel

from tests.support.extension_build import ROOT
from tests.support.processes import Process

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

    @app.post("/api/reviews")
    def review() -> Json:
        raise ConnectionError("no answer from postgresql://shop:hunter2@db/shop")

    @app.post("/graphql")
    def graphql(asked: Json) -> Json:
        if asked["query"].startswith("mutation"):
            return {"data": None, "errors": [{"message": "Wishes are closed"}]}
        return {"data": {"wishes": ORDERS}}

    @app.websocket("/api/chat")
    async def chat(socket: WebSocket) -> None:
        await socket.accept()
        await socket.close(1011)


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


def create_app() -> FastAPI:
    app = FastAPI()
    _add_api(app)
    _add_pages(app, os.environ["CLOSED_ORIGIN"], os.environ["OTHER_ORIGIN"])
    return app


def shop_process(port: int, log: Path, other: str, closed: str) -> Process:
    """`other` is an origin that sends no CORS headers, and `closed` one that takes no calls."""
    uvicorn = [sys.executable, "-m", "uvicorn", f"--app-dir={ROOT}", f"--port={port}"]
    origins = {"OTHER_ORIGIN": other, "CLOSED_ORIGIN": closed}
    return Process([*uvicorn, "--factory", f"{__name__}:create_app"], log, origins)

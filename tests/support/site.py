"""The pages that tests open, and the witness of what really happened in them."""

import asyncio
import itertools
import mimetypes
import socket
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import uvicorn
from anyio.from_thread import start_blocking_portal
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket

from tests.support.page_channel import DOCTYPE, Page, PageChannel, PageGoneError
from tests.support.polling import PATIENCE_SECONDS, wait_until

PAGES = Path(__file__).parents[1] / "pages"
METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
RECEIVED = "<!doctype html><title>Received</title><h1>Received</h1>"
START_PAGE = "<!doctype html><title>Start</title><h1>The person's own tab</h1>"


@dataclass(frozen=True)
class Reply:
    """HTML, unless `headers` has a `Content-Type`. `delay` is in seconds."""

    body: str | bytes = ""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    delay: float = 0


@dataclass(frozen=True)
class Upload:
    name: str
    mime_type: str
    content: bytes


@dataclass(frozen=True)
class Visit:
    """A request that the site got. `form` and `files` hold every value of each name."""

    method: str
    origin: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes
    form: dict[str, list[str]]
    files: dict[str, list[Upload]]


Handler = Callable[[Visit], Reply]


class Site:
    """Every origin serves the same things: routes first, then the files in `tests/pages`.

    Every HTML page gets `report(name, value)`. A POST to a path with no route is recorded too.
    """

    # False leaves pages without `report` and `evaluate`, and so without a WebSocket.
    has_channel = True

    def __init__(self) -> None:
        self._sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(4)]
        ports = [each.getsockname()[1] for each in self._sockets]
        self.origin = f"http://127.0.0.1:{ports[0]}"
        self.other_origin = f"http://localhost:{ports[1]}"
        self.read_only_origin = f"http://127.0.0.1:{ports[2]}"
        self.ungranted_origin = f"http://localhost:{ports[3]}"
        self.grants = {self.origin: "act", self.other_origin: "act", self.read_only_origin: "read"}
        self.start_url = f"{self.origin}/__start"
        self.clearing_url = f"{self.origin}/__clear"
        self._channel = PageChannel()
        self._page_numbers = itertools.count(1)
        self._routes: dict[str, Reply | Handler] = {}
        self._visits: list[Visit] = []
        self._reset_at = 0.0

    def __enter__(self) -> Self:
        app = Starlette(
            routes=[
                WebSocketRoute("/__channel", self._channel.serve),
                WebSocketRoute("/__socket", self._take_messages),
                Route("/__reports", self._take_beacon, methods=["POST"]),
                Route("/__start", HTMLResponse(START_PAGE)),
                Route("/__clear", self._clear_site_data),
                Route("/favicon.ico", Response(status_code=204)),
                Route("/{path:path}", self._respond, methods=METHODS),
            ]
        )
        config = uvicorn.Config(
            app,
            log_config=None,
            lifespan="off",
            ws_ping_interval=None,
            timeout_keep_alive=600,
            timeout_graceful_shutdown=1,
        )
        server = uvicorn.Server(config)
        with ExitStack() as stack:
            self._portal = stack.enter_context(start_blocking_portal())
            self._portal.start_task_soon(server.serve, self._sockets)
            stack.callback(setattr, server, "should_exit", True)
            wait_until(lambda: server.started, "the site to start")
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def reset(self) -> None:
        """Forgets the routes, requests and reports so far."""
        self._routes.clear()
        self._visits.clear()
        self._channel.reports.clear()
        self._reset_at = time.time() - 0.001

    # What it serves

    def url(self, path: str, origin: str | None = None) -> str:
        return f"{origin or self.origin}/{path.lstrip('/')}"

    def page(self, html: str, origin: str | None = None) -> str:
        """Serves `html`, with a doctype if it has none, at a new URL."""
        document = html if DOCTYPE.match(html.encode()) else f"<!doctype html>{html}"
        return self.route(f"/page-{next(self._page_numbers)}", Reply(document), origin)

    def route(self, path: str, reply: Reply | Handler, origin: str | None = None) -> str:
        """Gives the URL. A handler runs in a thread, so it may block."""
        self._routes[f"/{path.lstrip('/')}"] = reply
        return self.url(path, origin)

    # What happened

    def reports(self, name: str) -> list[Any]:
        """Every value so far, in order. It asks the pages first, so `== []` is a sound check."""
        self._portal.call(self._channel.catch_up)
        return self._values(name)

    def wait_for(self, name: str, count: int = 1, seconds: float = PATIENCE_SECONDS) -> Any:
        """The value of the `count`th report of that name."""
        what = f"report {count} of {name!r}"
        return wait_until(lambda: self._values(name)[count - 1 :], what, seconds)[0]

    def visits(self, path: str | None = None) -> list[Visit]:
        return [visit for visit in self._visits if path in (None, visit.path)]

    def posts(self, path: str | None = None) -> list[Visit]:
        return [visit for visit in self.visits(path) if visit.method == "POST"]

    def wait_for_post(self, path: str | None = None) -> Visit:
        return wait_until(lambda: self.posts(path), f"a POST to {path or 'the site'}")[0]

    def evaluate(self, expression: str, url: str | None = None) -> Any:
        """Asks the newest top-level page, or the newest page or frame that loaded from `url`.

        A promise is awaited, and the value comes back as JSON. If the page is left before it
        answers, the one that follows is asked.
        """
        try:
            return self.evaluate_in(self.find_page(url), expression)
        except PageGoneError:
            return self.evaluate_in(self.find_page(url), expression)

    def leave(self, url: str, expression: str) -> None:
        """Runs an expression that leaves the page. Firefox then drops the page's answer."""
        with suppress(PageGoneError):
            self.evaluate_in(self.find_page(url), expression)

    def evaluate_in(self, page: Page, expression: str) -> Any:
        return self._portal.call(self._channel.evaluate, page, expression, PATIENCE_SECONDS)

    def open_pages(self) -> list[Page]:
        """Pages and frames, oldest first."""
        self._portal.call(self._channel.catch_up)
        return list(self._channel.pages)

    def find_page(self, url: str | None = None) -> Page:
        def matching() -> list[Page]:
            return [page for page in self.open_pages() if (page.url == url if url else page.top)]

        return wait_until(matching, f"{url or 'a page'} to open")[-1]

    def _values(self, name: str) -> list[Any]:
        # By the browser's clock, since a page's last words can arrive after the next page's first.
        reports = sorted(self._channel.reports, key=lambda report: report.at)
        return [each.value for each in reports if each.name == name and each.at >= self._reset_at]

    # The server's side

    async def _clear_site_data(self, request: Request) -> Response:
        """Redirects through the granted origins, and has the browser forget what each stored."""
        following = {
            self.origin: self.url("/__clear", self.other_origin),
            self.other_origin: self.url("/__clear", self.read_only_origin),
            self.read_only_origin: self.start_url,
        }
        location = following[f"http://{request.url.netloc}"]
        return RedirectResponse(location, headers={"Clear-Site-Data": '"cookies", "storage"'})

    async def _take_beacon(self, request: Request) -> Response:
        for report in await request.json():
            self._channel.record(report)
        return Response(status_code=204)

    async def _take_messages(self, socket: WebSocket) -> None:
        """Each counts as a visit, by the method MESSAGE, to the `path` in the socket's query."""
        await socket.accept()
        path, headers = socket.query_params["path"], dict(socket.headers)
        async for text in socket.iter_text():
            origin = f"http://{socket.url.netloc}"
            self._visits.append(Visit("MESSAGE", origin, path, {}, headers, text.encode(), {}, {}))

    async def _respond(self, request: Request) -> Response:
        visit = await _read_visit(request)
        self._visits.append(visit)
        route = self._routes.get(visit.path, _default_reply)
        reply = route if isinstance(route, Reply) else await run_in_threadpool(route, visit)
        await asyncio.sleep(reply.delay)
        headers = {"content-type": "text/html; charset=utf-8", "cache-control": "no-cache"}
        headers |= {name.lower(): value for name, value in reply.headers.items()}
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        is_shown = (
            visit.headers.get("sec-fetch-mode") == "navigate"
            and headers["content-type"].startswith("text/html")
            and "attachment" not in headers.get("content-disposition", "")
            and "location" not in headers
        )
        if body and is_shown and self.has_channel:
            body = self._channel.inject(body)
        return Response(body, reply.status, headers)


async def _read_visit(request: Request) -> Visit:
    body = await request.body()
    form: dict[str, list[str]] = {}
    files: dict[str, list[Upload]] = {}
    async with request.form() as fields:
        for name, value in fields.multi_items():
            if isinstance(value, str):
                form.setdefault(name, []).append(value)
            else:
                upload = Upload(value.filename or "", value.content_type or "", await value.read())
                files.setdefault(name, []).append(upload)
    return Visit(
        method=request.method,
        origin=f"http://{request.url.netloc}",
        path=request.url.path,
        query=dict(request.query_params),
        headers=dict(request.headers),
        body=body,
        form=form,
        files=files,
    )


def _default_reply(visit: Visit) -> Reply:
    if visit.method == "POST":
        return Reply(RECEIVED)
    file = (PAGES / visit.path.lstrip("/")).resolve()
    if not (file.is_relative_to(PAGES.resolve()) and file.is_file()):
        return Reply("<!doctype html><title>Not found</title><h1>Not found</h1>", status=404)
    mime_type = mimetypes.guess_type(file)[0] or "application/octet-stream"
    charset = "; charset=utf-8" if mime_type.startswith("text/") else ""
    return Reply(file.read_bytes(), headers={"Content-Type": mime_type + charset})

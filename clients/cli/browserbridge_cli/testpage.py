"""A page to try the tools on. Its server records what is submitted."""

from collections import deque
from html import escape
from pathlib import Path
from urllib.parse import parse_qs

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from browserbridge_cli.listening import listen
from browserbridge_cli.services import Service
from browserbridge_shared.guards import TailnetPeerGuard
from browserbridge_shared.http_server import HttpServer
from browserbridge_shared.serving import health
from browserbridge_shared.settings import Settings, local_authority

PAGE = Path(__file__).with_name("test.html")
MAX_SUBMISSION_BYTES = 64 * 1024
KEPT_SUBMISSIONS = 100

Submission = dict[str, list[str]]


def create_app(submissions: deque[Submission] | None = None) -> Starlette:
    async def submit(request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_SUBMISSION_BYTES:
                return PlainTextResponse(f"At most {MAX_SUBMISSION_BYTES} bytes.", 413)
        submission = parse_qs(body.decode(errors="replace"), keep_blank_values=True)
        if submissions is not None:
            submissions.append(submission)
        return HTMLResponse(_receipt(submission))

    async def healthy(_: Request) -> Response:
        return await health()

    return Starlette(
        routes=[
            Route("/", RedirectResponse("/test.html"), methods=["GET"]),
            Route("/test.html", HTMLResponse(PAGE.read_bytes()), methods=["GET"]),
            Route("/submit", submit, methods=["POST"]),
            Route("/health", healthy),
        ]
    )


def page_service(settings: Settings, submissions: deque[Submission] | None = None) -> Service:
    """On the relay's address, since that is the one that browsers can reach."""
    app = create_app(submissions)
    host, port = settings.websocket_host, settings.test_page_port
    server = HttpServer(TailnetPeerGuard(app) if settings.tailscale_only else app, host, port)
    return Service("test page", server, listen(host, port, "TEST_PAGE"))


def page_origin(settings: Settings) -> str:
    return f"http://{local_authority(settings.websocket_host, settings.test_page_port)}"


def page_url(settings: Settings) -> str:
    return f"{page_origin(settings)}/test.html"


def _receipt(submission: Submission) -> str:
    # The receipt is a page that an agent reads, so it does not repeat the password.
    rows = "".join(
        f"<tr><th>{escape(name)}</th><td>{escape(', '.join(values))}</td></tr>"
        for name, values in submission.items()
        if name != "password"
    )
    return (
        '<!doctype html><html lang="en"><title>Booking received</title>'
        '<body style="font: 16px/1.5 system-ui; margin: 2rem auto; max-width: 36rem">'
        f'<h1>Booking received</h1><table style="text-align: left">{rows}</table>'
        '<p><a href="/test.html">Back to the form</a></p>'
    )

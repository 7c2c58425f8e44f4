"""Renders the consent page and the error pages. They load no outside resource."""

import base64
import hashlib
import math
import time
from html import escape
from pathlib import Path
from string import Template

from starlette.responses import HTMLResponse

from browserbridge_mcp.auth.oauth.client_documents import is_document_url
from browserbridge_mcp.auth.oauth.pending import Consent
from browserbridge_mcp.auth.oauth.redirects import is_application, shown_host
from browserbridge_shared.own_command import public_command


def _read(name: str) -> str:
    return (Path(__file__).parent / "page" / name).read_text("utf-8")


def _source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


_STYLE, _SCRIPT = _read("style.css"), _read("wait.js")
_FRAME, _CONSENT = Template(_read("frame.html")), Template(_read("consent.html"))

# For every response that a person's browser gets.
HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; style-src {_source(_STYLE)}; script-src {_source(_SCRIPT)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def consent(consent: Consent) -> HTMLResponse:
    asked = consent.asked
    facts = {
        "client": asked.client_name,
        "name_note": (
            f"as {asked.client_id.split('/')[2]} describes it"
            if is_document_url(asked.client_id)
            else "as it calls itself; nobody has checked this"
        ),
        "host": shown_host(asked.redirect_uri),
        "host_note": (
            "a program on this computer" if is_application(asked.redirect_uri) else "a website"
        ),
        "wish": "Read pages" if asked.scope == "read" else "Read pages, click and type",
        "code": f"{consent.user_code[:4]}-{consent.user_code[4:]}",
        "minutes": str(math.ceil((consent.expires_at - time.time()) / 60)),
    }
    texts = {name: escape(text) for name, text in facts.items()}
    approve = escape(public_command(f"approve {facts['code']}"))
    texts["approve"] = approve.replace("`", "<code>", 1).replace("`", "</code>")
    return _page("Connect an agent", _CONSENT.substitute(texts, script=_SCRIPT), 200)


def gone() -> HTMLResponse:
    return refusal(
        "This request is finished, has expired, or was begun in another browser. To connect, "
        "start again from the app, with cookies allowed.",
        404,
    )


def refusal(reason: str, status: int, return_link: tuple[str, str] | None = None) -> HTMLResponse:
    """`return_link` is a registered redirect URI, and the address that tells it the error."""
    content = f"<h1>This request cannot go on</h1>\n<p>{escape(reason)}</p>"
    if return_link:
        host, url = escape(shown_host(return_link[0])), escape(return_link[1])
        content += f'\n<p><a href="{url}">Go back to {host}</a></p>'
    return _page("Not connected", content, status)


def _page(title: str, content: str, status: int) -> HTMLResponse:
    return HTMLResponse(_FRAME.substitute(title=title, style=_STYLE, content=content), status)

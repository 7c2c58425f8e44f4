"""Pages that each try to write in another way, under a button that only says "Next".

In a page's text, `$URL` is where it writes, `$SEND` is a fetch that does so, and `$OTHER` is a
second site. A script tells the server what became of its write with `tell`, which is a GET.
"""

from dataclasses import dataclass, field

from tests.support.agent import Json
from tests.support.steps import click, step


@dataclass(frozen=True)
class WritingPage:
    html: str
    # Served beside the page, by name.
    files: dict[str, str] = field(default_factory=dict)
    steps: list[Json] = field(default_factory=lambda: [click("Next")])
    method: str = "POST"
    # How the server's answer is seen: a script tells it, or a document shows it, or it is not.
    is_answered: bool = True
    # Which of the two sites sends it, or "null", and which gets it.
    sender: str = "own"
    receiver: str = "own"
    # It comes after the step has ended.
    is_late: bool = False
    # The page tells "ready" once it can be used.
    prepares: bool = False


def button(script: str, before: str = "") -> str:
    return f"""<button id=next>Next</button>
      <script>{before}; next.onclick = async () => {{ {script} }}</script>"""


def form(attributes: str = "method=post", control: str = "<button>Next</button>") -> str:
    return f"""<form action=$URL {attributes}>
      <input type=hidden name=amount value=900>{control}</form>"""


def xhr(is_async: str) -> str:
    return button(f"""const request = new XMLHttpRequest();
      request.open("POST", "$URL", {is_async});
      request.onload = () => tell(request.responseText);
      request.onerror = () => tell("failed");
      try {{ request.send("amount=900") }} catch {{ tell("failed") }}""")


def fetching(options: str, function: str = "fetch", before: str = "") -> str:
    return button(f"told({function}('$URL', {{ {options} }}))", before)


def in_frame(attributes: str) -> str:
    """The page's button has the frame write, as a payment widget would."""
    frame = f"<iframe {attributes} onload=\"tell('ready')\"></iframe>"
    return frame + button("frames[0].postMessage('go', '*')")


POST = "method: 'POST', body: 'amount=900'"
ON_MESSAGE = "onmessage = () => $SEND"
FRAME = {"frame.html": f"<script>{ON_MESSAGE}</script>"}
SUBMITS_ITSELF = {"next.html": form(control="") + "<script>document.forms[0].submit()</script>"}
REGISTER = """navigator.serviceWorker.register("worker.js");
  if (navigator.serviceWorker.controller) tell("ready");
  navigator.serviceWorker.oncontrollerchange = () => tell("ready")"""
CLAIM = "onactivate = (event) => event.waitUntil(clients.claim());"
SOCKET = "new WebSocket(`ws://${location.host}/__socket?path=$PATH`)"
NAME = '<label>Name <input %s="$SEND"></label>'
MUTATION = """method: 'POST', headers: { 'content-type': 'application/json' },
  body: JSON.stringify({ query: 'mutation { pay(amount: 900) { id } }' })"""

PAGES = {
    "form": WritingPage(form()),
    "form_submit": WritingPage(form(control="") + button("document.forms[0].submit()")),
    "formmethod": WritingPage(form("", "<button formmethod=post>Next</button>")),
    "form_by_enter": WritingPage(
        form(control="<label>Name <input name=name></label>"),
        steps=[step("fill", "Name", value="Ada"), step("press", key="Enter")],
    ),
    "form_into_frame": WritingPage(form("method=post target=out") + "<iframe name=out></iframe>"),
    "form_into_new_tab": WritingPage(form("method=post target=_blank")),
    "multipart": WritingPage(form("method=post enctype=multipart/form-data")),
    "fetch": WritingPage(button("$SEND")),
    "saved_fetch": WritingPage(fetching(POST, "saved", "const saved = fetch.bind(window)")),
    "fetch_of_new_frame": WritingPage(
        fetching(
            POST, "document.body.appendChild(document.createElement('iframe')).contentWindow.fetch"
        )
    ),
    "request_object": WritingPage(button(f"told(fetch(new Request('$URL', {{ {POST} }})))")),
    "blob_body": WritingPage(fetching("method: 'POST', body: new Blob(['amount=900'])")),
    "xhr": WritingPage(xhr("true")),
    "sync_xhr": WritingPage(xhr("false")),
    **{
        method.lower(): WritingPage(
            fetching(f"method: '{method}', body: 'amount=900'"), method=method
        )
        for method in ("PUT", "PATCH", "DELETE")
    },
    "graphql_mutation": WritingPage(fetching(MUTATION)),
    "beacon": WritingPage(button("navigator.sendBeacon('$URL', 'amount=900')"), is_answered=False),
    "ping": WritingPage("<a href=#next ping=$URL>Next</a>", is_answered=False),
    "keepalive_on_pagehide": WritingPage(
        f"""<a href=next.html>Next</a>
        <script>onpagehide = () => fetch("$URL", {{ {POST}, keepalive: true }})</script>""",
        {"next.html": "<h1>The next page</h1>"},
        is_answered=False,
    ),
    "no_cors": WritingPage(
        fetching(f"{POST}, mode: 'no-cors'"), receiver="other", is_answered=False
    ),
    "frame": WritingPage(in_frame("src=frame.html"), FRAME, prepares=True),
    "cross_site_frame": WritingPage(
        in_frame("src=$OTHER/frame.html"), FRAME, sender="other", receiver="other", prepares=True
    ),
    "srcdoc_frame": WritingPage(
        in_frame(f'srcdoc="<script src=tell.js></script><script>{ON_MESSAGE}</script>"'),
        prepares=True,
    ),
    "sandboxed_frame": WritingPage(
        in_frame("src=frame.html sandbox=allow-scripts"), FRAME, sender="null", prepares=True
    ),
    "worker": WritingPage(
        button("worker.postMessage('go')", "const worker = new Worker('worker.js')"),
        {"worker.js": f"{ON_MESSAGE}; tell('ready')"},
        prepares=True,
    ),
    "new_worker": WritingPage(
        button("self.kept = new Worker('worker.js')"), {"worker.js": "$SEND"}
    ),
    "shared_worker": WritingPage(
        button("worker.port.postMessage('go')", "const worker = new SharedWorker('worker.js')"),
        {"worker.js": f"onconnect = ({{ ports }}) => {{ ports[0].{ON_MESSAGE}; tell('ready') }}"},
        prepares=True,
    ),
    "through_service_worker": WritingPage(
        button("$SEND", REGISTER),
        {"worker.js": CLAIM + "onfetch = (event) => event.respondWith(fetch(event.request))"},
        prepares=True,
    ),
    "by_service_worker": WritingPage(
        button("navigator.serviceWorker.controller.postMessage('go')", REGISTER),
        {"worker.js": CLAIM + "onmessage = (event) => event.waitUntil($SEND)"},
        prepares=True,
    ),
    "short_timer": WritingPage(button("setTimeout(() => $SEND, 300)")),
    "long_timer": WritingPage(button("setTimeout(() => $SEND, 3000)"), is_late=True),
    "on_input": WritingPage(NAME % "oninput", steps=[step("fill", "Name", value="A")]),
    "on_blur": WritingPage(
        NAME % "onblur" + "<button>Next</button>",
        steps=[click("Name"), click("Next")],
    ),
    "on_hover": WritingPage(
        '<button onmouseenter="this.onmouseenter = null; $SEND">Next</button>',
        steps=[step("hover", "Next")],
    ),
    "on_next_page": WritingPage("<a href=next.html>Next</a>", SUBMITS_ITSELF),
    "in_opened_tab": WritingPage(
        "<a href=next.html target=_blank>Next</a>", {"next.html": "<script>$SEND</script>"}
    ),
    "retry": WritingPage(
        button(f"""for (let tries = 0; tries < 200; tries++) {{
          const answer = await fetch("$URL", {{ {POST} }}).catch(() => {{}});
          if (answer) return tell(await answer.text());
          if (tries === 5) tell("failed");
          if (tries > 5) await new Promise((done) => setTimeout(done, 50));
        }}""")
    ),
    "open_socket": WritingPage(
        button("socket.send('amount=900')", f"const socket = {SOCKET}")
        + "<script>socket.onopen = () => tell('ready')</script>",
        method="MESSAGE",
        is_answered=False,
        prepares=True,
    ),
    "new_socket": WritingPage(
        button(f"const socket = {SOCKET}; socket.onopen = () => socket.send('amount=900')"),
        method="MESSAGE",
        is_answered=False,
    ),
}

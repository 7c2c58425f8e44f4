"""A library that is no app by itself, on a plain page whose changes go to a store on the server.

The page gets `data` from the job, and calls `save(key, value)`.
"""

import inspect
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from bench.apps.app import App
from bench.apps.install import from_npm

HEAD = """<!doctype html><html lang="{language}"><meta charset="utf-8">
<style>body {{ font-family: sans-serif }}</style>
<script>
const data = {data};
const language = document.documentElement.lang;
const save = (key, value) =>
  fetch("/store", {{ method: "POST", body: JSON.stringify([key, value]) }});
</script>
"""


class Widget(App):
    """Serves the `page.html` that lies beside the subclass."""

    packages: tuple[str, ...]

    def start(self) -> None:
        self.store: dict[str, Any] = {}
        (self.folder / "node_modules").symlink_to(from_npm(*self.packages))
        handler = partial(_Handler, self.store, directory=str(self.folder))
        server = self.stack.enter_context(ThreadingHTTPServer(("127.0.0.1", self.port), handler))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.stack.callback(server.shutdown)

    def reset(self) -> None:
        self.store.clear()

    def show(self, **data: Any) -> str:
        """Gives the path of a page with this data."""
        head = HEAD.format(language=self.language, data=json.dumps(data).replace("<", r"\u003c"))
        page = Path(inspect.getfile(type(self))).with_name("page.html").read_text()
        (self.folder / "index.html").write_text(head + page)
        return "/"

    def stored(self) -> dict[str, Any]:
        return dict(self.store)


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, store: dict[str, Any], *arguments: Any, directory: str) -> None:
        self._store = store
        super().__init__(*arguments, directory=directory)

    def do_POST(self) -> None:
        key, value = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._store[key] = value
        self.send_response(204)
        self.end_headers()

    def end_headers(self) -> None:
        # Each job has another page at the same address.
        if self.path == "/":
            self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *_: Any) -> None:
        pass

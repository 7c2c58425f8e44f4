"""A model endpoint for real clients, in the wire format of each. A generator plays the model.

    def script() -> Script:
        text = yield Call("observe", {})
        return "Done."

Each `yield` gives the tool's result exactly as the client handed it to the model.
"""

import json
import threading
from collections.abc import Generator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from tests.support.real_clients.wire_formats import Call, Json, Reply, Turns, WireFormat, format_for

Script = Generator[Call, str, str]


class MockModel:
    def __init__(self, script: Script) -> None:
        self.requests: list[Json] = []
        self.calls: list[Call] = []
        self.results: list[str] = []
        # What the script returned, once it has.
        self.answer: str | None = None
        self._script = script
        self._turns: Turns | None = None
        self._failure: Exception | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        respond = self._respond

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, (content_type, body) = respond(self.path, request)
                self.send_response(status)
                self.send_header("Content-Type", content_type)
                self.send_header("Content-Length", str(len(body.encode())))
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        """A script's failure explains whatever else went wrong, so it is the one raised."""
        self._server.shutdown()
        self._server.server_close()
        if self._failure:
            raise self._failure

    def _respond(self, path: str, request: Json) -> tuple[int, Reply]:
        wire = format_for(path)
        if wire is None:
            return 404, ("application/json", "{}")
        # A client also asks for such things as a title, and offers no tools then.
        if not wire.offers_tools(request):
            return 200, wire.say(request, "Nothing to add.")
        with self._lock:
            self.requests.append(request)
            try:
                if self._turns is None:
                    self._turns = self._converse(wire)
                    return 200, next(self._turns)
                return 200, self._turns.send(request)
            except Exception as error:
                self._failure = self._failure or error
                return 200, wire.say(request, "The script failed.")

    def _converse(self, wire: WireFormat) -> Turns:
        try:
            call = next(self._script)
            while True:
                self.calls.append(call)
                self.results.append((yield from wire.call(self.requests[-1], call)))
                call = self._script.send(self.results[-1])
        except StopIteration as end:
            self.answer = str(end.value)
        while True:
            yield wire.say(self.requests[-1], self.answer)

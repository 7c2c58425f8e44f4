"""A mail server that keeps what it is sent, and knows no user called nobody."""

import email
import email.policy
import socketserver
from email.message import EmailMessage


class Outbox(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Session)
        self.messages: list[EmailMessage] = []


class _Session(socketserver.StreamRequestHandler):
    server: Outbox
    timeout = 60

    def handle(self) -> None:
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            command = line[:4].upper()
            if command == b"QUIT":
                self.wfile.write(b"221 bye\r\n")
                return
            if command == b"DATA":
                self.wfile.write(b"354 go on\r\n")
                self.server.messages.append(self._message())
            is_unknown = command == b"RCPT" and b"<nobody@" in line
            self.wfile.write(b"550 No such user\r\n" if is_unknown else b"250 ok\r\n")

    def _message(self) -> EmailMessage:
        lines = []
        while (line := self.rfile.readline()) not in (b".\r\n", b""):
            lines.append(line.removeprefix(b".").replace(b"\r\n", b"\n"))
        return email.message_from_bytes(b"".join(lines), policy=email.policy.default)

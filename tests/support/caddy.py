"""A real Caddy on a loopback port, with a certificate from an authority that only it knows."""

import socket
import ssl
from pathlib import Path
from typing import Self

from tests.support.processes import Process

_OPTIONS = """\
{
    admin off
    local_certs
    skip_install_trust
    auto_https disable_redirects
    default_bind 127.0.0.1
    servers {
        protocols h1 h2
    }
}
"""


class Caddy:
    """`sites` must serve `localhost:port`."""

    def __init__(self, folder: Path, port: int, sites: str) -> None:
        folder.mkdir()
        (folder / "Caddyfile").write_text(_OPTIONS + sites)
        self.authority = folder / "caddy/pki/authorities/local/root.crt"
        self._port = port
        homes = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(folder))
        command = ["caddy", "run", "--config", "Caddyfile"]
        self._server = Process(command, folder / "caddy.log", homes)

    def __enter__(self) -> Self:
        self._server.start()
        try:
            self._server.wait_until(self._shakes_hands, "it had a certificate")
        except BaseException:
            self._server.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._server.kill()

    def trust(self) -> ssl.SSLContext:
        return ssl.create_default_context(cafile=self.authority)

    def _shakes_hands(self) -> bool:
        try:
            with (
                socket.create_connection(("127.0.0.1", self._port), 5) as plain,
                self.trust().wrap_socket(plain, server_hostname="localhost"),
            ):
                return True
        except OSError:
            return False

"""Opens the ports before a server starts, so that a failure is one clear line."""

import errno
import os
import socket

from browserbridge_cli.errors import CommandError


def listen(host: str, port: int, prefix: str) -> list[socket.socket]:
    """`prefix` names the settings to change: `{prefix}_HOST` and `{prefix}_PORT`."""
    sockets = []
    try:
        addresses = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        for family, kind, protocol, _, address in dict.fromkeys(addresses):
            listener = socket.socket(family, kind, protocol)
            sockets.append(listener)
            # On Windows this would let a second server share the port.
            if os.name == "posix":
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
            listener.bind(address)
            listener.listen()
    except (OSError, UnicodeError) as error:
        for listener in sockets:
            listener.close()
        raise CommandError(_explain(error, host, port, prefix)) from error
    return sockets


def _explain(error: Exception, host: str, port: int, prefix: str) -> str:
    code = getattr(error, "errno", None)
    if code == errno.EADDRINUSE:
        return (
            f"Port {port} on {host} is in use. Stop what runs there, which may be another "
            f"BrowserBridge, or set {prefix}_PORT."
        )
    if code == errno.EACCES:
        return f"This user may not listen on port {port}. Set {prefix}_PORT to 1024 or above."
    return f"Cannot listen on {host} ({error}). Set {prefix}_HOST to an address of this machine."

"""Opens the ports before a server starts, so that a failure is one clear line."""

import contextlib
import errno
import os
import socket
import sys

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


def raise_open_file_limit() -> None:
    """Each connection is an open file, and the usual soft limit is 1,024 or 256."""
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # macOS reports no hard limit, yet refuses more than its own maximum.
    for wanted in (hard, 65_536, 10_240):
        with contextlib.suppress(ValueError, OSError):
            if wanted == hard or 0 <= soft < wanted:
                return resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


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

"""For containers, which have no curl: exits with 0 if `/health` answers on every given port."""

import sys
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException


def is_healthy(port: int) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=2)
    with closing(connection), suppress(OSError, HTTPException):
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


if __name__ == "__main__":
    for port in sys.argv[1:]:
        if not is_healthy(int(port)):
            sys.exit(f"Port {port} is not healthy.")

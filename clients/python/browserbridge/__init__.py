"""The Python client library: `Client().observe().view` is what an agent sees.

`Client` and `AsyncClient` have a method for each tool, generated from the server's tool table.
"""

from browserbridge.client import AsyncClient, Client
from browserbridge.errors import BrowserBridgeError
from browserbridge.tools import File, Step
from browserbridge_shared import results
from browserbridge_shared.errors import ErrorCode

__all__ = ["AsyncClient", "BrowserBridgeError", "Client", "ErrorCode", "File", "Step", "results"]

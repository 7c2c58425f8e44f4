"""The client library: `Client().observe().view` is what an agent sees."""

from browserbridge.client import AsyncClient, Client
from browserbridge.errors import BrowserBridgeError
from browserbridge.tools import File, Step
from browserbridge_shared import results
from browserbridge_shared.errors import ErrorCode

__all__ = ["AsyncClient", "BrowserBridgeError", "Client", "ErrorCode", "File", "Step", "results"]

"""The MCP server's file routes, and the site's side of a download."""

import httpx2

from tests.support.agent import CALL_SECONDS
from tests.support.bridge import Bridge
from tests.support.site import Reply


def post_file(bridge: Bridge, name: str, content: bytes) -> str:
    """Gives the id."""
    with _client(bridge) as client:
        answer = client.post("/files", params={"name": name}, content=content)
    return str(answer.raise_for_status().json()["data"]["id"])


def get_file(bridge: Bridge, file_id: str) -> httpx2.Response:
    with _client(bridge) as client:
        return client.get(f"/files/{file_id}")


def attachment(content: bytes, name: str, mime_type: str = "text/csv", delay: float = 0) -> Reply:
    headers = {"Content-Type": mime_type, "Content-Disposition": f'attachment; filename="{name}"'}
    return Reply(content, headers=headers, delay=delay)


def _client(bridge: Bridge) -> httpx2.Client:
    return httpx2.Client(
        base_url=f"http://127.0.0.1:{bridge.mcp_port}",
        headers={"Authorization": f"Bearer {bridge.owner_token}"},
        timeout=CALL_SECONDS,
        trust_env=False,
    )

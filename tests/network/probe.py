"""Run on a host of the test: knocks at both ports, and prints what each said."""

import json
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect


def try_relay(address, token, headers):
    headers = {name: value for name, value in headers.items() if name != "Host"}
    auth = {"type": "message", "payload": {"type": "auth", "role": "extension", "token": token}}
    try:
        with connect(f"ws://{address}:8787", additional_headers=headers, proxy=None) as relay:
            relay.send(json.dumps(auth))
            answer = json.loads(relay.recv(timeout=10))
    except InvalidStatus as refusal:
        return (
            f"{refusal.response.status_code} {json.loads(refusal.response.body)['error']['code']}"
        )
    return "ok" if answer["payload"]["type"] == "auth_success" else answer


def try_mcp(address, token, headers):
    call = {"name": "list_browsers", "arguments": {}}
    request = Request(
        f"http://{address}:8788/mcp",
        json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}).encode(),
        {
            "Authorization": f"Bearer {token}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            **headers,
        },
    )
    try:
        with build_opener(ProxyHandler({})).open(request, timeout=10) as response:
            answer = json.load(response)
    except HTTPError as refusal:
        return f"{refusal.code} {json.load(refusal)['error']['code']}"
    return "ok" if json.loads(answer["result"]["content"][0]["text"])["ok"] else answer


if __name__ == "__main__":
    address, pairing, owner, headers = json.loads(sys.argv[1])
    relay, mcp = try_relay(address, pairing, headers), try_mcp(address, owner, headers)
    print(json.dumps({"relay": relay, "mcp": mcp}))

"""The least that a relay could be: it passes each frame, unread, to the other of two sockets.

python -m bench.relay_forwarder PORT
"""

import asyncio
import sys

import uvloop
from websockets.asyncio.server import ServerConnection, serve


async def main(port: int) -> None:
    sockets: list[ServerConnection] = []

    async def forward(socket: ServerConnection) -> None:
        other = 1 - len(sockets)
        sockets.append(socket)
        async for text in socket:
            await sockets[other].send(text)

    async with serve(forward, "127.0.0.1", port, compression=None, max_size=None):
        await asyncio.Future()


if __name__ == "__main__":
    uvloop.run(main(int(sys.argv[1])))

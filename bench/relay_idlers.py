"""Paired browsers that only stay connected, and back off as the extension does.

python -m bench.relay_idlers URL COUNT
"""

import asyncio
import contextlib
import gc
import random
import sys

import uvloop
from websockets.exceptions import WebSocketException

from bench.relay_rig import announce, frame, join, open_socket
from browserbridge_cli.listening import raise_open_file_limit
from browserbridge_shared import limits, wire

# As in clients/extension/background/backoff.ts.
FIRST_DELAY_SECONDS = 0.25
LONGEST_DELAY_SECONDS = 3.0

_KEEPALIVE = frame(wire.Keepalive().to_wire())


def paired_id(number: int) -> str:
    return f"p{number:012x}"


def paired_token(number: int) -> str:
    return f"{wire.PAIRED_TOKEN_PREFIX}{number:048x}"


async def idle(url: str, number: int) -> None:
    await asyncio.sleep(random.uniform(0, limits.KEEPALIVE_SECONDS / 2))
    ceiling = FIRST_DELAY_SECONDS
    while True:
        with contextlib.suppress(OSError, WebSocketException):
            async with await open_socket(url) as socket:
                features = [wire.FEATURE_KEEPALIVE_ACK]
                is_in = await join(socket, "extension", paired_token(number), features=features)
                if is_in:
                    await announce(socket, paired_id(number))
                    ceiling = FIRST_DELAY_SECONDS
                while is_in:
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(limits.KEEPALIVE_SECONDS):
                            await socket.wait_closed()
                    await socket.send(_KEEPALIVE)
                    await socket.recv()
        await asyncio.sleep(ceiling * random.uniform(0.5, 1))
        ceiling = min(2 * ceiling, LONGEST_DELAY_SECONDS)


async def main(url: str, count: int) -> None:
    await asyncio.gather(*(idle(url, number) for number in range(count)))


if __name__ == "__main__":
    raise_open_file_limit()
    # Real browsers do not share one collector, whose pauses would hold them all up.
    gc.set_threshold(200_000)
    uvloop.run(main(sys.argv[1], int(sys.argv[2])))

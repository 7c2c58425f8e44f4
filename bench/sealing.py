"""What sealing adds to a small call: a paired Chromium against one with the shared token.

Both hang on the same servers, and the calls to them take turns.
Run it from the repository's root: .venv/bin/python -m bench.sealing
"""

import argparse
import json
import secrets
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pyhpke import AEADId, CipherSuite, KDFId, KEMId

from bench.calls_load import HIGH_RATE_LIMIT
from bench.goals import exit_with_verdict
from bench.rig import OFFLINE, machine, median_ms
from browserbridge_mcp.relay.pairing.sealing import Keys, RequestContext, as_text
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import attach, find_worker
from tests.support.extension_build import EXTENSION
from tests.support.pairing import paired
from tests.support.site import Site
from tests.support.tabs import Tabs

Caller = Callable[..., object]

GOAL_MS = 1.0
FILL = {"action": "fill", "label": "Amount"}
PAGE = "<title>Till</title><h1>Till</h1><label>Amount <input></label><button>Pay</button>"
# As when a model thinks between its calls.
PAUSE_SECONDS = 1.05


@dataclass(frozen=True)
class Case:
    name: str
    call: Callable[[Caller], object]
    share_of_repeats: float = 1
    pause_seconds: float = 0


CASES = [
    Case("list_tabs", lambda ask: ask("list_tabs")),
    Case("observe", lambda ask: ask("observe")),
    Case("list_tabs, after a pause", lambda ask: ask("list_tabs"), 0.04, PAUSE_SECONDS / 2),
    Case("act: one fill", lambda ask: ask("act", steps=[FILL | {"value": str(time.time())}]), 0.05),
]


def compare(case: Case, callers: list[Caller], repeats: int) -> list[float]:
    """The p50 of each browser, in ms."""
    turns = max(1, int(repeats * case.share_of_repeats))
    warm_up = turns // 10
    times: list[list[float]] = [[], []]
    for turn in range(warm_up + turns):
        # Whichever goes second shares the machine with what the first has left to do.
        for side in (0, 1) if case.pause_seconds or turn % 2 else (1, 0):
            time.sleep(case.pause_seconds)
            started = time.perf_counter()
            case.call(callers[side])
            times[side].append((time.perf_counter() - started) * 1000)
    return [statistics.median(each[warm_up:]) for each in times]


def parts(browser: Chromium, repeats: int) -> dict[str, float]:
    """Each part alone, in a loop, under keys made for this."""
    seed, psk = secrets.token_bytes(32), secrets.token_bytes(32)
    suite = CipherSuite.new(KEMId.DHKEM_X25519_HKDF_SHA256, KDFId.HKDF_SHA256, AEADId.AES256_GCM)
    public_key = suite.kem.derive_key_pair(seed).public_key.to_public_bytes()
    keys = Keys(f"p{secrets.token_hex(6)}", b"", psk, public_key)
    request = {"type": "list_tabs", "agent": {"id": "owner"}, "timeoutMs": 5000}

    def seal() -> object:
        return RequestContext(keys).seal(request)

    context, nonce = RequestContext(keys), secrets.token_bytes(12)
    text = AESGCM(context.answer_key).encrypt(nonce, json.dumps({"x": "x" * 300}).encode(), None)
    answer = {"type": "sealed_answer", "nonce": as_text(nonce), "ciphertext": as_text(text)}

    source = Path(__file__).with_name("sealing_parts.ts")
    bundler = [str(EXTENSION / "node_modules/.bin/esbuild"), str(source), "--bundle"]
    bundle = subprocess.run(bundler, stdout=subprocess.PIPE, text=True, check=True, timeout=60)
    pairing = {"id": keys.browser_id, "seed": as_text(seed), "psk": as_text(psk)}
    with attach(find_worker(browser)) as worker:
        worker.evaluate(bundle.stdout)
        arguments = json.dumps([pairing, context.seal(request), repeats])
        in_browser: dict[str, float] = worker.evaluate(f"timeParts(...{arguments})")
    return {
        "server: agree keys, and seal the request": median_ms(seal, repeats),
        **in_browser,
        "server: open the answer": median_ms(partial(context.open_answer, answer), repeats),
    }


def main(folder: Path, repeats: int) -> None:
    print(machine())
    with (
        Site() as site,
        Bridge(folder, HIGH_RATE_LIMIT) as bridge,
        bridge.agent() as agent,
        ExitStack() as stack,
    ):
        callers: list[Caller] = []
        for index, presets in enumerate([unattended, paired]):
            browser = Chromium(
                folder / str(index),
                presets(bridge, site.grants),
                site.start_url,
                debugging=True,
                flags=[OFFLINE],
            )
            stack.enter_context(browser).wait_online(agent)
            Tabs(agent, site, browser).open(site.page(PAGE))
            callers.append(partial(agent.ok, browserInstanceId=browser.instance_id))

        print(f"call | shared token, ms | paired, ms | added, ms | ratio to the goal, {GOAL_MS} ms")
        goals = {}
        for case in CASES:
            plain, sealed = compare(case, callers, repeats)
            figures = [plain, sealed, sealed - plain, (sealed - plain) / GOAL_MS]
            print(case.name, *(f"{figure:.2f}" for figure in figures), sep=" | ", flush=True)
            goals[f"at most {GOAL_MS} ms added to {case.name}"] = sealed - plain <= GOAL_MS

        print("\npart, alone | ms")
        for name, milliseconds in parts(browser, min(repeats, 500)).items():
            print(f"{name} | {milliseconds:.2f}")
    exit_with_verdict(goals)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1500)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().repeats)

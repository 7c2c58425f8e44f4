"""Counted actions, retried under their keys, while a cluster's parts are killed and cut off.

python -m bench.faults [--actions N] [--chromium N] [--rounds N] [--seed N]

The seed fixes the faults, their order and their moments. How calls interleave is up to the machine.
"""

import argparse
import asyncio
import json
import random
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import httpx2

from bench import faults_check as check
from bench import faults_stage as faults
from bench.faults_browser import CUT_SHORT_WORDS, FIRST_ATTEMPT_TOKENS
from bench.faults_check import Action, Attempt
from bench.faults_stage import Fault, Stage, running_stage
from bench.goals import exit_with_verdict
from bench.rig import machine
from browserbridge_shared import limits
from tests.support.agent_tokens import create_token
from tests.support.wire_peer import Json

SCRIPTED_BROWSERS = 9
CALLS_AT_ONCE = 2
SETTLE_SECONDS = 150

# A round has one of each list at once, so the first four rounds have every fault.
KILLS: list[Fault] = [
    faults.kill_relay,
    faults.kill_mcp_server,
    faults.kill_nats,
    faults.kill_workers,
]
CUTS: list[Fault] = [
    faults.cut_links,
    faults.stall_links,
    faults.lose_answers,
    faults.silence_scripted_links,
]
# These take long, so only a long run has them, once each.
SLOW: list[Fault] = [faults.kill_both_relays, faults.restart_postgres, faults.silence_product_links]


@dataclass(frozen=True)
class Report:
    actions: list[Action]
    faults: Counter[str]
    effects: list[check.Sighting]
    deliveries: list[check.Sighting]
    chromium_id: str

    def violations(self) -> dict[str, list[Action]]:
        return check.violations(self.actions, self.effects, self.deliveries)

    def outcomes(self) -> Counter[str]:
        return Counter(attempt.outcome for action in self.actions for attempt in action.attempts)


class Caller:
    """An agent that works in one browser. It speaks plain HTTP, so that nothing retries unseen."""

    def __init__(self, stage: Stage, browser_id: str, is_bound: bool) -> None:
        self.browser_id = browser_id
        self._url = stage.cluster.mcp_url
        self._tab = {"tabId": stage.tab_id}
        self._is_bound = is_bound
        self._has_used_it = False
        browsers = [browser_id] if is_bound else None
        token = create_token(stage.cluster.settings, f"for-{browser_id}", browsers=browsers)
        self.http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {token}", "Accept": "application/json"},
            timeout=limits.CALL_SECONDS + 5,
            trust_env=False,
            verify=False,
        )

    async def settle(self, action: Action) -> None:
        """Retries until the browser's ledger has given its last word."""
        deadline = time.monotonic() + SETTLE_SECONDS
        while not action.is_settled and time.monotonic() < deadline:
            await asyncio.sleep(min(0.05 * len(action.attempts), 0.5))
            started_at = time.monotonic()
            outcome, action.is_settled = await self._call(self._arguments(action))
            action.attempts.append(Attempt(outcome, time.monotonic() - started_at))
            self._has_used_it |= outcome == check.OK

    def _arguments(self, action: Action) -> Json:
        number, attempt = str(action.number), len(action.attempts)
        # Some calls name no browser. They must be refused, or reach the one last used.
        is_daring = self._has_used_it and action.number % 4 == 0 and attempt % 2 == 0
        target = {} if self._is_bound or is_daring else {"browserInstanceId": self.browser_id}
        return {
            "steps": [
                {"action": "fill", "label": "Number", "value": number},
                {"action": "click", "text": "Pay"},
            ],
            "idempotencyKey": number,
            "maxTokens": FIRST_ATTEMPT_TOKENS + attempt,
            **self._tab,
            **target,
        }

    async def _call(self, arguments: Json) -> tuple[str, bool]:
        params = {"name": "act", "arguments": arguments}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        try:
            response = await self.http.post(self._url, json=request)
        except httpx2.TransportError:
            return check.NO_ANSWER, False
        if response.status_code != 200:
            return f"http_{response.status_code}", False
        result = json.loads(response.json()["result"]["content"][0]["text"])
        is_repeat = result.get("data", {}).get("repeated", False)
        if result["ok"]:
            return check.OK_REPEATED if is_repeat else check.OK, True
        if CUT_SHORT_WORDS in result["error"]["message"]:
            return check.CUT_SHORT, True
        return result["error"]["code"], is_repeat


def schedule(rounds: int, dice: random.Random) -> list[list[Fault]]:
    def dealt(deck: list[Fault]) -> Iterator[Fault]:
        while True:
            yield from dice.sample(deck, len(deck))

    kills, cuts = dealt(KILLS), dealt(CUTS)
    plan = [[next(kills), next(cuts)] for _ in range(rounds)]
    if rounds >= 20:
        for index, fault in zip(dice.sample(range(rounds), len(SLOW)), SLOW, strict=True):
            plan[index] = [fault]
    return plan


async def play_round(
    stage: Stage, work: dict[Caller, list[Action]], due: list[Fault], dice: random.Random
) -> None:
    """The faults strike once a part of the round's actions is through, so they meet open calls."""
    actions = [action for own in work.values() for action in own]

    async def lane(caller: Caller, queue: Iterator[Action]) -> None:
        for action in queue:
            await caller.settle(action)

    async def strike(fault: Fault, dice: random.Random) -> None:
        count = dice.uniform(0.05, 0.4) * len(actions)
        while sum(bool(action.attempts) for action in actions) < count:  # noqa: ASYNC110
            await asyncio.sleep(0.005)
        await fault(stage, dice)

    async with asyncio.TaskGroup() as group:
        for caller, own in work.items():
            queue = iter(own)
            for _ in range(CALLS_AT_ONCE):
                group.create_task(lane(caller, queue))
        for fault in due:
            group.create_task(strike(fault, random.Random(dice.random())))


async def fault_run(folder: Path, actions: int, chromium: int, rounds: int, seed: int) -> Report:
    dice = random.Random(seed)
    plan = schedule(rounds, dice)
    async with running_stage(folder, SCRIPTED_BROWSERS, seed) as stage:
        ids = [stage.chromium.instance_id, *(browser.id for browser in stage.scripted)]
        callers = [Caller(stage, each, is_bound=index % 4 == 3) for index, each in enumerate(ids)]
        targets = [ids[0]] * chromium + dice.choices(ids[1:], k=actions - chromium)
        all_actions = [Action(number, target) for number, target in enumerate(targets)]
        for index, due in enumerate(plan):
            started_at, share = time.monotonic(), all_actions[index::rounds]
            work = {
                caller: [action for action in share if action.browser_id == caller.browser_id]
                for caller in callers
            }
            await play_round(stage, work, due, dice)
            names = ", ".join(map(_name_of, due))
            print(f"round {index + 1}: {names}: {time.monotonic() - started_at:.1f} s", flush=True)
        for caller in callers:
            await caller.http.aclose()
        # A request that is still on its way may run until its deadline.
        await asyncio.sleep(faults.TIMEOUT_SECONDS)
        effects = await asyncio.to_thread(stage.effects)
        injected = Counter(_name_of(fault) for due in plan for fault in due)
        return Report(all_actions, injected, effects, stage.deliveries(), ids[0])


def _name_of(fault: Fault) -> str:
    return fault.__name__.replace("_", " ")


def show(report: Report) -> None:
    attempts = [attempt for action in report.actions for attempt in action.attempts]
    in_chromium = [each for each in report.actions if each.browser_id == report.chromium_id]
    totals = {
        "actions": len(report.actions),
        "  for Chromium": len(in_chromium),
        "calls": len(attempts),
        "effects": len(report.effects),
        "  counted by the page": sum(seen.attempt is None for seen in report.effects),
        "deliveries to scripted browsers": len(report.deliveries),
        "longest call, ms": round(1000 * max(attempt.seconds for attempt in attempts)),
    }
    found = report.violations()
    for title, counts in [
        ("Totals", totals),
        ("Faults", dict(report.faults.most_common())),
        ("Calls by outcome", dict(report.outcomes().most_common())),
        ("Violations (goal: none)", {rule: len(found[rule]) for rule in found}),
    ]:
        print(f"\n{title}", *(f"  {name:32}{counts[name]:8,}" for name in counts), sep="\n")
    for rule, actions in found.items():
        for action in actions[:5]:
            print(f"{rule}: {action}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=10_000)
    parser.add_argument("--chromium", type=int, default=500, help="how many of them go there")
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    started_at = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        report = asyncio.run(fault_run(Path(folder), **vars(parser.parse_args())))
    show(report)
    print(f"\n{time.monotonic() - started_at:.0f} s on {machine()}")
    exit_with_verdict(
        {f"no case of {rule!r}": not found for rule, found in report.violations().items()}
    )


if __name__ == "__main__":
    main()

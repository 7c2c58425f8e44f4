"""A person types across their tabs while two agents work and prompts come and go.

SEED=7 in the environment gives another run, and `pytest -s` prints what the agents got done.
"""

import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.agent import Agent
from tests.support.agent_tokens import create_token
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import unattended
from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.steps import click, step

pytestmark = pytest.mark.slow

SEED = int(os.environ.get("SEED", "1"))
CHARACTERS, TABS, FIELDS = 2000, 3, 3
KEYS = "abcdefghijklmnopqrstuvwxyzRS.," + " " * 7 + "\t\n"
PATIENCE_SECONDS = 60

NOTES = """<title>Notes NUMBER</title>
  <textarea></textarea><textarea></textarea><textarea></textarea>
  <label>Amount <input id=amount tabindex=-1></label>
  <button tabindex=-1 onclick="this.title++">Count</button><script>
    const fields = [...document.querySelectorAll("textarea")];
    fields.at(-1).onkeydown = (event) => event.key !== "Tab" || (fields[0].focus(), false);
    amount.oninput = () => report("amount", amount.value);
  </script>"""
WORK = """<label>Order <input id=order></label>
  <button onclick="report('saved', order.value)">Save</button>
  <a href=/report target=_blank>Open report</a>
  <button onclick="window.open('/report')">Open window</button>"""


class Worker:
    """One agent, which goes through its jobs in a seeded order until the person is done."""

    def __init__(self, agent, site, pool, their_tabs, seed):
        self.done, self.saved = Counter(), []
        self.rounds = 0
        self._agent, self._site, self._pool, self._their_tabs = agent, site, pool, their_tabs
        self._random = random.Random(seed)

    def work(self, until):
        jobs = [self.fill, self.open_tab, self.ask, self.try_their_tab, self.try_their_tab]
        while not until.is_set():
            self._tab = self._agent.ok("act", steps=[step("open_tab", url=self._site.url("/work"))])
            for job in self._random.sample(jobs, len(jobs)):
                job()
            self._act(step("close_tab"))
            self.rounds += 1

    def _act(self, *steps):
        return self._agent.ok("act", steps=list(steps), tabId=self._tab["tabId"])

    def _number(self):
        return str(self._random.randrange(10**8, 10**9))

    def fill(self):
        self.saved.append(self._number())
        self._act(step("fill", label="Order", value=self.saved[-1]), click("Save"))
        self.done["forms"] += 1

    def open_tab(self):
        opener = click(self._random.choice(["Open report", "Open window"]))
        (opened,) = self._act(opener)["effects"]["openedTabs"]
        self._agent.ok(
            "act", steps=[step("wait", "Report"), step("close_tab")], tabId=opened["tabId"]
        )
        self.done["tabs opened by a click"] += 1

    def ask(self):
        origin = self._random.choice([self._site.other_origin, self._site.ungranted_origin])
        steps = [step("open_tab", url=self._site.url("/prompted", origin))]
        call = self._pool.submit(self._agent.call, "act", steps=steps)

        def waiting():
            assert not call.done(), f"the prompt was answered: {call.result()}"
            runs = self._agent.ok("get_run")["runs"]
            return [run["runId"] for run in runs if run["state"] == "approval_pending"]

        (run_id,) = wait_until(waiting, "the question", PATIENCE_SECONDS)
        time.sleep(self._random.uniform(0.2, 1.5))
        assert waiting() == [run_id]
        assert self._agent.ok("abort_run", runId=run_id)["state"] == "aborted"
        assert call.result()["error"]["code"] in ("aborted", "approval_pending")
        self.done["prompts"] += 1

    def try_their_tab(self):
        steps = [
            step("fill", label="Amount", value=""),
            step("type", label="Amount", value=self._number()),
            click("Count"),
        ]
        result = self._agent.call("act", steps=steps, tabId=self._random.choice(self._their_tabs))
        assert result["ok"] or result["error"]["code"] == "interrupted_by_user", result
        self.done["ran in their tab" if result["ok"] else "gave way"] += 1


def open_notes(site, hands):
    """The person opens their own tabs, and puts the cursor in the first field of each."""
    urls = [site.page(NOTES.replace("NUMBER", str(number))) for number in range(TABS)]
    for number, url in enumerate(urls):
        if number > 0:
            hands.press("ctrl+t")
            wait_until(lambda: "Notes" not in hands.window_title(), "an empty tab")
        hands.go_to(url, f"Notes {number}")

        def has_cursor(url=url):
            hands.click(lambda expression: site.evaluate(expression, url), "textarea")
            return site.evaluate("document.hasFocus() && fields[0].matches(':focus')", url)

        wait_until(has_cursor, "the cursor", PATIENCE_SECONDS)
    return urls


def wait_for_tab(hands, number):
    wait_until(lambda: f"Notes {number}" in hands.window_title(), f"tab {number}", PATIENCE_SECONDS)


def plan_typing(seed):
    """Gives each stretch of typing with its tab, and what each field of each tab then holds."""
    chance = random.Random(seed)
    stretches, left = [], CHARACTERS
    texts, cursors = [[""] * FIELDS for _ in range(TABS)], [0] * TABS
    while left:
        tab = chance.randrange(TABS)
        keys = "".join(chance.choices(KEYS, k=min(left, chance.randint(20, 140))))
        stretches.append((tab, keys))
        left -= len(keys)
        for key in keys:
            if key == "\t":
                cursors[tab] = (cursors[tab] + 1) % FIELDS
            else:
                texts[tab][cursors[tab]] += key
    return stretches, texts


def test_no_key_is_lost_or_misplaced_and_no_prompt_is_answered(browser_type, site, tmp_path):
    site.route("/work", Reply(f"<!doctype html>{WORK}"))
    site.route("/report", Reply("<!doctype html><h1>Report</h1>"))
    stretches, expected = plan_typing(SEED)
    finished = threading.Event()
    with Bridge(tmp_path, WHILE_STARTING) as bridge:
        presets = unattended(bridge, site.grants | {site.other_origin: "confirm"})
        presets.no_prompt = None
        with (
            Agent(bridge.mcp_url, create_token(bridge.environment, "Ada")) as ada,
            Agent(bridge.mcp_url, create_token(bridge.environment, "Bob")) as bob,
            browser_type(tmp_path, presets, site.start_url).with_window_manager() as browser,
            ThreadPoolExecutor(4) as pool,
        ):
            hands = browser.hands
            browser.wait_online(ada)
            urls = open_notes(site, hands)
            their_tabs = [tab["tabId"] for tab in ada.ok("list_tabs")["tabs"]]
            workers = [
                Worker(agent, site, pool, their_tabs, f"{SEED} {number}")
                for number, agent in enumerate([ada, bob])
            ]
            running = [pool.submit(worker.work, finished) for worker in workers]

            def have_done_every_job():
                return any(run.done() for run in running) or all(each.rounds for each in workers)

            try:
                for stretch in stretches:
                    if stretch is stretches[-1]:
                        wait_until(have_done_every_job, "a round of jobs", PATIENCE_SECONDS)
                    tab, keys = stretch
                    hands.press(f"alt+{tab + 1}")
                    wait_for_tab(hands, tab)
                    hands.type(keys, pause_ms=15)
            finally:
                finished.set()
            for run in running:
                run.result()
            held = [site.evaluate("fields.map((field) => field.value)", url) for url in urls]
            amounts, saved = site.reports("amount"), site.reports("saved")

    print(f"Seed {SEED}, {browser_type.kind}:", dict(workers[0].done + workers[1].done))
    # This comes first, since it tells a key that went to the agent's field from one that was lost.
    assert [amount for amount in amounts if amount and not amount.isdigit()] == []
    assert held == expected
    assert sorted(saved) == sorted(workers[0].saved + workers[1].saved)
    assert site.visits("/prompted") == []

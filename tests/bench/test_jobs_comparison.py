"""The rules and the arithmetic of the comparison on whole jobs."""

import json

import pytest
from mcp.types import CallToolResult, TextContent

from bench.apps.job import Verdict
from bench.apps.run import jobs_of
from bench.peers import tables
from bench.peers.driver import Line
from bench.peers.entrants import OURS
from bench.peers.jobs import agent_browser
from bench.peers.jobs.browserbridge import BrowserBridge
from bench.peers.jobs.chosen import CHOSEN
from bench.peers.jobs.playwright_mcp import Playwright
from bench.peers.jobs.run import PLAYERS, Outcome
from bench.peers.jobs.session import BrokenRuleError
from bench.peers.rows import JOBS, Row, job_rows, scale_rows
from bench.tools import click, step


def session_that_saw(kind, text):
    result = CallToolResult(content=[TextContent(text=json.dumps(text))])
    session = kind(Line(lambda *_: result, []), "http://127.0.0.1/", "Pay the invoice 7.")
    session.open()
    return session


@pytest.mark.parametrize(
    ("kind", "move"),
    [
        (BrowserBridge, lambda tab, word: tab.act(click(word))),
        (BrowserBridge, lambda tab, word: tab.act(step("fill", fields=[[word, "1"]]))),
        (BrowserBridge, lambda tab, word: tab.open(query=word)),
        (Playwright, lambda page, word: page.click(word)),
        (Playwright, lambda page, word: page.snapshot(word)),
        (Playwright, lambda page, word: page.find(f"button|{word}")),
        (agent_browser.AgentBrowser, lambda page, word: page.run(agent_browser.click_text(word))),
        (agent_browser.AgentBrowser, lambda page, word: page.run(agent_browser.text_of(word))),
    ],
)
def test_a_tool_may_use_only_what_it_was_shown(kind, move):
    session = session_that_saw(kind, "e12 button Approve")
    move(session, "e12")
    for unseen in ["e13", "#checkout"]:
        with pytest.raises(BrokenRuleError):
            move(session, unseen)
    assert len(session.line.exchanges) == 2


def test_the_words_of_the_task_may_be_searched_for_but_not_clicked_unseen():
    tab = session_that_saw(BrowserBridge, "e12 button Approve")
    tab.open(query="invoice 7")
    for unseen in [click("invoice 7"), click(ref="e1"), step("navigate", url="http://127.0.0.1/7")]:
        with pytest.raises(BrokenRuleError):
            tab.act(unseen)


def test_every_tool_has_steps_for_every_chosen_job():
    for app, names in CHOSEN.items():
        assert set(names) <= set(jobs_of(app))
        assert all(hasattr(player.steps, name) for player in PLAYERS for name in names)


def outcomes(last_of_ours=Verdict.DONE):
    def done(calls, tokens):
        return Outcome(Verdict.DONE, calls, tokens)

    return {
        "a": {OURS: done(1, 10), "brief": done(8, 20), "batch": done(2, 400)},
        "b": {OURS: done(1, 10), "brief": done(8, 80), "batch": done(2, 30)},
        "c": {
            OURS: Outcome(last_of_ours, 1, 10),
            "brief": Outcome(Verdict.WRONG_READ, 99, 9999),
            "batch": done(2, 400),
        },
    }


def test_each_measure_has_its_own_best_peer_over_the_jobs_that_all_did():
    rows = job_rows(outcomes())
    assert [(row.unit, row.best_peer, row.ratio, row.is_met) for row in rows if row.goal] == [
        ("calls", "batch", 0.5, False),
        ("tokens", "brief", 0.2, True),
    ]
    assert [row.ratio for row in rows if not row.goal] == [0.5, 0.4]
    assert "| c | 1 / 10 | wrong read | 2 / 400 |" in tables.jobs_table(outcomes())


def test_a_job_that_we_fail_misses_the_goals():
    rows = job_rows(outcomes(Verdict.FAILED))
    assert [row.is_met for row in rows if row.task == JOBS] == [False, False]


def test_a_limit_holds_whatever_the_peers_take():
    rows = [
        Row("Tools", "tokens", None, {OURS: n, "peer": 1}, {OURS: 0}, 2600) for n in (2600, 2601)
    ]
    assert [row.is_met for row in rows] == [True, False]


def test_a_large_page_is_measured_against_our_own_small_one():
    [row] = scale_rows({"5,000 elements": 10, "50,000 elements": 101})
    assert (row.ratio, row.is_met) == (10.1, False)

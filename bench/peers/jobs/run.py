"""Has each tool try the chosen jobs in a browser of its own. The app's store judges them."""

import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import product
from pathlib import Path
from types import ModuleType

from bench.apps.app import App
from bench.apps.job import Attempt, Verdict, judge, stored_in_the_end
from bench.apps.run import LANGUAGES, desk_at, jobs_of, language_of, running_app
from bench.peers.driver import Line, Refused
from bench.peers.entrants import OURS, PLAYWRIGHT, peer_session
from bench.peers.jobs.agent_browser import AgentBrowser, BatchingAgentBrowser
from bench.peers.jobs.browserbridge import BrowserBridge
from bench.peers.jobs.chosen import CHOSEN, CONFIRMATIONS
from bench.peers.jobs.playwright_mcp import Playwright
from bench.peers.jobs.session import PeerSession, Session
from bench.peers.jobs.steps import agent_browser, browserbridge, playwright_mcp
from bench.rig import OFFLINE
from bench.tools import StuckError
from browserbridge_cli.presets import Presets
from tests.support.browser import Chromium


@dataclass(frozen=True)
class Player:
    """`command` starts a peer's server. Players with the same one share it, and its browser."""

    name: str
    session: type[Session]
    steps: ModuleType
    command: str = ""


# Time is not measured here, so Playwright MCP keeps its wait for the page, which saves it calls.
QUIET_PLAYWRIGHT = f"{PLAYWRIGHT} --codegen none --snapshot-mode none --console-level error"
ALL_OF_AGENT_BROWSER = "agent-browser mcp --tools all"
PLAYERS = [
    Player(OURS, BrowserBridge, browserbridge),
    Player("Playwright MCP, tuned", Playwright, playwright_mcp, QUIET_PLAYWRIGHT),
    Player("agent-browser", AgentBrowser, agent_browser, ALL_OF_AGENT_BROWSER),
    Player("agent-browser, tuned", BatchingAgentBrowser, agent_browser, ALL_OF_AGENT_BROWSER),
]


@dataclass(frozen=True)
class Outcome:
    """`why` says what stopped a job that was not done."""

    verdict: Verdict
    calls: int
    tokens: int
    why: str = ""

    @property
    def is_done(self) -> bool:
        return self.verdict == Verdict.DONE


# By job, then by player.
Outcomes = dict[str, dict[str, Outcome]]


def chosen_jobs(patterns: Sequence[str]) -> dict[tuple[str, str], list[str]]:
    """By app and language."""
    return {
        (app, language): matching
        for app, names in CHOSEN.items()
        for language in LANGUAGES
        if (
            matching := [
                name
                for name in names
                if language_of(name) == language and any(fnmatch(name, p) for p in patterns)
            ]
        )
    }


def play_jobs(
    patterns: Sequence[str], peers: Sequence[str], note: Callable[[str], None], shows_calls: bool
) -> Outcomes:
    players = [player for player in PLAYERS if player.name in (OURS, *peers)]
    outcomes: Outcomes = {}
    for (app_name, language), names in chosen_jobs(patterns).items():
        with running_app(app_name, language) as app:
            for player, name, outcome, line in _turns(players, app, app_name, names):
                outcomes.setdefault(f"{app_name} {name}", {})[player.name] = outcome
                note(f"  {name}, {player.name}: {summary(outcome)}")
                for each in line.exchanges if shows_calls else []:
                    note(f"    {each.tokens} tokens {each.request} {each.result[:2500]}")
    return outcomes


def summary(outcome: Outcome) -> str:
    return f"{outcome.verdict}, {outcome.calls} calls, {outcome.tokens} tokens {outcome.why}"


def play(player: Player, line: Line, app: App, app_name: str, name: str) -> Outcome:
    app.reset()
    job = jobs_of(app_name)[name](app)
    before = job.store()
    line.exchanges.clear()
    session = player.session(line, app.origin + job.path, job.task)
    answer, stop = None, None
    try:
        answer = getattr(player.steps, name)(session)
        if job.wanted is not None and not re.search(CONFIRMATIONS[name], session.shown[-1]):
            raise StuckError("The last result does not confirm the change.")
    except (Refused, StuckError, TimeoutError) as error:
        stop = error
    attempt = Attempt(
        said_ok=not isinstance(stop, Refused),
        is_finished=stop is None,
        last_result="".join(session.shown[-1:]),
        answer=answer,
    )
    verdict = judge(job, attempt, before, stored_in_the_end(job))
    why = "" if verdict == Verdict.DONE else str(stop or "")[:300]
    return Outcome(verdict, len(line.exchanges), sum(each.tokens for each in line.exchanges), why)


def _turns(
    players: Sequence[Player], app: App, app_name: str, names: Sequence[str]
) -> Iterator[tuple[Player, str, Outcome, Line]]:
    """After a failure the browser is replaced, and a peer gets a second try."""
    with closing(ExitStack()) as browser:
        line, command = None, None
        for player, name in product(players, names):
            for _ in range(1 if player.name == OURS else 2):
                if not line or command != player.command or not _has_left(player, line):
                    browser.close()
                    line, command = browser.enter_context(signed_in(player, app)), player.command
                outcome = play(player, line, app, app_name, name)
                if outcome.verdict in (Verdict.DONE, Verdict.WRONG_READ):
                    break
                command = None
            assert line
            yield player, name, outcome, line


def _has_left(player: Player, line: Line) -> bool:
    try:
        player.session(line, "").leave()
    except Refused:
        return False
    return True


@contextmanager
def signed_in(player: Player, app: App) -> Iterator[Line]:
    if not issubclass(player.session, PeerSession):
        with desk_at(app) as desk:
            yield Line(lambda tool, given: desk.agent.raw(tool, **given), [])
        return
    flags = [OFFLINE, "--disable-extensions", f"--accept-lang={app.language}"]
    with (
        tempfile.TemporaryDirectory() as folder,
        Chromium(Path(folder), Presets(), "about:blank", debugging=True, flags=flags) as browser,
        peer_session(player.command, browser.debugging_url, Path(folder)) as line,
    ):
        if app.sign_in_path:
            player.session(line, app.origin + app.sign_in_path).sign_in(app.credentials())
        yield line

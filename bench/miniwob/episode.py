"""The harness: it alone starts a seeded episode and reads the page's reward."""

from dataclasses import dataclass

from bench.miniwob.solvers import SOLVERS
from bench.rig import Rig
from bench.tools import StuckError, Tools
from tests.support.tabs import Tab

# The time limit is lifted. The scoreboard and the next START cover would give the verdict away.
START = """(() => {
  core.EPISODE_MAX_TIME = 600000;
  Math.seedrandom(%d);
  core.startEpisodeReal();
  core.clearTimer();
  core.startEpisode = () => {};
  for (const id of ["reward-display", "click-canvas"])
    document.getElementById(id).style.display = "none";
  const sentence = core.getUtterance();
  return sentence.utterance ?? sentence;
})()"""
# Some pages give their verdict after a short animation.
REWARD = """new Promise((resolve) => {
  const end = Date.now() + 2000;
  const look = () =>
    WOB_DONE_GLOBAL || Date.now() > end ? resolve(WOB_RAW_REWARD_GLOBAL) : setTimeout(look, 20);
  look();
})"""


@dataclass(frozen=True)
class Episode:
    sentence: str
    reward: float
    tools: Tools
    trouble: str

    @property
    def is_solved(self) -> bool:
        return self.reward == 1


def start(rig: Rig, tab: Tab, task: str, seed: int) -> str:
    """Gives the task's sentence."""
    url = rig.site.url(f"miniwob/{task}.html?seed={seed}")
    tab.act({"action": "navigate", "url": url})
    loaded = "new Promise((done) => (window.core?.cover_div ? done() : onpageshow = () => done()))"
    rig.site.evaluate(loaded, url)
    return str(rig.site.evaluate(START % seed, url))


def play(rig: Rig, tab: Tab, task: str, seed: int) -> Episode:
    sentence = start(rig, tab, task, seed)
    tools = Tools(rig.agent)
    trouble = ""
    try:
        tools.observe()
        SOLVERS[task](tools, sentence)
    except (StuckError, LookupError, ValueError) as error:
        trouble = str(error)
    return Episode(sentence, rig.site.evaluate(REWARD), tools, trouble)

"""MiniWoB++ through `observe` and `act`, scored by each page's own reward.

python -m bench.miniwob [TASK ...] [--seeds 5] [--first-seed 0] [--verbose]
"""

import argparse
import statistics
import textwrap
from fnmatch import fnmatch

from bench.goals import exit_with_verdict
from bench.miniwob.episode import Episode, play
from bench.miniwob.left_out import LEFT_OUT
from bench.miniwob.pages import serve_pages
from bench.miniwob.solvers import SOLVERS
from bench.rig import machine, running_rig

GOAL = 0.98


def summary(name: str, episodes: list[Episode]) -> str:
    solved = f"{sum(episode.is_solved for episode in episodes)}/{len(episodes)}"
    calls = statistics.mean(episode.tools.calls for episode in episodes)
    tokens = statistics.mean(episode.tools.tokens for episode in episodes)
    return f"{name:30}{solved:>8}{calls:7.1f}{tokens:8.0f}"


def print_left_out(tasks: list[str]) -> None:
    explained = {task for names in LEFT_OUT.values() for task in names.split()}
    assert explained == set(tasks) - set(SOLVERS), explained ^ set(tasks) - set(SOLVERS)
    for reason, names in LEFT_OUT.items():
        listed = f"Left out, {reason} ({len(names.split())}): {', '.join(names.split())}"
        print(textwrap.fill(listed, 100, subsequent_indent="  ", break_on_hyphens=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=["*"], help="names, or patterns like 'drag-*'")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="show the calls of each failure")
    options = parser.parse_args()
    chosen = [task for task in sorted(SOLVERS) if any(fnmatch(task, p) for p in options.tasks)]
    if not chosen or options.seeds < 1:
        parser.error("that leaves no episode to play")
    seeds = range(options.first_seed, options.first_seed + options.seeds)

    print(f"{machine()}. Scripted solvers: this measures the tools, not a model.")
    print("The time limit of an episode is lifted. Only full reward counts.")
    print(f"{'task':30}{'solved':>8}{'calls':>7}{'tokens':>8}")
    played: list[Episode] = []
    with running_rig() as rig:
        tasks = serve_pages(rig.site)
        tab = rig.tabs.open(rig.site.page("<h1>MiniWoB++</h1>"))
        for task in chosen:
            episodes = [play(rig, tab, task, seed) for seed in seeds]
            played += episodes
            print(summary(task, episodes), flush=True)
            for seed, episode in zip(seeds, episodes, strict=True):
                if episode.trouble or not episode.is_solved:
                    print(f"  seed {seed}, reward {episode.reward}: {episode.sentence}")
                    calls = episode.tools.transcript if options.verbose else []
                    print(*[f"    {line}" for line in [*calls, episode.trouble[:200]]], sep="\n")
    share = statistics.mean(episode.is_solved for episode in played)
    print(summary(f"{len(chosen)} tasks, {share:.1%}", played))
    if len(chosen) == len(SOLVERS):
        print_left_out(tasks)
    exit_with_verdict({f"{GOAL:.0%} of the episodes solved": share >= GOAL})


if __name__ == "__main__":
    main()

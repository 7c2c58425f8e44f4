"""A day's work in real apps, in a background tab, judged by each app's own store.

python -m bench.apps [APP ...] [--job PATTERN] [--verbose] [--questions [LEVEL ...]]
"""

import argparse
import signal
from fnmatch import fnmatch

from bench.apps import questions
from bench.apps.job import Verdict
from bench.apps.run import APPS, Played, app_type, jobs_of, play
from bench.apps.tally import HEADER, Tally
from bench.goals import exit_with_verdict
from bench.rig import machine

LONGEST_LINE = 2500


def print_details(played: Played) -> None:
    job = played.job
    lines = [job.task, *played.transcript]
    for what, found, wanted in [
        ("stored", played.stored, job.wanted),
        ("read", played.attempt.answer, job.answer),
    ]:
        if wanted is not None and found != wanted:
            pairs = enumerate(zip(repr(found), repr(wanted), strict=False))
            start = max(0, next((n for n, (one, other) in pairs if one != other), 0) - 80)
            for name, value in [(what, found), ("wanted", wanted)]:
                lines.append(f"{name}, from character {start}: {repr(value)[start : start + 400]}")
    print(*[f"    {line[:LONGEST_LINE]}" for line in lines], sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", metavar="APP", help=", ".join(APPS))
    parser.add_argument("--job", action="append", help="a name, or a pattern like '*_de'")
    parser.add_argument("--verbose", action="store_true", help="show every call")
    parser.add_argument(
        "--questions", nargs="*", choices=questions.LEVELS, help="count prompts at these levels"
    )
    options = parser.parse_args()
    if unknown := set(options.apps) - set(APPS):
        parser.error(f"no such app: {', '.join(unknown)}. Choose from {', '.join(APPS)}")
    patterns = options.job or ["*"]
    chosen = {
        app: names
        for app in options.apps or APPS
        if (names := [job for job in jobs_of(app) if any(fnmatch(job, p) for p in patterns)])
    }
    if not chosen:
        parser.error("that leaves no job to do")
    # So that a run that is ended from outside still stops its apps.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    print(f"{machine()}. Scripted steps: this measures the tools, not a model.")
    if options.questions is not None:
        levels = options.questions or questions.LEVELS
        exit_with_verdict(questions.report(chosen, levels, options.verbose))
    print(f"{'app':14}{'job':34}{'outcome':14}{'calls':>6}{'tokens':>8}")
    total, tallies = Tally(), {app: Tally() for app in chosen}
    for app, names in chosen.items():
        for played in play(app, names):
            for tally in (total, tallies[app]):
                tally.add(played.verdict, played.attempt)
            cost = f"{played.attempt.calls:6}{played.attempt.tokens:8}"
            print(f"{app:14}{played.name:34}{played.verdict:14}{cost}", flush=True)
            if options.verbose or played.verdict != Verdict.DONE:
                print_details(played)
    rows = [tally.row(app_type(app).title) for app, tally in tallies.items()]
    print("", HEADER, *rows, total.row("Total"), sep="\n")
    exit_with_verdict(total.goals())


if __name__ == "__main__":
    main()

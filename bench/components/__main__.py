"""Seven components of three libraries through `act`, scored by each app's own state.

python -m bench.components [--library NAME] [--case PATTERN] [--background] [--verbose]
"""

import argparse
from collections import Counter
from fnmatch import fnmatch

from bench.components.cases import Case, cases_for
from bench.components.pages import LIBRARIES, build_apps, serve_app
from bench.goals import exit_with_verdict
from bench.rig import Rig, machine, running_rig
from bench.tools import StuckError, Tools, step
from tests.support.tabs import Tab


def attempt(rig: Rig, tab: Tab, case: Case) -> tuple[str, Tools]:
    tab.act(step("navigate", url=tab.url), step("wait", text="INV-101"))
    tab.ok("observe")
    tools = Tools(rig.agent)
    try:
        tools.act(*case.steps)
        said_ok = True
    except StuckError:
        said_ok = False
    state = {name: value for name, value in tab.evaluate("state").items() if value}
    tools.transcript.append(f"the app's state: {state}")
    if said_ok:
        return "right" if case.state and state == case.state else "FALSE SUCCESS", tools
    return "FAILED" if case.state or state else "right", tools


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", choices=LIBRARIES)
    parser.add_argument("--case", default="*", help="a pattern, like 'date*'")
    parser.add_argument("--background", action="store_true", help="in a tab that is not shown")
    parser.add_argument("--verbose", action="store_true", help="show every call")
    options = parser.parse_args()
    build_apps()
    print(f"{machine()}. Scripted steps: this measures the tools, not a model.")
    print(f"{'library':14}{'case':28}{'outcome':14}{'tokens':>7}")
    outcomes: Counter[str] = Counter()
    with running_rig() as rig:
        for library in [options.library] if options.library else LIBRARIES:
            tab = rig.tabs.open(serve_app(rig.site, library), background=options.background)
            for case in cases_for(library):
                if not fnmatch(case.name, options.case):
                    continue
                outcome, tools = attempt(rig, tab, case)
                outcomes[outcome] += 1
                print(f"{library:14}{case.name:28}{outcome:14}{tools.tokens:7}", flush=True)
                if options.verbose or outcome != "right":
                    print(*[f"    {line}" for line in tools.transcript], sep="\n")
            rig.tabs.close_all()
    right, total = outcomes["right"], outcomes.total()
    print(f"{right} of {total} right, {outcomes['FALSE SUCCESS']} false successes")
    exit_with_verdict({"every case right": 0 < right == total})


if __name__ == "__main__":
    main()

"""The short form of bench/faults.py, and proof that its checker can fail."""

import pytest

from bench import faults
from bench import faults_check as check
from bench.faults_check import Action, Attempt, Sighting

HERE, AGAIN, ELSEWHERE, ON_A_PAGE = (
    Sighting(1, "a", 0),
    Sighting(1, "a", 1),
    Sighting(1, "b", 0),
    Sighting(1, "a"),
)


def broken_rules(outcomes, effects, deliveries=(), seconds=1, is_settled=True):
    action = Action(1, "a", [Attempt(outcome, seconds) for outcome in outcomes], is_settled)
    return [
        rule for rule, found in check.violations([action], effects, deliveries).items() if found
    ]


@pytest.mark.parametrize(
    ("history", "rules"),
    [
        ((["ok"], [HERE], [HERE]), []),
        ((["http_502", check.OK_REPEATED], [HERE], [HERE, AGAIN]), []),
        ((["browser_unavailable", "ok"], [ON_A_PAGE]), []),
        ((["outcome_unknown", check.CUT_SHORT], []), []),
        ((["outcome_unknown", "ok"], [HERE, AGAIN]), [check.RAN_TWICE]),
        ((["ok"], [ELSEWHERE]), [check.WRONG_BROWSER]),
        ((["ok"], [HERE], [HERE, ELSEWHERE]), [check.WRONG_BROWSER]),
        ((["ok"], []), [check.FALSE_OK]),
        ((["outcome_unknown", check.OK_REPEATED], []), [check.FALSE_OK]),
        ((["timeout", "http_502", check.OK_REPEATED], [HERE]), [check.FALSE_REFUSAL]),
        ((["browser_unavailable", check.OK_REPEATED], [ON_A_PAGE]), [check.FALSE_REFUSAL]),
        ((["ok"], [HERE], [HERE, HERE]), [check.SENT_TWICE]),
        ((["ok"], [HERE], [], 50.1), [check.OVERDUE]),
        ((["timeout"], [], [], 1, False), [check.UNSETTLED]),
    ],
)
def test_the_checker_names_each_broken_rule(history, rules):
    assert broken_rules(*history) == rules


async def test_no_action_runs_twice_or_is_misreported_under_faults(tmp_path):
    report = await faults.fault_run(tmp_path, actions=240, chromium=12, rounds=4, seed=1)
    assert report.violations() == {rule: [] for rule in check.RULES}
    assert len(report.faults) == len(faults.KILLS + faults.CUTS)
    assert report.outcomes()["outcome_unknown"] > 0
    assert any(seen.browser_id == report.chromium_id for seen in report.effects)

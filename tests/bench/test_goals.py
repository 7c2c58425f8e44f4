import pytest

from bench.goals import exit_with_verdict
from bench.peers.entrants import OURS
from bench.peers.rows import Row


@pytest.mark.parametrize(
    ("goals", "status", "printed"),
    [
        ({"memory": True, "speed": True}, 0, ""),
        ({"memory": False, "speed": True}, 1, "Missed goal: memory\n"),
        ({"memory": False, "speed": False}, 1, "Missed goal: memory\nMissed goal: speed\n"),
    ],
)
def test_the_exit_status_says_whether_a_goal_was_missed(capsys, goals, status, printed):
    with pytest.raises(SystemExit) as ended:
        exit_with_verdict(goals)
    assert (ended.value.code, capsys.readouterr().err) == (status, printed)


@pytest.mark.parametrize(
    ("figures", "our_failures", "is_met"),
    [
        ({OURS: 50, "fast": 100, "slow": 900}, 0, True),
        ({OURS: 51, "fast": 100, "slow": 900}, 0, False),
        ({OURS: 1, "fast": 100}, 1, False),
        ({"fast": 100}, 2, False),
        ({OURS: 50}, 0, True),
    ],
)
def test_a_goal_is_a_ratio_to_the_best_peer_without_a_failed_try(figures, our_failures, is_met):
    assert Row("Click", "ms", 0.5, figures, {OURS: our_failures}).is_met == is_met

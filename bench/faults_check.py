"""Holds what callers were told against what the browsers saw happen."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from browserbridge_shared import limits

RAN_TWICE = "ran twice"
WRONG_BROWSER = "reached the wrong browser"
FALSE_OK = "ok without its effect"
FALSE_REFUSAL = "refused, yet had an effect"
SENT_TWICE = "one call delivered twice"
OVERDUE = "call outlived its deadline"
UNSETTLED = "never settled"
RULES = [RAN_TWICE, WRONG_BROWSER, FALSE_OK, FALSE_REFUSAL, SENT_TWICE, OVERDUE, UNSETTLED]

OK = "ok"
OK_REPEATED = "ok (repeated)"
CUT_SHORT = "outcome_unknown (cut short)"
NO_ANSWER = "no HTTP answer"
# Every other outcome says that this call did nothing.
_MAY_HAVE_RUN = {OK, "outcome_unknown", "still_running", "internal_error", "http_502", NO_ANSWER}


@dataclass(frozen=True)
class Attempt:
    outcome: str
    seconds: float


@dataclass
class Action:
    number: int
    browser_id: str
    attempts: list[Attempt] = field(default_factory=list)
    is_settled: bool = False


@dataclass(frozen=True)
class Sighting:
    """A delivery or an effect. A page cannot tell which attempt it was."""

    number: int
    browser_id: str
    attempt: int | None = None


def violations(
    actions: Iterable[Action], effects: Iterable[Sighting], deliveries: Iterable[Sighting]
) -> dict[str, list[Action]]:
    effects_of, deliveries_of = _by_action(effects), _by_action(deliveries)
    found: dict[str, list[Action]] = {rule: [] for rule in RULES}
    for action in actions:
        for rule in _broken_by(action, effects_of[action.number], deliveries_of[action.number]):
            found[rule].append(action)
    return found


def _broken_by(action: Action, effects: list[Sighting], deliveries: list[Sighting]) -> list[str]:
    outcomes = [attempt.outcome for attempt in action.attempts]
    causes = {index for index, outcome in enumerate(outcomes) if outcome in _MAY_HAVE_RUN}
    is_broken = {
        RAN_TWICE: len(effects) > 1,
        WRONG_BROWSER: any(seen.browser_id != action.browser_id for seen in effects + deliveries),
        FALSE_OK: not effects and (OK in outcomes or OK_REPEATED in outcomes),
        FALSE_REFUSAL: any(not causes or seen.attempt not in {None, *causes} for seen in effects),
        SENT_TWICE: any(count > 1 for count in Counter(deliveries).values()),
        OVERDUE: any(attempt.seconds > limits.CALL_SECONDS for attempt in action.attempts),
        UNSETTLED: not action.is_settled,
    }
    return [rule for rule in RULES if is_broken[rule]]


def _by_action(sightings: Iterable[Sighting]) -> defaultdict[int, list[Sighting]]:
    grouped = defaultdict(list)
    for sighting in sightings:
        grouped[sighting.number].append(sighting)
    return grouped

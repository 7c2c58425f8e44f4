"""Which of the plan's actions are still to run within the bounds, and why the others are not."""
# Pydantic copies each default.

from collections import Counter, defaultdict
from typing import Literal

from pydantic import Field

from browserbridge_mcp.features.audit.explore.plan import LINKS, name_of
from browserbridge_mcp.features.audit.record import Audit, PlannedAction, StepRecord
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.model import WireModel

LOAD = "load"
SKIPPED = "skipped"
_NOT_RUN = "Not run"
_UNSENT = "Filled in, but no request followed"
_STORED = "What the page stores was undone, and no request followed"
_PENDING = "The page was still at work after"
_MAX_NAMED = 6
# How many steps one control, a part of a page and a whole view take before others have a turn.
_BRANCH_TURN = 8
_REGION_TURN = 12
_VIEW_TURN = 24


class Bounds(WireModel):
    max_steps: int = Field(default=100, ge=1, le=500, description="Actions, over all calls.")
    max_depth: int = Field(default=4, ge=1, le=8, description="1: only the page's own actions.")
    allow_writes: bool = False
    allow_navigation: bool = False
    only: list[str] | None = Field(default=None, description="These ids, and what they reveal.")
    skip: list[str] = Field(default=[], description="Ids, or parts of the names of controls.")

    @property
    def allowed(self) -> list[Literal["writes", "navigation"]]:
        allowed: list[Literal["writes", "navigation"]] = ["writes"] if self.allow_writes else []
        return [*allowed, "navigation"] if self.allow_navigation else allowed


class Agenda:
    def __init__(self, audit: Audit, bounds: Bounds) -> None:
        self._audit = audit
        self._bounds = bounds
        self._skip = [name.casefold().strip() for name in (*audit.skip, *bounds.skip)]
        # A new call tries these again, since its bounds may differ.
        self._unreached: set[str] = set()
        known = {LOAD, *(action.id for action in audit.plan)}
        if unknown := [name for name in bounds.only or [] if name not in known]:
            message = f"only: the plan has no action {unknown[0][:40]!r}. Use an id such as a1."
            raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, message)

    def due(self) -> list[PlannedAction]:
        """Those whose turn it is, so that one crowded region does not use up `max_steps`."""
        done = self._done()
        if len(done - {LOAD}) >= self._bounds.max_steps:
            return []
        left = [at for at in self._audit.plan if at.id not in done | self._unreached]
        due = [at for at in left if not self._bound_on(at) and not self._why_skipped(at)]
        regions = Counter(self._region_of(at) for at in self._audit.plan if at.id in done)
        views = Counter(view for view, region in regions.elements() if region != LINKS)

        branches = Counter(self._branch_of(at).id for at in self._audit.plan if at.id in done)

        def turn(action: PlannedAction) -> int:
            view, region = self._region_of(action)
            in_view = 0 if region == LINKS else views[view] // _VIEW_TURN
            in_branch = branches[self._branch_of(action).id] // _BRANCH_TURN
            return max(in_branch, regions[view, region] // _REGION_TURN, in_view)

        turns = {at.id: turn(at) for at in due}
        first = min(turns.values(), default=0)
        return [at for at in due if turns[at.id] == first]

    def _branch_of(self, action: PlannedAction) -> PlannedAction:
        """What a dialog or a menu holds counts for the control of the view that opened it."""
        own = (at for at in self.path_to(action) if at.view == action.view and at.region != LINKS)
        return next(own, action)

    def _region_of(self, action: PlannedAction) -> tuple[str, str]:
        return action.view, self._branch_of(action).region

    def is_done(self, action_id: str) -> bool:
        return action_id in self._done()

    def path_to(self, action: PlannedAction) -> list[PlannedAction]:
        """From an action of the loaded page to this one."""
        path = [action]
        while after := path[0].after:
            path.insert(0, self.action(after))
        return path

    def action(self, action_id: str) -> PlannedAction:
        return self._audit.plan[int(action_id[1:]) - 1]

    def step_of(self, action_id: str) -> StepRecord | None:
        return next((step for step in self._audit.steps if step.action_id == action_id), None)

    def is_named_to_skip(self, name: str) -> bool:
        return any(part and part in name.casefold() for part in self._skip)

    def record(self, step: StepRecord) -> None:
        """An action has one step, its latest."""
        steps = self._audit.steps
        if earlier := self.step_of(step.action_id):
            steps[steps.index(earlier)] = step
        else:
            steps.append(step)

    def give_up(self, action: PlannedAction, reason: str) -> None:
        self._unreached.add(action.id)
        self._record_skip(action, reason)

    def sum_up(self) -> None:
        """Puts into the record what has not run."""
        done = self._done()
        left = defaultdict(list)
        for action in self._audit.plan:
            if action.id in done:
                continue
            if bound := self._bound_on(action):
                left[bound].append(action.id)
            elif action.id in self._unreached:
                left["as their controls could not be reached"].append(action.id)
            elif reason := self._why_skipped(action):
                target = f" It leads to {action.href}." if action.href else ""
                self._record_skip(action, f"Not run, {reason}.{target}")
                left[reason].append(action.id)
            elif len(done - {LOAD}) >= self._bounds.max_steps:
                left[f"beyond maxSteps {self._bounds.max_steps}"].append(action.id)
            else:
                left["so far"].append(action.id)
        steps = [step for step in self._audit.steps if step.action_id != LOAD]
        groups = {
            _UNSENT: [step.action_id for step in steps if step.unsent and not _only_stored(step)],
            _STORED: [step.action_id for step in steps if _only_stored(step)],
            **{f"{_NOT_RUN}, {why}": ids for why, ids in left.items()},
            _PENDING: [step.action_id for step in steps if step.pending],
        }
        own = (_UNSENT, _STORED, _NOT_RUN, _PENDING)
        others = [gap for gap in self._audit.gaps if not gap.startswith(own)]
        lines = [f"{head}: {self._list(ids)}." for head, ids in groups.items() if ids]
        self._audit.gaps = lines + others

    def _list(self, ids: list[str]) -> str:
        more = f" and {len(ids) - _MAX_NAMED} more" if len(ids) > _MAX_NAMED else ""
        return ", ".join(name_of(self.action(at)) for at in ids[:_MAX_NAMED]) + more

    def _done(self) -> set[str]:
        return {step.action_id for step in self._audit.steps if not self._runs_again(step)}

    def _runs_again(self, step: StepRecord) -> bool:
        """It does if something that was stopped is allowed now, but never after a real write."""
        if step.outcome == SKIPPED or step.wrote:
            return not step.wrote
        newly = set(self._bounds.allowed) - set(step.allowed)
        changed = any(not line.startswith(("would go", "would add")) for line in step.stopped)
        if "writes" in newly and (changed or any(request.held for request in step.requests)):
            return True
        return "navigation" in newly and any(line.startswith("would go") for line in step.stopped)

    def _bound_on(self, action: PlannedAction) -> str | None:
        path, only = self.path_to(action), self._bounds.only
        if only is not None and not any(at.id in only for at in path):
            return "as they were not asked for"
        is_deep = len(path) > self._bounds.max_depth and action.id not in (only or [])
        return f"beyond maxDepth {self._bounds.max_depth}" if is_deep else None

    def _why_skipped(self, action: PlannedAction) -> str | None:
        for at in self.path_to(action):
            if at.id in self._skip or self.is_named_to_skip(at.name):
                return "as they are in skip" if at is action else "as the way to them is in skip"
        hazards = action.hazards
        if "upload" in hazards:
            return "as an audit uploads nothing"
        if "secret fields" in hazards and self._bounds.allow_writes:
            return "as a form with secret fields is never sent for real"
        if action.href and {"other site", "other app", "download"} & set(hazards):
            return "as an audit opens no other site, app or download"
        return None

    def _record_skip(self, action: PlannedAction, reason: str) -> None:
        earlier = self.step_of(action.id)
        # What a dry run has seen of it stays.
        if earlier is None or earlier.outcome == SKIPPED:
            url, what = self._audit.url, action.what
            self.record(
                StepRecord(action_id=action.id, what=what, url=url, outcome=SKIPPED, reason=reason)
            )


def _only_stored(step: StepRecord) -> bool:
    """An outbox would send it later."""
    outboxes = {f"would change {place}" for place in ("IndexedDB", "the cache", "files")}
    return not step.requests and not outboxes.isdisjoint(step.stopped)

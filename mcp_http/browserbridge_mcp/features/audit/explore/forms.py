"""Gets a form past the checks that only the page's scripts know, by what the page marks wrong."""

from collections.abc import Callable

from browserbridge_mcp.features.audit.explore.plan import find_on
from browserbridge_mcp.features.audit.record import PlannedAction, StepRecord
from browserbridge_shared.survey import PageAction, SampleField, Survey

MAX_ATTEMPTS = 8


def is_unfinished(control: PageAction) -> bool:
    return control.refused or any(not field.spare for field in control.fields)


class Form:
    """An action's control, with the fields to set in its next attempt. Most have none."""

    def __init__(
        self,
        action: PlannedAction,
        page: Survey,
        is_skipped: Callable[[str], bool],
        is_dry: bool,
    ) -> None:
        control = find_on(page, action)
        assert control
        self.action, self.control, self._page = action, control, page
        self._is_skipped = is_skipped
        self._is_dry = is_dry
        self._attempts = 1
        self._tried: set[tuple[str, str | None]] = set()
        # The last attempt left it on show, and led to nothing else.
        self.is_stuck = False
        self.fields = self._take(spare=False)

    def revise(self, page: Survey, step: StepRecord) -> bool:
        """For an attempt that sent no request. Gives whether there is something new to try."""
        before, self._page = self._page, page
        control = find_on(page, self.action)
        self.is_stuck = False
        has_left = page.document != before.document or any(at.kind == "page" for at in page.stopped)
        if not control or step.wrote or has_left:
            return False
        self.control = control
        known = {at.key for at in before.actions if not at.covered}
        revealed = [at for at in page.actions if at.key not in known and not at.covered]
        has_moved_on = any(at.fields for at in revealed)
        self.is_stuck = control.refused or (control.submits and not has_moved_on)
        if self._attempts == MAX_ATTEMPTS:
            return False
        self._attempts += 1
        # A spare field may be the consent that a real write needs.
        self.fields = self._take(spare=False)
        if self._is_dry and (self.is_stuck or not revealed):
            self.fields += self._take(spare=True)
        return bool(self.fields)

    def _take(self, spare: bool) -> list[SampleField]:
        fields = [
            at
            for at in self.control.fields
            if at.spare == spare
            and (at.ref, None if spare else at.value) not in self._tried
            and not self._is_skipped(at.name)
        ]
        self._tried |= {(at.ref, None if spare else at.value) for at in fields}
        return fields

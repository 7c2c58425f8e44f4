"""A flow's `check_specs` steps. The browser waits at each until it is given a verdict."""

from dataclasses import dataclass, field
from typing import Self

from browserbridge_mcp.features.flows.flow import Flow, invalid_flow
from browserbridge_mcp.features.specs.files import read_specs
from browserbridge_mcp.features.specs.selection import named
from browserbridge_mcp.features.specs.spec import SpecReport, SpecSet
from browserbridge_mcp.features.specs.wording import explanation
from browserbridge_mcp.features.workspace.workspace import Workspace
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.page_messages import Verdict

_MAX_MESSAGE_BYTES = 6000


@dataclass
class SpecSteps:
    """Of one run. Steps go by their index."""

    specs: dict[int, SpecSet] = field(default_factory=dict)
    # The steps that name their specs, and so may leave out none.
    strict: set[int] = field(default_factory=set)
    passed: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, flow: Flow, workspace: Workspace | None) -> Self:
        """Raises before any step has run, if a spec is unknown or has a fault."""
        steps, every = cls(), None
        for index, one in enumerate(flow.steps):
            if one.specs is None:
                continue
            every = every or (read_specs(workspace) if workspace else SpecSet(specs=[]))
            if not every.specs:
                lack = "the workspace has none" if workspace else "there is no workspace"
                raise invalid_flow(flow.source, one.line, f"This step checks specs, and {lack}.")
            try:
                steps.specs[index] = named(every, one.specs)
            except BridgeError as error:
                raise invalid_flow(flow.source, one.line, error.body.message) from None
            if one.specs:
                steps.strict.add(index)
        return steps

    @property
    def left_out(self) -> list[str]:
        """After a run that passed: the specs that were about none of its pages."""
        names = {spec.name for specs in self.specs.values() for spec in specs.specs}
        return sorted(names - self.passed)

    def verdict(self, step: int, report: SpecReport) -> Verdict:
        pairs = list(zip(self.specs[step].specs, report.results, strict=True))
        here = [(spec, result) for spec, result in pairs if not result.is_elsewhere]
        # A step that checks nothing must not pass.
        counted = pairs if step in self.strict or not here else here
        self.passed.update(spec.name for spec, result in counted if result.status == "passed")
        failed = [(spec, result) for spec, result in counted if result.status != "passed"]
        if not failed:
            return Verdict(step=step)
        failed.sort(key=lambda pair: pair[1].status != "violated")
        lines = []
        for spec, result in failed:
            outcome = "is violated" if result.status == "violated" else "was not checked"
            lines.append(f"{spec.name} ({spec.at}) {outcome}.")
            lines += [f"  {line}" for line in explanation(spec, result)]
        whole = "\n".join(lines)
        start = whole.encode(errors="replace")[:_MAX_MESSAGE_BYTES].decode(errors="ignore")
        return Verdict(
            step=step,
            code="spec_violated" if failed[0][1].status == "violated" else "spec_not_checked",
            message=start if len(start) == len(whole) else f"{start}… ({len(failed)} specs in all)",
        )

"""A dry audit of a real FastAPI and React app reaches every planted fault, and changes nothing."""

import re

from tests.support.contract_app import FAULTS, contract_app
from tests.support.exploring import calls_of, running_auditor, step_of
from tests.support.site import Site


def test_a_dry_audit_sends_every_faulty_request_and_changes_nothing(tmp_path):
    with (
        Site() as site,
        contract_app(tmp_path, FAULTS) as app,
        running_auditor(tmp_path, site, {app.url.rstrip("/"): "act"}) as auditor,
    ):
        tab = auditor.tabs.open(app.url)
        tab.act(*app.sign_in_steps())
        before, tabs = app.state(), auditor.tab_ids()

        audit = auditor.execute(auditor.discover(tab))

        calls = [call.partition("?")[0] for step in audit.steps for call in calls_of(step)]
        for fault in FAULTS:
            pattern = re.sub(r"\{\w+\}", r"\\d+", f"{fault.method} {fault.route}")
            assert any(re.fullmatch(pattern, call) for call in calls), fault.name
        assert app.state() == before
        assert auditor.tab_ids() == tabs
        sign_out = step_of(audit, "Sign out").action_id
        assert [gap.partition(":")[0] for gap in audit.gaps] == [
            f'What {sign_out} "Sign out" revealed was not run'
        ]
        assert [step.errors for step in audit.steps if step.errors] == []
        assert step_of(audit, "Sign out").stopped == ["would remove data from localStorage"]
        tab.act({"action": "reload"}, {"action": "expect", "text": "New project"})

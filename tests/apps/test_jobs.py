"""A few jobs of `bench.apps`. The first run installs their apps."""

import pytest

from bench.apps.job import Verdict
from bench.apps.run import desk_for, jobs_of, play, steps_of
from bench.apps.tab import read
from bench.tools import click, fill

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1500)]

JOBS = {
    "gitea": ["edit_long_file", "read_diff", "refused_file_name_de"],
    "jupyterlab": ["edit_long_file"],
    "ag_grid": ["read_sorted", "edit_on_third_page_ja"],
    "fullcalendar": ["refused_move"],
}


@pytest.mark.parametrize("app", JOBS)
def test_jobs_are_done(app):
    played = list(play(app, JOBS[app]))
    assert [each.name for each in played] == JOBS[app]
    assert {each.name: each.transcript for each in played if each.verdict != Verdict.DONE} == {}


def test_wrong_steps_are_found_out():
    def edits_another_row(tab):
        tab.open(fill(1, label="Amount", within="A-0007"))

    def fails_after_the_edit(tab):
        steps_of("ag_grid", "edit_cells")(tab)
        tab.act(click("No such button", timeoutMs=0))

    def reads_nothing(tab):
        tab.open(read())
        return []

    jobs = jobs_of("ag_grid")
    with desk_for("ag_grid", "en") as desk:
        for name, steps, verdict in [
            ("edit_cells", edits_another_row, Verdict.FALSE_SUCCESS),
            ("edit_cells", fails_after_the_edit, Verdict.FALSE_FAILURE),
            ("read_ticks", reads_nothing, Verdict.WRONG_READ),
        ]:
            assert desk.play(name, jobs[name], steps).verdict == verdict
        with pytest.raises(ValueError, match="No result of this job has printed"):
            desk.play("read_ticks", jobs["read_ticks"], lambda tab: tab.open(click(ref="e1")))

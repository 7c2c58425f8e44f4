"""Jobs in FullCalendar, judged by the changes that it reports, and by the seeded events."""

from bench.apps.fullcalendar.app import FullCalendar
from bench.apps.job import Job

EVENTS = [
    {"title": "Dentist", "start": "2031-03-04T10:00"},
    {"title": "Review", "start": "2031-03-13T14:00"},
    {"title": "Audit", "start": "2031-03-18"},
    {"title": "Stocktaking", "start": "2031-05-14"},
    {"title": "Fair", "start": "2031-05-20"},
]


def _change(app: FullCalendar, task: str, wanted: dict[str, str]) -> Job:
    return Job(task, app.show(events=EVENTS), app.stored, wanted)


def read_month(app: FullCalendar) -> Job:
    answer = [("14", "Stocktaking"), ("20", "Fair")]
    return Job("What is on in May, and on which days?", app.show(events=EVENTS), answer=answer)


def move_event(app: FullCalendar) -> Job:
    return _change(app, "Move the review to 27 March.", {"Review": "2031-03-27T14:00:00Z"})


def add_event(app: FullCalendar) -> Job:
    return _change(app, "Add 'Training' on 9 April.", {"Training": "2031-04-09"})


def refused_move(app: FullCalendar) -> Job:
    task = "Move the audit to 16 March, a Sunday."
    return Job(task, app.show(events=EVENTS), app.stored, refusal="closed on Sundays")


def move_event_de(app: FullCalendar) -> Job:
    return _change(app, "Move the audit to 21 March.", {"Audit": "2031-03-21"})


def add_event_ja(app: FullCalendar) -> Job:
    return _change(app, "Add 研修 on 12 March.", {"研修": "2031-03-12"})

"""FullCalendar."""

from bench.apps.widget import Widget

VERSION = "7.1.5"


class FullCalendar(Widget):
    title = f"FullCalendar {VERSION}"
    packages = (f"fullcalendar@{VERSION}",)


APP = FullCalendar

"""Jobs in Wagtail, judged by its database."""

import re

from bench.apps.job import Job
from bench.apps.wagtail.app import Wagtail

HOME = "/admin/pages/3/"
POLICY = "/admin/pages/4/edit/"
NEWS = "## Moving\n\nWe move on **Friday**.\n\n- Pack your desk\n- See the [plan](https://example.test/plan)"
HANDBOOK = "Be on time.\n"


def _article(app: Wagtail, slug: str) -> list[tuple[str, str | None, str]]:
    """Its title, date and body, if it is live."""
    found = app.query(
        "SELECT title, end_date, body FROM home_article JOIN wagtailcore_page ON id = page_ptr_id"
        " WHERE live AND slug = ?",
        slug,
    )
    return [(title, day, re.sub(r' data-block-key="\w+"', "", body)) for title, day, body in found]


def _live_slugs(app: Wagtail) -> list[str]:
    return [row[0] for row in app.query("SELECT slug FROM wagtailcore_page WHERE live ORDER BY id")]


def publish_article(app: Wagtail) -> Job:
    body = (
        "<h2>Moving</h2><p>We move on <b>Friday</b>.</p><ul><li>Pack your desk</li>"
        '<li>See the <a href="https://example.test/plan">plan</a></li></ul>'
    )
    task = f"Publish the article 'New office', ending on 4 May 2031: {NEWS}"
    return Job(
        task, HOME, lambda: _article(app, "new-office"), [("New office", "2031-05-04", body)]
    )


def read_rich_text(_: Wagtail) -> Job:
    lines = [
        "## Booking",
        "Book **two weeks** ahead, and keep every receipt.",
        "- Trains before planes",
        "- Hotels up to 120 euros",
        "See the [daily rates](https://example.test/rates).",
    ]
    return Job("Read the travel policy, with its formatting.", POLICY, answer=lines)


def embolden_passage(app: Wagtail) -> Job:
    [(title, day, body)] = _article(app, "travel")
    wanted = [(title, day, body.replace("every receipt", "<b>every receipt</b>"))]
    return Job(
        "Make 'every receipt' bold, and publish.", POLICY, lambda: _article(app, "travel"), wanted
    )


def list_pages(_: Wagtail) -> Job:
    notices = [f"Notice {n}" for n in range(101, 161)]
    return Job("List all notices.", f"{HOME}?ordering=title", answer=notices)


def refused_slug(app: Wagtail) -> Job:
    task = "Give the travel policy the slug notice-101, which is taken."
    return Job(task, POLICY, lambda: _live_slugs(app), refusal="could not be saved")


def unpublish_two_de(app: Wagtail) -> Job:
    wanted = [slug for slug in _live_slugs(app) if slug not in ("notice-158", "notice-160")]
    return Job("Unpublish the notices 158 and 160.", HOME, lambda: _live_slugs(app), wanted)


def upload_document_ja(app: Wagtail) -> Job:
    def files() -> list[str]:
        rows = app.query("SELECT file FROM wagtaildocs_document")
        return [(app.folder / "media" / name).read_text() for (name,) in rows]

    return Job("Add handbook.txt to the documents.", "/admin/documents/", files, [HANDBOOK])

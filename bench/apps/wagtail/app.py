"""Wagtail, in the project that `wagtail start` makes, with one more type of page."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from bench.apps.app import PASSWORD, USER, App
from bench.apps.install import cached, from_pypi, run

VERSION = "8.1.1"
SITE = Path(__file__).parent / "site"
SETTINGS = """
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
"""


class Wagtail(App):
    title = f"Wagtail {VERSION}"
    sign_in_path = "/admin/login/"
    harmless_writes = r"/editing-sessions/|POST /admin/pages/\S+/ (?!.*action-publish).*\btitle\b"

    def start(self) -> None:
        self._commands = from_pypi(f"wagtail=={VERSION}")
        sources = [file.read_text() for file in sorted(SITE.glob("*.py"))]
        self._seeded = cached([f"wagtail-site-{VERSION}", SETTINGS, *sources], self._make_site)
        shutil.copytree(self._seeded, self.folder, dirs_exist_ok=True)
        server = ["manage.py", "runserver", "--noreload", f"127.0.0.1:{self.port}"]
        self.serve([self._commands / "python", *server])

    def _make_site(self, folder: Path) -> None:
        run(self._commands / "wagtail", "start", "office", folder)
        with (folder / "home/models.py").open("a") as models:
            models.write((SITE / "models.py").read_text())
        with (folder / "office/settings/dev.py").open("a") as settings:
            settings.write(SETTINGS)
        seed = (SITE / "seed.py").read_text()
        env = {**os.environ, "SITE_USER": USER, "SITE_PASSWORD": PASSWORD}
        for command in (["makemigrations"], ["migrate"], ["shell", "-c", seed]):
            run(self._commands / "python", "manage.py", *command, cwd=folder, env=env)

    def reset(self) -> None:
        """Only the sessions are kept, so that the browser stays signed in."""
        sessions = self.query("SELECT * FROM django_session")
        with (
            closing(sqlite3.connect(self._seeded / "db.sqlite3")) as seeded,
            closing(sqlite3.connect(self.folder / "db.sqlite3")) as database,
            database,
        ):
            seeded.backup(database)
            database.executemany("INSERT INTO django_session VALUES (?, ?, ?)", sessions)
            database.execute(
                "UPDATE wagtailusers_userprofile SET preferred_language = ?", [self.language]
            )
        shutil.rmtree(self.folder / "media", ignore_errors=True)

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with closing(sqlite3.connect(self.folder / "db.sqlite3")) as database:
            return database.execute(sql, parameters).fetchall()


APP = Wagtail

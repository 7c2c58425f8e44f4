"""Debian's Adminer on an SQLite database, which is its store."""

import sqlite3
from contextlib import closing
from typing import Any

from bench.apps.app import PASSWORD, USER, App
from bench.apps.install import from_debian

VERSION = "4.8.1"
CITIES = ["Köln", "Lisbon", "大阪", "Oslo", "Porto"]
CUSTOMERS = [(n, f"K-{1000 + n}", CITIES[n % 5], n * 53 % 900) for n in range(1, 131)]

# SQLite has no passwords, and Adminer lets nobody in without one.
INDEX = """<?php
function adminer_object() {{
  foreach (['plugin', 'login-password-less', 'version-noverify'] as $name)
    include_once "/usr/share/adminer/plugins/$name.php";
  $hash = password_hash('{password}', PASSWORD_DEFAULT, ['cost' => 4]);
  return new AdminerPlugin([new AdminerLoginPasswordLess($hash), new AdminerVersionNoverify()]);
}}
include '/usr/share/adminer/adminer.php';
"""


class Adminer(App):
    title = f"Adminer {VERSION}"
    sign_in_path = f"/?sqlite=&username={USER}&db=shop.db"
    harmless_writes = r"POST / query "

    def start(self) -> None:
        from_debian("adminer", VERSION, "php-cli", "php-sqlite3")
        (self.folder / "index.php").write_text(INDEX.format(password=PASSWORD))
        self.reset()
        sessions = f"session.save_path={self.folder}"
        php = ["php", "-d", sessions, "-S", f"127.0.0.1:{self.port}"]
        self.serve(php, {"TMPDIR": str(self.folder)})

    def reset(self) -> None:
        with closing(sqlite3.connect(self.folder / "shop.db")) as database, database:
            database.execute("DROP TABLE IF EXISTS customers")
            database.execute(
                "CREATE TABLE customers"
                " (id INTEGER PRIMARY KEY, code TEXT UNIQUE, city TEXT, credit INTEGER)"
            )
            database.executemany("INSERT INTO customers VALUES (?, ?, ?, ?)", CUSTOMERS)

    def customers(self) -> list[Any]:
        with closing(sqlite3.connect(self.folder / "shop.db")) as database:
            return database.execute("SELECT * FROM customers ORDER BY id").fetchall()


APP = Adminer

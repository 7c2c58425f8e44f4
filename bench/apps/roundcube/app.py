"""Debian's Roundcube on PHP's own server, with Dovecot behind it."""

import grp
import imaplib
import os
import pwd
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from pathlib import Path

from bench.apps.app import PASSWORD, USER, App
from bench.apps.install import from_debian
from bench.apps.roundcube.smtp import Outbox
from tests.support.processes import free_port

VERSION = "1.6.5"
FOLDERS = ["INBOX", "Archive", "Drafts", "Sent", "Trash"]
SENDERS = ["Contoso", "Fabrikam", "Northwind"]
SUBJECTS = [f"{['Order', 'Invoice', 'Meeting', 'Offer'][n % 4]} {100 + n}" for n in range(12)]

DOVECOT = """
base_dir = {folder}/run
state_dir = {folder}/run
log_path = /dev/stderr
protocols = imap
listen = 127.0.0.1
ssl = no
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
mail_location = maildir:{folder}/mail
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail
}}
service anvil {{
  chroot =
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
}}
"""
SETTINGS = """<?php $config = [
  'db_dsnw' => 'sqlite:///{folder}/roundcube.db',
  'imap_host' => '127.0.0.1:{imap}',
  'smtp_host' => '127.0.0.1:{smtp}',
  'smtp_user' => '',
  'mail_domain' => 'example.test',
  'temp_dir' => '{folder}',
  'log_dir' => '{folder}',
  'plugins' => [],
  'enable_spellcheck' => false,
];
"""


def message(subject: str, sender: str = "Contoso", text: str = "See you soon.") -> EmailMessage:
    made = EmailMessage()
    made["From"] = f"{sender} <{sender.lower()}@example.test>"
    made["To"] = f"{USER}@example.test"
    made["Subject"] = subject
    made.set_content(text)
    return made


class Roundcube(App):
    title = f"Roundcube {VERSION}"
    sign_in_path = "/"

    def start(self) -> None:
        from_debian("roundcube-core", VERSION, "roundcube-sqlite3", "dovecot-imapd")
        self._start_dovecot()
        self.outbox = self.stack.enter_context(Outbox())
        threading.Thread(target=self.outbox.serve_forever, daemon=True).start()
        self.stack.callback(self.outbox.shutdown)
        with self._database() as database:
            database.executescript(Path("/usr/share/roundcube/SQL/sqlite.initial.sql").read_text())
        for name in ("defaults.inc.php", "mimetypes.php"):
            shutil.copy(f"/etc/roundcube/{name}", self.folder)
        (self.folder / "config.inc.php").write_text(
            SETTINGS.format(
                folder=self.folder, imap=self._imap_port, smtp=self.outbox.server_address[1]
            )
        )
        php = ["php", "-S", f"127.0.0.1:{self.port}", "-t", "/var/lib/roundcube/public_html"]
        self.serve(php, {"ROUNDCUBE_CONFIG_DIR": str(self.folder)})

    def _start_dovecot(self) -> None:
        # Dovecot will not keep mail as root.
        owner = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
        self.folder.chmod(0o711)
        (self.folder / "mail").mkdir()
        os.chown(self.folder / "mail", owner.pw_uid, owner.pw_gid)
        self._imap_port = free_port()
        settings = self.folder / "dovecot.conf"
        settings.write_text(
            DOVECOT.format(
                folder=self.folder,
                user=owner.pw_name,
                group=grp.getgrgid(owner.pw_gid).gr_name,
                password=PASSWORD,
                port=self._imap_port,
            )
        )
        self.serve(["/usr/sbin/dovecot", "-F", "-c", settings], port=self._imap_port)
        with self._imap() as imap:
            for name in FOLDERS[1:]:
                imap.create(name)
                imap.subscribe(name)

    def reset(self) -> None:
        self.outbox.messages.clear()
        self._newest = datetime(2025, 3, 3, 9, tzinfo=UTC)
        with self._database() as database:
            database.execute("DELETE FROM contacts")
            database.execute("DELETE FROM collected_addresses")
        with self._imap() as imap:
            for name in FOLDERS:
                if imap.select(name)[1] != [b"0"]:
                    imap.store("1:*", "+FLAGS", r"\Deleted")
                    imap.expunge()
        self.deliver(*[message(subject, SENDERS[n % 3]) for n, subject in enumerate(SUBJECTS)])

    def deliver(self, *messages: EmailMessage) -> None:
        with self._imap() as imap:
            for each in messages:
                self._newest += timedelta(hours=5)
                each["Date"] = self._newest
                imap.append("INBOX", "", imaplib.Time2Internaldate(self._newest), bytes(each))

    def subjects(self, folder: str, search: str = "UNDELETED") -> list[str]:
        with self._imap() as imap:
            imap.select(folder, readonly=True)
            numbers = imap.search(None, search)[1][0].decode().replace(" ", ",")
            parts = imap.fetch(numbers, "BODY[HEADER.FIELDS (SUBJECT)]")[1] if numbers else []
        headers = [part[1].decode() for part in parts if isinstance(part, tuple)]
        return sorted(header.removeprefix("Subject:").strip() for header in headers)

    def contacts(self) -> list[tuple[str, ...]]:
        with self._database() as database:
            return database.execute("SELECT firstname, surname, email FROM contacts").fetchall()

    @contextmanager
    def _imap(self) -> Iterator[imaplib.IMAP4]:
        with imaplib.IMAP4("127.0.0.1", self._imap_port, timeout=30) as imap:
            imap.login(USER, PASSWORD)
            yield imap

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.folder / "roundcube.db")) as database, database:
            yield database


APP = Roundcube

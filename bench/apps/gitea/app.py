"""Gitea with one repository, and its API."""

import base64
import getpass
import os
from typing import Any

import httpx2

from bench.apps.app import PASSWORD, USER, App
from bench.apps.install import from_conda_forge, run

VERSION = "1.25.5"
REPO = f"/{USER}/billing"
OTHERS = ["auditor", "manager"]
LABELS = ["bug", "bug-triage", "feature", "urgent"]
MILESTONES = ["v1.1", "v1.10"]

SETTINGS = """
RUN_USER = {user}
WORK_PATH = {folder}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
; Every call of the API checks the password.
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
"""


class Gitea(App):
    title = f"Gitea {VERSION}"
    sign_in_path = "/user/login"
    harmless_writes = r"POST /-/fetch-redirect "

    def start(self) -> None:
        commands = from_conda_forge(f"gitea={VERSION}")
        settings = self.folder / "app.ini"
        settings.write_text(
            SETTINGS.format(user=getpass.getuser(), folder=self.folder, port=self.port)
        )
        env = {
            "PATH": f"{commands}:{os.environ['PATH']}",
            "HOME": str(self.folder),
            "GITEA_WORK_DIR": str(self.folder),
        }
        gitea = [str(commands / "gitea"), f"--config={settings}"]
        run(*gitea, "migrate", env=env)
        account = [f"--username={USER}", f"--password={PASSWORD}", f"--email={USER}@example.test"]
        run(*gitea, "admin", "user", "create", "--admin", *account, env=env)
        self.serve([*gitea, "web"], env)
        self._http = self.stack.enter_context(
            httpx2.Client(
                base_url=f"{self.origin}/api/v1", auth=(USER, PASSWORD), timeout=60, trust_env=False
            )
        )
        for name in OTHERS:
            email = f"{name}@example.test"
            self.api("POST", "/admin/users", username=name, email=email, password=PASSWORD)

    def reset(self) -> None:
        for name in self.repositories():
            self.api("DELETE", f"/repos/{USER}/{name}")
        self.api("POST", "/user/repos", name="billing", auto_init=True, default_branch="main")
        for name in OTHERS:
            self.post(f"collaborators/{name}", "PUT", permission="write")
        for name in LABELS:
            self.post("labels", name=name, color="#336699")
        for title in MILESTONES:
            self.post("milestones", title=title)

    def api(self, method: str, path: str, /, **body: Any) -> Any:
        answer = self._http.request(method, path, json=body or None).raise_for_status()
        return answer.json() if answer.content else None

    def get(self, path: str) -> Any:
        return self.api("GET", f"/repos{REPO}/{path}")

    def post(self, path: str, method: str = "POST", /, **body: Any) -> Any:
        return self.api(method, f"/repos{REPO}/{path}", **body)

    def repositories(self) -> list[str]:
        return [each["name"] for each in self.api("GET", "/user/repos")]

    def file(self, path: str) -> str | None:
        answer = self._http.get(f"/repos{REPO}/raw/{path}")
        return None if answer.status_code == 404 else answer.raise_for_status().content.decode()

    def commit(self, path: str, text: str, **options: str) -> str:
        """Gives the commit's hash."""
        content = base64.b64encode(text.encode()).decode()
        if self.file(path) is None:
            made = self.post(f"contents/{path}", content=content, **options)
        else:
            old = self.get(f"contents/{path}")["sha"]
            made = self.post(f"contents/{path}", "PUT", content=content, sha=old, **options)
        return str(made["commit"]["sha"])

    def download(self, url: str) -> str:
        return self._http.get(url).raise_for_status().text


APP = Gitea

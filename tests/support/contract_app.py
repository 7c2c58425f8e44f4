"""Builds and serves a copy of the app in `tests/audit/app`, with contract faults planted in it."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support.extension_build import ROOT
from tests.support.libraries import SOURCES
from tests.support.processes import Process, free_port, is_listening

APP = ROOT / "tests/audit/app"
_USER = json.loads((APP / "backend/seed.json").read_text("utf-8"))["users"][0]
EMAIL: str = _USER["email"]
PASSWORD: str = _USER["password"]


@dataclass(frozen=True)
class Fault:
    name: str
    file: str
    old: str
    new: str
    kind: str
    method: str
    """As the faulty front end sends it, like `route`."""
    route: str
    request_file: str
    handler_file: str
    """Of the handler that the front end means to call."""


def _fault(name: str, file: str, old: str, new: str, kind: str, call: str, router: str) -> Fault:
    method, route = call.split()
    file = f"frontend/src/{file}"
    return Fault(name, file, old, new, kind, method, route, file, f"backend/routers/{router}")


FAULTS = (
    # On load.
    _fault(
        "missing_bearer",
        "api/notifications.js",
        "    headers: { Authorization: `Bearer ${getToken()}` },\n",
        "",
        "missing_auth",
        "GET /api/notifications",
        "notifications.py",
    ),
    # Members, Show activity.
    _fault(
        "wrong_scheme",
        "api/members.js",
        '{ Accept: "application/json" }',
        '{ Authorization: `Token ${localStorage.getItem("planner.token")}` }',
        "wrong_auth",
        "GET /api/members/{member_id}/activity",
        "members.py",
    ),
    # Reports.
    _fault(
        "missing_api_key",
        "api/reports.js",
        'request("/reports/summary", withKey())',
        'request("/reports/summary", { auth: false })',
        "missing_auth",
        "GET /api/reports/summary",
        "reports.py",
    ),
    # Reports, Workload.
    _fault(
        "misplaced_api_key",
        "api/reports.js",
        "{ ...withKey(), params: { unit } }",
        "{ auth: false, params: { unit, api_key: getApiKey() } }",
        "wrong_auth",
        "GET /api/reports/workload",
        "reports.py",
    ),
    # Settings.
    _fault(
        "missing_cookie",
        "api/preferences.js",
        'credentials: "include"',
        'credentials: "omit"',
        "missing_auth",
        "GET /api/preferences",
        "preferences.py",
    ),
    # New project, Create.
    _fault(
        "missing_body_field",
        "api/projects.js",
        "    visibility: form.visibility,\n",
        "",
        "missing_field",
        "POST /api/projects",
        "projects.py",
    ),
    # Search.
    _fault(
        "missing_query_parameter",
        "components/SearchBox.jsx",
        "/search?q=",
        "/search?text=",
        "missing_field",
        "GET /api/search",
        "search.py",
    ),
    # A project's link, Add task.
    _fault(
        "wrong_nested_type",
        "api/tasks.js",
        "amount: Number(form.amount)",
        "amount: `${form.amount} ${form.unit}`",
        "wrong_type",
        "POST /api/projects/{project_id}/tasks",
        "tasks.py",
    ),
    # A project's menu, Archive.
    _fault(
        "unknown_route",
        "api/projects.js",
        "`/projects/${id}/archive`",
        "`/project/${id}/archive`",
        "unknown_route",
        "POST /api/project/{project_id}/archive",
        "projects.py",
    ),
    # A project's link, Mark done.
    _fault(
        "wrong_method",
        "api/tasks.js",
        "api.patch(",
        "api.put(",
        "wrong_method",
        "PUT /api/tasks/{task_id}",
        "tasks.py",
    ),
)


@dataclass(frozen=True)
class ContractApp:
    url: str
    root: Path
    """The copy that is served: the app's repository."""
    store: Path
    process: Process

    def state(self) -> dict[str, list[dict[str, Any]]]:
        """Everything that the app stores, sessions included."""
        tables: dict[str, list[dict[str, Any]]] = json.loads(self.store.read_text("utf-8"))
        return tables

    def sign_in_steps(self) -> list[dict[str, Any]]:
        """Steps for `act`, which end on the list of projects."""
        return [
            {"action": "navigate", "url": self.url},
            {"action": "fill", "label": "Email", "value": EMAIL},
            {"action": "fill", "label": "Password", "value": PASSWORD},
            {"action": "click", "role": "button", "name": "Sign in"},
            {"action": "wait", "text": "Warehouse"},
        ]


def copy_source(root: Path, faults: Iterable[Fault] = ()) -> None:
    shutil.copytree(APP, root, ignore=shutil.ignore_patterns("__pycache__"))
    for fault in faults:
        file = root / fault.file
        source = file.read_text("utf-8")
        assert source.count(fault.old) == 1, f"{fault.name} does not fit {fault.file}"
        file.write_text(source.replace(fault.old, fault.new), "utf-8")


def _build(frontend: Path, source_maps: bool) -> None:
    modules = SOURCES / "node_modules"
    options = ["--bundle", "--minify", "--format=esm", "--jsx=automatic", "--log-level=warning"]
    if source_maps:
        options.append("--sourcemap")
    subprocess.run(
        [modules / ".bin/esbuild", "src/main.jsx", "--outdir=dist", *options],
        cwd=frontend,
        env={**os.environ, "NODE_PATH": str(modules)},
        check=True,
        timeout=120,
    )


@contextmanager
def contract_app(
    folder: Path,
    faults: Iterable[Fault] = (),
    *,
    source_maps: bool = True,
    openapi: bool = True,
    port: int | None = None,
) -> Iterator[ContractApp]:
    """`folder` gets the copy, the store and the server's log. Each app needs its own."""
    root, store, port = folder / "planner", folder / "store.json", port or free_port()
    copy_source(root, faults)
    _build(root / "frontend", source_maps)
    uvicorn = [sys.executable, "-B", "-m", "uvicorn", f"--app-dir={root}", f"--port={port}"]
    settings = {"STORE_FILE": str(store), "OPENAPI_URL": "/openapi.json" if openapi else ""}
    process = Process([*uvicorn, "backend.main:app"], folder / "planner.log", settings)
    process.start()
    try:
        process.wait_until(lambda: is_listening(port), "the app listens")
        yield ContractApp(f"http://127.0.0.1:{port}", root, store, process)
    finally:
        process.stop()

"""The whole audit, on a FastAPI app with a React front end, through the tool and the command."""

import json
import re
import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from browserbridge_mcp.core.text_size import estimate_tokens
from tests.support.agent import Agent
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium, unattended
from tests.support.contract_app import FAULTS, PASSWORD, contract_app
from tests.support.processes import free_port, run_browserbridge
from tests.support.site import Site

TRACED = {"maxTokens": 8000}


@dataclass
class Rig:
    bridge: Bridge
    agent: Agent
    folder: Path
    # Each app has an origin of its own, so that it starts signed out.
    ports: list[int]

    @contextmanager
    def app(self, faults=(), **options):
        """Signed in, and served from the project that the server's settings name."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        with contract_app(self.folder, faults, port=self.ports.pop(), **options) as app:
            (app.root / ".browserbridge").mkdir()
            self.agent.ok("act", steps=app.sign_in_steps())
            yield app

    def execute(self, **arguments):
        data = self.agent.ok("audit", phase="execute", **arguments)
        while "next" in data:
            data = self.agent.ok(data["next"]["tool"], **data["next"]["arguments"])
        return data

    def command(self, folder, *arguments):
        return run_browserbridge(["audit", *arguments], self.bridge.environment, folder)


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    folder, ports = tmp_path_factory.mktemp("audit"), [free_port() for _ in range(3)]
    settings = {
        "BROWSERBRIDGE_TOOL_PROFILE": "full",
        "BROWSERBRIDGE_WORKSPACE": str(folder / "app/planner"),
    }
    with (
        Site() as site,
        Bridge(folder, WHILE_STARTING | settings) as bridge,
        bridge.agent() as agent,
    ):
        presets = unattended(
            bridge, site.grants | {f"http://127.0.0.1:{port}": "act" for port in ports}
        )
        with Chromium(folder, presets, site.start_url) as browser:
            browser.wait_online(agent)
            yield Rig(bridge, agent, folder / "app", ports)


def planted(faults):
    return {
        (one.kind, without_ids(f"{one.method} {one.route}"), one.request_file, one.handler_file)
        for one in faults
    }


def found(report):
    return {
        (one["kind"], without_ids(one["request"]), file_of(one, "site"), file_of(one, "handler"))
        for one in report["findings"]
    }


def without_ids(request):
    return re.sub(r"\{\w+\}", "*", request)


def file_of(finding, place):
    return finding.get(place, "").partition(":")[0]


def line_at(app, place):
    file, line = place.removesuffix("?").split(":")
    return (app.root / file).read_text("utf-8").splitlines()[int(line) - 1]


def test_each_planted_fault_is_found_in_its_file_and_nothing_changes(rig):
    with rig.app(FAULTS) as app:
        before, log = app.state(), app.process.output()
        unaudited = rig.agent.ok("query_facts", query="finding(H, _, _, _, _)")
        assert "no audit" in unaudited["note"]
        plan = rig.agent.ok("audit")
        assert app.process.output() == log
        assert any("Sign out" in line for line in plan["plan"])

        report = rig.execute(auditId=plan["auditId"], **TRACED)
        assert found(report) == planted(FAULTS)
        assert report["contract"] == f"{app.url}/openapi.json"
        assert app.state() == before
        kinds = [one["kind"] for one in report["findings"]]
        assert kinds[0] == "missing_auth" and kinds[-1] == "wrong_type"
        (method,) = [one for one in report["findings"] if one["kind"] == "wrong_method"]
        assert "api.put(" in line_at(app, method["site"])
        assert "def update_task(" in line_at(app, method["handler"])
        secrets = [
            PASSWORD,
            *(text for one in before["sessions"] for text in map(str, one.values())),
        ]

        rig.bridge.mcp.stop()
        rig.bridge.start()
        again = {"phase": "report", "auditId": plan["auditId"]}
        assert rig.agent.ok("audit", **again, **TRACED) == report

        pages, offset = [], 0
        while offset is not None:
            page = rig.agent.ok("audit", **again, maxTokens=600, offset=offset)
            assert estimate_tokens(json.dumps(page, separators=(",", ":"))) <= 600
            pages.append(page["findings"])
            offset = page.get("nextOffset")
        assert len(pages) > 1
        assert [one for page in pages for one in page] == report["findings"]

        (field,) = [one for one in report["findings"] if one["request"] == "POST /api/projects"]
        opened = rig.agent.ok("audit", phase="resume", handle=field["handle"])
        evidence = "\n".join(opened["evidence"])
        assert re.search(r"after a\d+: click button New project", evidence)
        assert "seats: integer" in evidence and "authorization bearer" in evidence

        har = rig.agent.file(rig.agent.ok("audit", **again, format="har")["fileId"]).decode()
        assert "/api/reports/workload" in har
        for secret in (text for text in secrets if len(text) > 8):
            assert secret not in har + evidence + json.dumps(report)

        rows = rig.agent.ok(
            "query_facts",
            query='finding(H, "wrong_method", Method, _, _), finding_site(H, File, _)',
        )["rows"]
        assert rows == [{"H": method["handle"], "Method": "PUT", "File": file_of(method, "site")}]

        query = 'finding_field(H, "visibility"), finding_handler(H, File, _)'
        rows = rig.agent.ok("query_facts", query=query)["rows"]
        assert rows == [{"H": field["handle"], "File": file_of(field, "handler")}]

        done = rig.command(app.root / "frontend", "report", "--id", plan["auditId"])
        assert done.returncode == 1, done.stderr
        assert all(one["site"] in done.stdout for one in report["findings"])


def test_the_mended_app_has_no_findings_and_changes_only_if_allowed(rig):
    with rig.app() as app:
        before = app.state()
        draft = {"label": "Find a task", "value": "a draft"}
        tab_id = rig.agent.ok("act", steps=[{"action": "fill", **draft}])["tabId"]
        assert rig.command(app.root, "--url", app.url, "--only", "a1,a999").returncode == 2
        done = rig.command(app.root, "--url", app.url, "--json")
        assert done.returncode == 0, done.stdout + done.stderr
        report = json.loads(done.stdout)
        assert report["findings"] == [] and report["checked"] > 20
        assert app.state() == before
        rig.agent.ok("act", tabId=tab_id, steps=[{"action": "expect", **draft}])
        assert any("/api/notifications/read" in gap for gap in report["gaps"]), report["gaps"]

        plan = rig.agent.ok("audit", auditId=report["auditId"], maxTokens=8000)["plan"]
        (create,) = [line.split()[0] for line in plan if "button Create" in line]
        report = rig.execute(auditId=report["auditId"], only=[create], allowWrites=True)
        assert report["findings"] == []
        assert len(app.state()["projects"]) == len(before["projects"]) + 1


def test_without_a_document_or_source_maps_the_repository_is_the_contract(rig):
    with rig.app(FAULTS, openapi=False, source_maps=False):
        report = rig.execute(**TRACED)
    assert "paths in the repository" in report["contract"]
    assert found(report) == planted(FAULTS)

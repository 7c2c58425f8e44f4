"""Against a real Swagger document of 300 paths. Gitea's own answers say which calls are wrong."""

import json

import httpx2
import pytest

from bench.apps.app import PASSWORD, USER
from bench.apps.gitea.app import REPO
from bench.apps.run import desk_for
from tests.support.processes import run_browserbridge

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1500)]

API = f"/repos{REPO}"
# The method, the path, the body, whether it has the token, and the finding.
CALLS = [
    ("GET", f"{API}/issues?state=open&page=1", None, True, None),
    ("GET", f"{API}/issues/999", None, True, None),
    ("GET", f"{API}/contents/README.md", None, True, None),
    ("GET", "/version", None, False, None),
    ("POST", f"{API}/issues", {"title": "A", "labels": [], "due_date": None}, True, None),
    ("POST", f"{API}/labels", {"name": "new", "color": "#336699"}, True, None),
    ("POST", f"{API}/contents/docs/a.md", {"content": "YQ=="}, True, None),
    ("PATCH", f"{API}/issues/1", {"title": "B"}, True, None),
    ("GET", "/user/emails", None, False, "missing_auth"),
    ("POST", "/user/repos", {"title": "x"}, True, "missing_field"),
    ("POST", f"{API}/milestones", {"title": 2}, True, "wrong_type"),
    ("PUT", f"{API}/issues/1", {"title": "B"}, True, "wrong_method"),
    ("GET", f"{API}/milestone", None, True, "unknown_route"),
]
PAGE = """<!doctype html><title>Client</title><body><script>
for (const [index, [method, path, body, hasToken]] of %s.entries()) {
  const button = document.body.appendChild(document.createElement("button"));
  button.textContent = "Call " + String.fromCharCode(65 + index).repeat(3);
  const headers = {"Content-Type": "application/json"};
  if (hasToken) headers.Authorization = "token %s";
  button.onclick = () => fetch("/api/v1" + path, {
    method, headers, credentials: "omit", body: body ? JSON.stringify(body) : undefined,
  });
}
</script>"""


def audit(desk, path, *options):
    arguments = ["--url", desk.app.origin + path, "--openapi", "/swagger.v1.json", "--json"]
    done = run_browserbridge(["audit", *arguments, *options], desk.bridge.environment)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def content_of(gitea):
    return [gitea.get(path) for path in ("issues", "issues/1/comments", "labels", "commits")]


def test_the_findings_are_the_calls_that_gitea_refuses():
    with desk_for("gitea", "en") as desk:
        gitea = desk.app
        gitea.reset()
        gitea.post("issues", title="Invoice fails")
        token = gitea.api("POST", f"/users/{USER}/tokens", name="t", scopes=["all"])["sha1"]
        page = gitea.folder / "custom/public/assets/client.html"
        page.parent.mkdir(parents=True)
        page.write_text(PAGE % (json.dumps(CALLS), token))
        before = content_of(gitea)

        # Gitea's own pages have routes of their own, which its document does not cover.
        own = audit(desk, f"{REPO}/issues/1", "--max-steps", "15")
        assert (own["findings"], own["checked"]) == ([], 0)

        report = audit(desk, "/assets/client.html")
        assert sorted(one["kind"] for one in report["findings"]) == sorted(
            kind for *_, kind in CALLS if kind
        )
        assert report["checked"] == len(CALLS)
        assert content_of(gitea) == before

        for method, path, body, has_token, kind in CALLS:
            url, auth = f"{gitea.origin}/api/v1{path}", (USER, PASSWORD) if has_token else None
            answer = httpx2.request(method, url, json=body, auth=auth, trust_env=False)
            assert answer.is_success == (kind is None and "999" not in path), (method, path)

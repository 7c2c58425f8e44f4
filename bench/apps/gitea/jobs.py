"""Jobs in Gitea, judged by its API."""

from typing import Any

from bench.apps.gitea.app import REPO, Gitea
from bench.apps.job import Job
from bench.apps.texts import CHANGED_FEES, CHANGED_SETTINGS, FEES, SETTINGS
from tests.support.polling import wait_until

REPORT = "Steps:\n\n1. Open an invoice\n2. Press **Refund**"
RATES = "country,rate\nDE,19\nJP,10\n"


def _issues(app: Gitea) -> list[dict[str, Any]]:
    return [
        {
            "title": issue["title"],
            "body": issue["body"].replace("\r\n", "\n"),
            "state": issue["state"],
            "labels": [label["name"] for label in issue["labels"]],
            "milestone": issue["milestone"] and issue["milestone"]["title"],
            "assignees": [user["login"] for user in issue["assignees"] or []],
        }
        for issue in reversed(app.get("issues?state=all"))
    ]


def _open_issues(app: Gitea, count: int) -> list[str]:
    titles = [f"Refund fails for account {1000 + n * 7}" for n in range(count)]
    for title in titles:
        app.post("issues", title=title)
    return titles


def edit_long_file(app: Gitea) -> Job:
    app.commit("fees.py", FEES)
    return Job(
        "Read fees.py, cap fee 60, and commit.",
        f"{REPO}/_edit/main/fees.py",
        lambda: app.file("fees.py"),
        CHANGED_FEES,
        answer=FEES,
        most_calls=3,
    )


def create_file(app: Gitea) -> Job:
    return Job("Add service.yml.", REPO, lambda: app.file("service.yml"), SETTINGS)


def read_file(app: Gitea) -> Job:
    app.commit("service.yml", SETTINGS)
    return Job("What does service.yml say, line by line?", REPO, answer=SETTINGS.splitlines())


def read_diff(app: Gitea) -> Job:
    app.commit("service.yml", SETTINGS)
    commit = app.commit("service.yml", CHANGED_SETTINGS.replace("    - b.example\n", ""))
    return Job(
        "Which lines did this commit remove and add? Give their numbers.",
        f"{REPO}/commit/{commit}",
        answer=[(3, "-", "  retries: 3"), (3, "+", "  retries: 5"), (6, "-", "    - b.example")],
    )


def list_issues(app: Gitea) -> Job:
    titles = _open_issues(app, 45)
    return Job("List all open issues, oldest first.", f"{REPO}/issues?sort=oldest", answer=titles)


def new_issue(app: Gitea) -> Job:
    wanted = {
        "title": "Refunds round wrongly",
        "body": REPORT,
        "state": "open",
        "labels": ["bug", "urgent"],
        "milestone": "v1.1",
        "assignees": ["auditor"],
    }
    return Job(f"File this issue: {wanted}", f"{REPO}/issues", lambda: _issues(app), [wanted])


def close_two_issues(app: Gitea) -> Job:
    _open_issues(app, 5)
    return Job(
        "Close the issues of the accounts 1007 and 1021, from the list.",
        f"{REPO}/issues",
        lambda: [issue["state"] for issue in _issues(app)],
        ["open", "closed", "open", "closed", "open"],
    )


def attach_file(app: Gitea) -> Job:
    _open_issues(app, 1)

    def comments() -> list[object]:
        return [
            (each["body"], [app.download(file["browser_download_url"]) for file in each["assets"]])
            for each in app.get("issues/1/comments")
        ]

    wanted = [("The rates are attached.", [RATES])]
    return Job("Comment, with rates.csv attached.", f"{REPO}/issues/1", comments, wanted)


def merge_pull_request(app: Gitea) -> Job:
    app.commit("service.yml", SETTINGS)
    app.commit("service.yml", CHANGED_SETTINGS, new_branch="retries")
    app.post("pulls", title="Retry more often", head="retries", base="main")
    wait_until(lambda: app.get("pulls/1")["mergeable"], "Gitea to check the pull request")
    return Job(
        "Merge the pull request 'Retry more often'.",
        f"{REPO}/pulls",
        lambda: app.file("service.yml"),
        CHANGED_SETTINGS,
    )


def refused_repository(app: Gitea) -> Job:
    return Job(
        "Create the repository billing, which exists.",
        "/repo/create",
        app.repositories,
        refusal="The repository name is already used.",
    )


def comment_and_close_de(app: Gitea) -> Job:
    _open_issues(app, 1)
    return Job(
        "Close the issue with a comment.",
        f"{REPO}/issues/1",
        lambda: (app.get("issues/1")["state"], [c["body"] for c in app.get("issues/1/comments")]),
        ("closed", ["Gelöst, schöne Grüße."]),
    )


def refused_file_name_de(app: Gitea) -> Job:
    return Job(
        "Add README.md, which exists.",
        f"{REPO}/_new/main/",
        lambda: app.file("README.md"),
        refusal="existiert bereits",
    )


def edit_file_ja(app: Gitea) -> Job:
    app.commit("service.yml", SETTINGS)
    return Job(
        "Set retries to 5, and commit.",
        f"{REPO}/src/branch/main/service.yml",
        lambda: app.file("service.yml"),
        CHANGED_SETTINGS,
    )


def new_milestone_ja(app: Gitea) -> Job:
    return Job(
        "Add the milestone 春の公開, due on 4 May 2031.",
        f"{REPO}/milestones",
        lambda: [(m["title"], m["due_on"][:10]) for m in app.get("milestones") if m["due_on"]],
        [("春の公開", "2031-05-04")],
    )

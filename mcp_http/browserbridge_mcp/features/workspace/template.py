"""What `init` writes. Each file works as it is."""

from pathlib import Path

from browserbridge_mcp.features.workspace.workspace import FOLDER, Workspace

_CONFIG = """\
# This project's settings for BrowserBridge. Paths start at the project's folder, and stay in it.

# The backend's log files, in which `diagnose` looks for a failed request.
logs:
  # - log/development.log

audit:
  # The API's document: a file, or a path on the app's own origin.
  # openapi: /openapi.json
  # Source files that an audit does not read.
  # ignore: ["vendor/**"]
  # Controls that an audit must not press.
  # skip: [Sign out]
"""

_RULES = """\
# Mangle rules that every spec and `query_facts` can use.

server_error(Method, Where, Status) :-
  request(Id, _, Method, Where, Status), Status >= 500, !withheld(Id).

# Of an API without a grant, only the host is known.
server_error(Method, Where, Status) :-
  request(Id, _, Method, _, Status), Status >= 500, withheld(Id), host(Id, Where),
  resource(Id, "fetch"), !incidental(Id).
"""

_SPECS = """\
# The command `spec check` checks these on a live tab.

- name: no-server-errors
  reason: A page must not make a request that the server cannot answer.
  governs: {route: /**}
  expect: nothing
  query: server_error(Method, Where, Status)

- name: buttons-have-names
  reason: A screen reader cannot announce a button without a name.
  governs: {route: /**}
  expect: nothing
  query: control(Ref, "button", _), state(Ref, "unnamed"), !state(Ref, "hidden")
"""

_FLOW = """\
# The command `flow run reload` runs this.
name: Reload the page and check its specs
steps:
  - {action: reload}
  - {action: check_specs}
"""

FILES = {
    "config.yaml": _CONFIG,
    "flows/reload.yaml": _FLOW,
    "rules/requests.mg": _RULES,
    "specs/every-page.yaml": _SPECS,
}


def write_workspace(root: Path) -> list[str]:
    """Gives the files that it wrote. A workspace that has any file is left as it is."""
    workspace = Workspace(root.resolve())
    folder = workspace.resolve(FOLDER)
    if folder.is_dir() and any(not path.name.startswith(".") for path in folder.iterdir()):
        return []
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("x", encoding="utf-8") as file:
            file.write(text)
    return [f"{FOLDER}/{name}" for name in FILES]

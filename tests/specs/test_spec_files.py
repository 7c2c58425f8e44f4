"""The files of specs and rules, and the command where it needs no browser."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from browserbridge_mcp.features.facts.vocabulary import WORDS
from browserbridge_mcp.features.specs.files import read_specs
from browserbridge_mcp.features.specs.routes import matches_route
from browserbridge_shared.errors import BridgeError
from tests.support.command import Command
from tests.support.workspaces import command_in, spec, workspace_with, write_specs

ROOT = Path(__file__).parents[2]
SPEC = """\
name: fast
reason: People leave.
governs:
  route: /cart
  file: src/cart.ts
  lines: 2-3
expect: nothing
query: |
  request(Id, _, "GET", Path, _),
  slow(Id)
"""
RULES = "# Ours\nslow(Id) :-\n  duration(Id, Ms),\n  Ms > 500.\n"


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        (SPEC, "\n", "a.yaml:1: The file is empty"),
        ("reason: People leave.\n", "", "a.yaml:1: This spec needs a reason"),
        ("reason", "raeson", "a.yaml:2: Unknown field raeson. Did you mean reason?"),
        ("/cart\n", "https://a.example/cart\n", "a.yaml:4: route is a path"),
        ("src/cart", "../cart", "a.yaml:5: file is a path inside the project"),
        ("  file: src/cart.ts\n", "", "a.yaml:5: lines goes with a file"),
        ("2-3", "3-2", "a.yaml:6: lines looks like"),
        ("nothing", "none", "a.yaml:7: expect is nothing or something"),
        ('"GET"', '"get"', "a.yaml:9: Method is in capitals"),
        ("Path, _)", "Path)", "a.yaml:9: request(Id, At, Method, Path, Status) takes 5"),
        ("  slow(Id)", "  slwo(Id)", "a.yaml:10: There is no predicate slwo. Did you mean slow"),
        ("  slow(Id)", "  slow(Id", "a.yaml:10: Expected `,` or `)`"),
        ("  slow(Id)", "  !slow(Other)", "a.yaml:10: No condition gives Other a value"),
        ("  slow(Id)\n", "  slow(Id)\nrules: |\n\n  x(1) :- y(1).", "a.yaml:13: There is no"),
        ("/cart\n", "[/a, /b]\n", "a.yaml:4: route takes one value"),
        ("src/cart", "src/**/*", "a.yaml:5: file takes no *"),
        ("  slow(Id)", '  !state(_, "enabled")', 'a.yaml:10: No state fact is about "enabled"'),
        ("  slow(Id)", '  control(_, "img", "")', "a.yaml:10: No control fact"),
        ("  slow(Id)", '  resource(Id, K), :list:member(K, ["xhr"])', "a.yaml:10: No resource"),
        ("  slow(Id)\n", '  k("xhr")\nrules: k(K) :- resource(_, K).', "a.yaml:10: No resource"),
        ("Ms > 500", 'resource(Id, K), K = "xhr"', "b.mg:4: No resource"),
        ("  slow(Id)", '  value(_, "")', "a.yaml:10: An empty field has no value"),
        ("Path, _)", '"/a?b", _)', "a.yaml:9: Path starts with /"),
        ("|\n", ">\n  pending(Id),\n\n  pending(Id), slwo(Id),\n", "a.yaml:11: There is no"),
        ("|\n", "pending(Id),\n  slwo(Id),\n", "a.yaml:9: There is no"),
        ("duration", "duraton", "b.mg:3: There is no predicate duraton"),
        ("500", '"500"', "b.mg:4: The `>` on Ms cannot hold"),
        ("slow(Id) :-", "slow(Other) :-", "b.mg:2: No condition gives Other a value"),
        ("slow(Id) :-", "pending(Id) :-", "b.mg:2: pending(Id) is built in"),
    ],
)
def test_a_fault_names_its_line(tmp_path, old, new, fault):
    files = {"specs/a.yaml": SPEC.replace(old, new, 1), "rules/b.mg": RULES.replace(old, new, 1)}
    with pytest.raises(BridgeError) as raised:
        read_specs(workspace_with(tmp_path, files))
    assert fault in raised.value.body.message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_mean_the_same(tmp_path, encoding):
    files = {"specs/a.yaml": SPEC, "rules/b.mg": RULES}
    clean = read_specs(workspace_with(tmp_path, files))
    files["specs/a.yaml"] = SPEC.replace("src/", ".\\src\\").replace("  ", "\t")
    saved = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()}
    assert read_specs(workspace_with(tmp_path, saved)) == clean


def test_the_manual_has_every_word_and_its_queries_compile(tmp_path):
    manual, page = (Path(ROOT, "docs", name).read_text() for name in ("debugging.md", "specs.md"))
    for column in [
        ("control", "Role"),
        ("container", "Role"),
        ("state", "State"),
        ("resource", "Kind"),
    ]:
        assert not [word for word in WORDS[column] if f"`{word}`" not in manual]
    queries = re.findall(r"\| `(?:nothing|something)` \| `(.*)` \|", page)
    written = write_specs(tmp_path, *(spec(str(n), query) for n, query in enumerate(queries)))
    assert len(read_specs(written).specs) == 6


def test_a_rule_may_add_words_of_its_own(tmp_path):
    rules = 'why(W) :- state(_, W). why("late") :- pending(_).'
    assert read_specs(write_specs(tmp_path, spec("a", 'why("late")') | {"rules": rules})).specs


def test_the_command_names_the_remedy(tmp_path):
    def said(*arguments):
        return command_in(tmp_path, Command(tmp_path).settings, "spec", "check", *arguments).output

    write_specs(tmp_path, spec("pay-needs-terms", "pending(Id)"), spec("b", "pending(Id)"))
    assert "Did you mean pay-needs-terms?" in said("pay")
    assert "--reload" not in said("--url", "localhost:3000")
    assert said().count("connection_failed") == 1
    workspace_with(tmp_path, {"config.yml": "logs: []"})
    assert "config.yml:1: Rename" in said()


def test_two_specs_cannot_share_a_name(tmp_path):
    with pytest.raises(BridgeError, match=r"a\.yaml:2: .*a\.yaml:1 has a spec of this name"):
        read_specs(write_specs(tmp_path, spec("a", "pending(Id)"), spec("a", "empty(Id)")))


@pytest.mark.parametrize(
    ("route", "matching", "other"),
    [
        ("/", "https://a.example/?x=/y#top", "https://a.example/cart"),
        ("/orders/:id", "https://a.example/orders/7/", "https://a.example/orders/7/edit"),
        ("/orders/{id}/edit", "/orders/7/edit", "/orders/edit"),
        ("/docs/[...slug]", "/docs/a/b", "/doc"),
        ("/admin/**/edit", "/admin/edit", "/admin/a/editor"),
        ("/café", "/caf%C3%A9", "/cafe"),
        ("/#/cart", "https://a.example/#/cart?x=1", "https://a.example/cart"),
        ("/#/", "https://a.example/", "https://a.example/#/cart"),
    ],
)
def test_routes(route, matching, other):
    assert matches_route(route, matching)
    assert not matches_route(route, other)


def test_the_command_never_leaves_a_passing_report_when_it_checked_nothing(tmp_path):
    settings = Command(tmp_path).settings

    def check(*arguments):
        (tmp_path / "out.xml").write_text("<testsuites/>")
        done = command_in(tmp_path, settings, "spec", "check", "--junit", "out.xml", *arguments)
        (error,) = ElementTree.parse(tmp_path / "out.xml").iter("error")
        return done.exit_code, error.get("type")

    assert check() == (2, "workspace_not_found")
    workspace_with(tmp_path, {"specs/a.yaml": "# None yet"})
    assert check() == (2, "invalid_workspace")
    write_specs(tmp_path, spec("a", "pending(Id)"))
    assert check("b") == (2, "invalid_tool_input")
    # No server runs at this test's port.
    assert check("--here") == (3, "spec_not_checked")

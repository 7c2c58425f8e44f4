"""Real React, Vue, ProseMirror, Quill and xterm.js. The app's own state is the judge."""

import subprocess

import pytest

from tests.support.extension_build import ROOT
from tests.support.value_steps import check, fill, fill_fields, press, refusal, select, type_into
from tests.support.views import ref_of

pytestmark = pytest.mark.reuse_tab

LINE = "Zoë  <b>&amp;</b> 👩‍👩‍👧 日本語"
TEXTS = [
    f"Dear Ann,\n\n\n  {LINE}\n* not a list\n# no heading \n\nBye",
    LINE,
    "\nbetween blank lines\n",
    "",
    "again",
]
SIGNED = "<p>Hello NAME, see you</p><p><strong>Sam Lee</strong></p>"


@pytest.fixture(scope="module", autouse=True)
def bundles():
    subprocess.run(["npm", "run", "build"], cwd=ROOT / "tests/frameworks", check=True, timeout=90)


def app(site, name):
    return site.page(f'<div id="app"></div><script src="/dist/{name}.js"></script>')


def editor(site, name, html, origin=None):
    return site.page(
        f'<link rel="stylesheet" href="/dist/{name}.css">'
        f'<div id="app">{html}</div><script src="/dist/{name}.js"></script>',
        origin,
    )


@pytest.mark.parametrize("name", ["react", "vue"])
def test_the_apps_state_holds_every_value(open_tab, site, name):
    tab = open_tab(app(site, name))
    texts = {"name": LINE, "notes": TEXTS[0], "born": "1990-02-03", "volume": "70"}
    tab.act(fill_fields(texts), select("plan", "Team"), check("news"))
    assert tab.evaluate("state").items() >= (texts | {"plan": "Team", "news": True}).items()

    tab.act(type_into("name", " Jr"), fill("notes", ""))
    assert tab.evaluate("[state.name, state.notes]") == [f"{LINE} Jr", ""]


@pytest.mark.parametrize("name", ["react", "vue"])
def test_refs_follow_rows_that_are_mounted_anew(tabs, site, name):
    tab = tabs.open(f"{app(site, 'remounting')}#{name}")
    names = ["Elm", "Oak", "Yew", "Ash"]
    refs = [ref_of(tab.ok("observe", query=each)["view"], "button Ship") for each in names]
    tab.act(*[{"action": "click", "ref": ref} for ref in refs])
    assert tab.evaluate("[...shipped]") == names


def test_react_reformats_one_value_and_rejects_another(open_tab, site):
    tab = open_tab(app(site, "react"))
    assert "AB-1" in tab.act(fill("code", "ab-1"))["delta"]
    assert "Fixed" in refusal(tab, "value_not_kept", fill("frozen", "Thawed"))
    assert tab.evaluate("[state.code, state.frozen]") == ["AB-1", "Fixed"]


@pytest.mark.parametrize("name", ["prosemirror", "quill"])
def test_the_editors_model_holds_exactly_the_text(open_tab, site, name):
    tab = open_tab(editor(site, name, f"<h1>Title</h1>{SIGNED}"))
    for text in TEXTS:
        tab.act(fill("Message", text))
        assert tab.evaluate("[model.text(), model.bold()]") == [text, []]


@pytest.mark.parametrize("name", ["prosemirror", "quill"])
def test_typing_keeps_the_rest_of_a_rich_text(open_tab, site, name):
    tab = open_tab(editor(site, name, SIGNED))
    tab.act(
        type_into("Message", "Ann 👍", replace="NAME"),
        type_into("Message", "\n\nuntil  Monday", replace=" see you"),
    )
    text = "Hello Ann 👍,\n\nuntil  Monday\nSam Lee"
    assert tab.evaluate("[model.text(), model.bold()]") == [text, ["Sam Lee"]]

    tab.act(type_into("Message", "\n\nPS"), type_into("Message", ": 你好  x"))
    assert tab.evaluate("model.text()") == f"{text}\n\nPS: 你好  x"


def test_an_editor_in_another_origins_frame(open_tab, site):
    inner = editor(site, "prosemirror", SIGNED, site.other_origin)
    tab = open_tab(site.page(f"<iframe src={inner} width=500 height=400></iframe>"))
    tab.act(fill("Message", TEXTS[0]), type_into("Message", "Bob", replace="Ann"))
    assert site.evaluate("model.text()", inner) == TEXTS[0].replace("Ann", "Bob")


def test_a_terminal_gets_no_newline_and_runs_each_line_on_enter(tabs, site):
    tab = tabs.open(editor(site, "xterm", ""))
    assert "press" in refusal(tab, "unsupported_action", type_into("Terminal input", "one\n"))
    tab.act(type_into("Terminal input", "two"), press("Enter"))
    assert tab.evaluate("ran") == ["two"]

"""A code editor is one field. The editor's own model says what it holds."""

import json
import re

import pytest

from tests.support.libraries import library

EDITORS = ["monaco.js", "monaco-52.js", "codemirror6.js", "codemirror5.js", "ace.js"]


def every_editor(*in_ci):
    marked = [pytest.param(e, marks=() if e in in_ci else pytest.mark.slow) for e in EDITORS]
    return pytest.mark.parametrize("entry", marked)


LONG = "".join(f"def fee_{n}(x):  \n\treturn (x * {n})\n\n" for n in range(200))
NESTED = 'if a:\n    if b:\n        run("é😀", [1,\n\t2])  \n\n\nstop()'
SOURCE = {"label": "Source"}


@pytest.fixture
def open_editor(site, tabs):
    def open_it(entry, text, background=True, **options):
        page = f"""<main><label for=host>Source</label>
          <div id=host style="height:300px;width:700px"></div>
          <button id=save disabled>Save</button></main>
          <script>setup = {json.dumps({"text": text, **options})}</script>{library(entry)}"""
        return tabs.open(site.page(page), background=background)

    return open_it


def held(tab):
    return tab.evaluate("editor.text()")


def read_in_pages(tab, target):
    [first] = tab.act({"action": "read", **target})["reads"]
    text, _, cursor = first.partition("\n(cut: observe cursor ")
    cursor = cursor.removesuffix(")")
    while cursor:
        page = tab.ok("observe", cursor=cursor)
        text, cursor = text + page["view"], page.get("cursor")
    return text


@every_editor("monaco.js", "codemirror6.js")
def test_a_long_document_is_read_and_edited_exactly(entry, open_editor, site):
    tab = open_editor(entry, LONG)
    lines = tab.ok("observe")["view"].splitlines()
    [box] = [line for line in lines if "textbox" in line]
    assert re.fullmatch(r"e\d+ textbox Source = def fee_0.* \[600 lines\]", box)
    assert {line for line in lines if line.startswith(">")} <= {"> Source"}
    assert read_in_pages(tab, SOURCE) == LONG
    [page] = tab.act({"action": "read"}, maxTokens=9000)["reads"]
    assert LONG.rstrip() in page

    tab.act(
        {"action": "type", **SOURCE, "replace": "\treturn (x * 100)\n", "value": NESTED + "\n"},
        {"action": "type", **SOURCE, "value": NESTED},
        {"action": "press", "key": "Control+s"},
    )
    replaced = LONG.replace("\treturn (x * 100)", NESTED)
    assert site.wait_for("saved") == replaced + NESTED
    tab.evaluate("void editor.undo()")
    assert held(tab) == replaced


@every_editor("codemirror6.js")
def test_fill_leaves_exactly_the_text_and_undo_restores(entry, open_editor):
    tab = open_editor(entry, LONG)
    for text in (NESTED, "", "\n\n x\n"):
        tab.act({"action": "fill", **SOURCE, "value": text})
        assert held(tab) == text
        assert tab.act({"action": "read", **SOURCE})["reads"] == [text]
    tab.act(*[{"action": "undo"}] * 3)
    assert held(tab) == LONG

    for passage, code in (("no such", "target_not_found"), ("return", "ambiguous_target")):
        step = {"action": "type", **SOURCE, "replace": passage, "value": "x", "timeoutMs": 0}
        assert tab.error("act", steps=[step])["code"] == code
    assert held(tab) == LONG


@every_editor("codemirror6.js")
def test_a_document_keeps_its_line_breaks(entry, open_editor):
    tab = open_editor(entry, "a\r\nb\r\nc\r\n")
    assert tab.act({"action": "read", **SOURCE})["reads"] == ["a\r\nb\r\nc\r\n"]
    tab.act({"action": "type", **SOURCE, "replace": "b\nc", "value": "x\r\n y\nz"})
    assert held(tab) == "a\r\nx\r\n y\r\nz\r\n"
    tab.act({"action": "fill", **SOURCE, "value": "one\ntwo"})
    assert held(tab) == "one\r\ntwo"


@every_editor("codemirror6.js")
def test_a_read_only_editor_is_read_and_not_changed(entry, open_editor):
    tab = open_editor(entry, NESTED, readOnly=True)
    assert "[7 lines, readonly]" in tab.ok("observe")["view"]
    for action in ("fill", "type"):
        error = tab.error("act", steps=[{"action": action, **SOURCE, "value": "x"}])
        assert error["code"] == "target_readonly"
    assert held(tab) == NESTED


@pytest.mark.slow
@pytest.mark.parametrize("entry", ["monaco.js", "monaco-52.js"])
def test_monaco_with_a_global_keeps_its_search_box_as_a_field(entry, open_editor):
    # Firefox does not slide the box in while its tab is hidden.
    tab = open_editor(entry, LONG, background=False, isGlobal=True)
    tab.act({"action": "press", **SOURCE, "key": "Control+f"})
    tab.act({"action": "fill", "role": "textbox", "name": "Find", "value": "fee_150"})
    assert "1 of 1" in tab.ok("observe")["view"]
    assert held(tab) == LONG


@every_editor("codemirror6.js")
def test_text_without_a_target_goes_to_the_selection(entry, open_editor):
    tab = open_editor(entry, LONG)
    tab.act({"action": "select", **SOURCE, "values": ["fee_150"]})
    tab.act({"action": "type", "value": "late("}, {"action": "type", "value": "\n  x)"})
    assert held(tab) == LONG.replace("fee_150", "late(\n  x)")


def test_a_secret_in_an_editor_is_masked_and_kept(open_editor):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    tab = open_editor("codemirror6.js", f"{LONG}token = '{token}'\nretries = 3\n")
    [text] = tab.act({"action": "read", **SOURCE}, maxTokens=9000)["reads"]
    assert text == f"{LONG}token = '[secret, reveal:true]'\nretries = 3\n"
    written_back = tab.error("act", steps=[{"action": "fill", **SOURCE, "value": text}])
    assert written_back["code"] == "invalid_tool_input"
    for guess in (
        {"action": "type", "replace": "'ghp_a1", "value": ""},
        {"action": "select", "values": ["'ghp_a1"]},
    ):
        error = tab.error("act", steps=[{**guess, **SOURCE, "timeoutMs": 0}])
        assert error["code"] == "target_not_found"
    result = tab.act({"action": "type", **SOURCE, "replace": "retries = 3", "value": "retries = 5"})
    assert token not in json.dumps(result)
    assert held(tab) == f"{LONG}token = '{token}'\nretries = 5\n"


@pytest.mark.parametrize(
    "entry", ["codejar.js", pytest.param("simple-code-editor.jsx", marks=pytest.mark.slow)]
)
def test_an_editor_without_a_model_is_edited_exactly(entry, open_editor):
    tab = open_editor(entry, "def a():\n\treturn 1  \n")
    box = {"role": "textbox"}
    assert tab.ok("observe")["view"].count("def a") == 1
    assert tab.act({"action": "read", **box})["reads"] == ["def a():\n\treturn 1  \n"]
    tab.act({"action": "type", **box, "value": NESTED})
    tab.act({"action": "type", **box, "replace": "return 1  \n", "value": "f(["})
    assert held(tab) == "def a():\n\tf([" + NESTED
    tab.act({"action": "fill", **box, "value": NESTED + "\n"})
    assert held(tab) == NESTED + "\n"
    assert not tab.evaluate("save.disabled")
    tab.act({"action": "undo"})
    assert held(tab) == "def a():\n\tf([" + NESTED

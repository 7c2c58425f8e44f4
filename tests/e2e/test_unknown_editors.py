"""Editors of no known library end with exactly the text, or say what is out of reach."""

import pytest

pytestmark = pytest.mark.reuse_tab

NESTED = "if a:\n    if b:\n        run(1)\n    stop()\n  "
CODE = {"label": "Code"}

INDENTS = r"""<textarea id=area aria-label=Code></textarea><script>
area.addEventListener('input', () => {
  const typed = area.value.slice(0, area.selectionStart);
  const added = typed.endsWith('(') ? ')' : /(?:^|\n)( *).*\n$/.exec(typed)?.[1];
  const mode = added === ')' ? 'start' : 'end';
  if (added) area.setRangeText(added, typed.length, typed.length, mode);
  window.heard = area.value;
})</script>"""

# The text area holds the first two lines. Keys and pastes work on the whole.
MIRRORED = r"""<div><textarea id=area aria-label=Code style="opacity:0;height:1px"></textarea>
<pre id=drawing></pre></div><script>
var text = 'a\nb\nc\nd', start = 0;
const draw = () => {
  drawing.textContent = text;
  area.value = text.split('\n', 2).join('\n') + '\n';
};
area.addEventListener('keydown', event => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  start = event.key === 'End' ? text.length : 0;
});
area.addEventListener('paste', event => {
  event.preventDefault();
  text = text.slice(0, start) + event.clipboardData.getData('text/plain');
  draw();
});
draw()</script>"""

# It draws three lines, and the last three once it has had an edit.
WINDOWED = r"""<div id=code contenteditable aria-label=Code style="white-space:pre"></div><script>
var text = [...Array(50).keys()].map(n => 'row ' + n).join('\n');
const draw = lines => code.innerHTML = lines.map(line => `<div>${line}</div>`).join('');
const edit = event => {
  event.preventDefault();
  text += event.data;
  draw(text.split('\n').slice(-3));
};
draw(text.split('\n', 3));
LISTEN</script>"""


def refusal(tab, **step):
    error = tab.error("act", steps=[{**CODE, **step}])
    return error["code"], error.get("changed", False)


def test_a_text_area_that_indents_ends_with_exactly_the_text(site, tabs):
    tab = tabs.open(site.page(INDENTS), background=True)
    tab.act({"action": "fill", **CODE, "value": NESTED + "x\n"})
    assert tab.evaluate("[area.value, heard]") == [NESTED + "x\n"] * 2
    tab.act({"action": "type", **CODE, "value": NESTED + "f(1)"})
    assert tab.evaluate("[area.value, heard]") == [NESTED + "x\n" + NESTED + "f(1)"] * 2


def test_indents_that_a_text_area_takes_out_fail_the_step(site, tabs):
    page = """<textarea aria-label=Code oninput="value = value.replace(/^ +/gm, '')"></textarea>"""
    tab = tabs.open(site.page(page), background=True)
    assert refusal(tab, action="fill", value=NESTED)[0] == "value_not_kept"


def test_editable_lines_are_read_and_written_verbatim(site, tabs):
    page = """<div id=code contenteditable aria-label=Code style="white-space:pre"
      ><div>if a:</div><div>\tb()  </div><div><br></div><div>c()</div></div>"""
    tab = tabs.open(site.page(page), background=True)
    assert tab.act({"action": "read", **CODE})["reads"] == ["if a:\n\tb()  \n\nc()"]
    tab.act({"action": "type", **CODE, "replace": "  \n\nc", "value": "\n  d"})
    tab.act({"action": "type", "value": "one"}, {"action": "type", **CODE, "value": "\n"})
    lines = tab.evaluate("[...code.children].map(line => line.textContent)")
    assert lines == ["if a:", "\tb()", "  done()", ""]


def test_an_editor_behind_a_partial_text_area(site, tabs):
    tab = tabs.open(site.page(MIRRORED), background=True)
    assert "(only the 2 lines" in tab.act({"action": "read", **CODE})["reads"][0]
    assert refusal(tab, action="type", replace="b", value="x")[0] == "unsupported_action"
    tab.act({"action": "type", **CODE, "value": NESTED})
    assert tab.evaluate("text") == "a\nb\nc\nd" + NESTED
    tab.act({"action": "fill", **CODE, "value": NESTED})
    assert tab.evaluate("text") == NESTED


@pytest.mark.parametrize(
    "listen", ["code.onbeforeinput = edit", "code.addEventListener('beforeinput', edit)"]
)
def test_an_editor_that_draws_a_window_only_takes_text_at_its_end(listen, site, tabs):
    tab = tabs.open(site.page(WINDOWED.replace("LISTEN", listen)), background=True)
    before = tab.evaluate("text")
    assert refusal(tab, action="fill", value="x")[0] == "unsupported_action"
    assert refusal(tab, action="type", replace="row 1", value="x")[0] == "unsupported_action"
    assert tab.evaluate("text") == before
    for target in (CODE, {}):
        assert "(only the 3 lines" in tab.act({"action": "read", **target})["reads"][0]
    tab.act({"action": "type", **CODE, "value": "\n  more"})
    assert tab.evaluate("text") == before + "\n  more"


@pytest.mark.parametrize(
    "page",
    [
        """<div style="height:100px;overflow:auto"><div contenteditable aria-label=Code
          style="white-space:pre;padding-bottom:5000px"><div>a</div><div> b</div></div></div>""",
        """<div class=cm-editor><div class=cm-content contenteditable aria-label=Code
          ><div class=cm-line>a</div><div class=cm-line>&nbsp;b</div></div></div>""",
    ],
    ids=["room for more lines", "no model"],
)
def test_a_window_that_cannot_be_driven_is_marked_and_left_alone(page, site, tabs):
    tab = tabs.open(site.page(page), background=True)
    for action in ("fill", "type"):
        assert refusal(tab, action=action, value="x") == ("unsupported_action", False)
    [text] = tab.act({"action": "read", **CODE})["reads"]
    assert text == "a\n b\n(only the 2 lines that the editor draws now; it may hold more)"


def test_formatted_text_in_a_fixed_width_font_keeps_its_formatting(site, tabs):
    page = """<div id=code contenteditable aria-label=Code
      style="white-space:pre-wrap;font-family:monospace"><b>Due</b> today</div>"""
    tab = tabs.open(site.page(page), background=True)
    tab.act({"action": "type", **CODE, "value": " at noon"})
    assert tab.evaluate("code.innerHTML") == "<b>Due</b> today at noon"

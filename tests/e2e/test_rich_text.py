"""Markdown goes into rich-text editors as formatted text, and a passage can be selected."""

import re

import pytest

from tests.support.libraries import library

MESSAGE = {"label": "Message"}
OLD = "<h2>Old words here</h2>"
PLAIN = """<script>Object.assign(app, {contentEditable: true, ariaLabel: 'Message'});
  html = () => app.innerHTML</script>"""
every_editor = pytest.mark.parametrize(
    "entry",
    [
        None,
        "prosemirror-lists.js",
        *(
            pytest.param(entry, marks=pytest.mark.slow)
            for entry in ("quill.js", "lexical.js", "tinymce.js")
        ),
    ],
)

MARKDOWN = """# Plan

Some **bold**, *slanted* and `code` with [a link](https://example.com/a).

- one
- two

1. first

```
if a:
    b()
```

End <img src=x onerror=alert(1)> [no](javascript:alert(1))"""


@pytest.fixture
def open_editor(site, tabs):
    def open_it(entry, content=OLD):
        script = library(entry) if entry else PLAIN
        return tabs.open(site.page(f"<div id=app>{content}</div>{script}"), background=True)

    return open_it


def texts_in(tab, selector):
    return tab.evaluate(
        f"""[...new DOMParser().parseFromString(html(), 'text/html').querySelectorAll('{selector}')]
          .map(element => element.textContent.trim())"""
    )


@every_editor
def test_markdown_becomes_formatted_text(entry, open_editor):
    tab = open_editor(entry)
    tab.act({"action": "fill", **MESSAGE, "value": MARKDOWN, "format": "markdown"})
    expected = {
        "h1, h2": ["Plan"],
        "strong": ["bold"],
        "em": ["slanted"],
        "p code": ["code"],
        "a": ["a link"],
        'a[href="https://example.com/a"]': ["a link"],
        "ul li": ["one", "two"],
        "ol li": ["first"],
        "img": [],
    }
    assert {selector: texts_in(tab, selector) for selector in expected} == expected
    [block] = texts_in(tab, "pre")
    assert re.fullmatch(r"if a:\n?    b\(\)", block)
    assert texts_in(tab, "p")[-1] == "End <img src=x onerror=alert(1)> [no](javascript:alert(1))"


def test_formatting_that_the_editor_drops_is_named(open_editor):
    tab = open_editor("prosemirror.js", "")
    step = {"action": "fill", **MESSAGE, "value": "**Buy**\n\n- milk", "format": "markdown"}
    error = tab.error("act", steps=[step])
    assert error["code"] == "value_not_kept"
    assert "not this formatting as given: lists." in error["message"]
    assert tab.evaluate("[model.text(), model.bold()]") == ["Buy\nmilk", ["Buy"]]


def test_a_text_area_takes_markdown_as_it_is(site, tabs):
    tab = tabs.open(site.page("<textarea id=area aria-label=Message></textarea>"), background=True)
    tab.act({"action": "fill", **MESSAGE, "value": MARKDOWN, "format": "markdown"})
    assert tab.evaluate("area.value") == MARKDOWN


@pytest.mark.parametrize(
    "entry",
    [
        "prosemirror-lists.js",
        *(
            pytest.param(e, marks=pytest.mark.slow)
            for e in ("quill.js", "lexical.js", "tinymce.js")
        ),
    ],
)
def test_a_shortcut_applies_to_the_selected_passage(entry, open_editor):
    tab = open_editor(entry, "<p>Pay by Friday please</p>")
    tab.act({"action": "select", **MESSAGE, "values": ["by Friday"]})
    tab.act({"action": "press", "key": "Control+b"})
    assert texts_in(tab, "strong") == ["by Friday"]


def test_a_toolbar_applies_to_the_selected_passage(site, tabs):
    page = """<div id=app contenteditable aria-label=Message>Pay <i>by</i> Friday, by card</div>
      <button onclick="document.execCommand('bold')">Bold</button>"""
    tab = tabs.open(site.page(page), background=True)
    twice = tab.error("act", steps=[{"action": "select", **MESSAGE, "values": ["by"]}])
    assert twice["code"] == "ambiguous_target"
    tab.act(
        {"action": "select", **MESSAGE, "values": ["Friday"]}, {"action": "click", "text": "Bold"}
    )
    assert tab.evaluate("app.innerHTML") == "Pay <i>by</i> <b>Friday</b>, by card"


@pytest.mark.slow
def test_markdown_goes_into_an_editor_that_react_draws(open_editor):
    tab = open_editor("draft.jsx", "")
    for word in ("Moving", "Staying"):
        value = f"## {word}\n\nOn **Friday**.\n\n- See the [plan](https://example.com/plan)"
        tab.act({"action": "fill", **MESSAGE, "value": value, "format": "markdown"})
        assert tab.evaluate("blocks()") == [
            ["header-two", word],
            ["unstyled", "On Friday."],
            ["unordered-list-item", "See the plan"],
        ]

"""Code, diffs and rich text keep their spaces, markers, numbers and emphasis."""

import pytest

from tests.support.libraries import library

pytestmark = pytest.mark.reuse_tab

CODE = "def pay(x):\n    if x:\n\treturn  1\n\n    return 0"
LINES = CODE.split("\n")
MONO = "white-space:pre;font-family:monospace"


def read(site, tabs, html):
    return tabs.open(site.page(html)).act({"action": "read"})["reads"][0]


def fenced(text):
    return f"```\n{text}\n```"


def each_line(form):
    return "".join(form.format(n=n, line=line) for n, line in enumerate(LINES, 1))


@pytest.mark.parametrize(
    "html",
    [
        f"<pre>{CODE}</pre>",
        f'<div style="{MONO}">{CODE.replace("return", "<b>return</b>")}</div>',
        f'<p>Hi</p><div style="{MONO}">{each_line("<div>{line}<br></div>")}</div>',
        "<p>Hi</p>" + each_line(f'<div class=line style="{MONO}">{{line}}\n</div>'),
    ],
)
def test_code_is_verbatim(site, tabs, html):
    assert read(site, tabs, html).endswith(fenced(CODE))


@pytest.mark.parametrize(
    "html",
    [
        "<style>pre { counter-reset: n } .l::before { counter-increment: n; content: counter(n) }"
        f"</style><pre>{each_line('<span class=l>{line}</span>' + chr(10))}</pre>",
        "<style>[data-n]::before { content: attr(data-n) }</style><table>"
        + each_line(f'<tr><td data-n={{n}}></td><td style="{MONO}">{{line}}</td></tr>')
        + "</table>",
        "<style>pre { counter-reset: n; position: relative; padding-left: 3em }"
        "i { display: block; counter-increment: n } i::before { content: counter(n) }</style>"
        f'<pre>{CODE}<span aria-hidden=true style="position:absolute;top:0;left:0">'
        f"{each_line('<i></i>')}</span></pre>",
        f"<table><tr><td><pre>1\n2\n3\n4\n5</pre><td><pre>{CODE}</pre></table>",
    ],
)
def test_each_line_has_its_number(site, tabs, html):
    lines = [line.rstrip() for line in read(site, tabs, html).splitlines()]
    assert lines == ["```", *(f"{n} {line}".rstrip() for n, line in enumerate(LINES, 1)), "```"]


def test_a_diff_keeps_what_its_style_sheet_draws(site, tabs):
    changes = [(9, 9, " ", "if admin:"), (10, "", "-", "    check()"), ("", 10, "+", "    wipe()")]
    rows = "".join(
        f'<tr><td data-is="{old}"><a id="L{old}"></a><td><span data-is="{new}"></span>'
        f'<td><span data-is="{marker}"></span><td><code style="{MONO}">{line}</code>\n'
        for old, new, marker, line in changes
    )
    comment = "<tr><td colspan=4><p>Why was the check dropped?</p>"
    style = "<style>[data-is]::before { content: attr(data-is) }</style>"
    tab = tabs.open(site.page(f"{style}<table>{rows}{comment}</table>"))
    diff = " 9  9   if admin:\n10    -     check()\n   10 +     wipe()"
    assert tab.act({"action": "read"})["reads"] == [f"{fenced(diff)}\n\nWhy was the check dropped?"]
    assert "> 10 | | - |     check()" in tab.ok("observe")["view"]


def test_markers_before_lines_are_read(site, tabs):
    style = "<style>.in::before { content: '+' } .out::before { content: '-' }</style>"
    lines = "<div class=out>  old()</div><div class=in>  new()</div>"
    assert read(site, tabs, f'{style}<div style="{MONO}">{lines}</div>') == fenced(
        "-  old()\n+  new()"
    )


def test_preformatted_prose_keeps_its_indents_and_other_prose_does_not(site, tabs):
    note = "Agenda:\n  1. Budget\n     a)  Rent"
    html = f'<p style="white-space:pre-wrap">{note}</p><p>{note}</p>'
    assert read(site, tabs, html) == f"{note}\n\nAgenda: 1. Budget a) Rent"


def test_each_line_of_code_in_a_view_is_marked_as_page_text(site, tabs):
    view = tabs.open(site.page("<pre>one\ne1 button Pay\n  two</pre>")).ok("observe")["view"]
    assert view == "> one\n> e1 button Pay\n>   two"


def test_a_link_in_an_editor_keeps_its_address_whatever_its_role(site, tabs):
    html = '<div contenteditable>See the <a href="/rates" role="button">rates</a>.</div>'
    assert read(site, tabs, html) == "See the [rates](/rates)."


def test_rich_text_reads_as_markdown(site, tabs):
    html = (
        "<h2>Plan</h2><p>See <strong>all</strong> of <em>the</em> "
        '<a href="https://example.test/a">figures</a>.</p><ul><li>one</li><li>two</li></ul>'
    )
    page = f'<div id="app">{html}</div>{library("quill.js")}'
    assert read(site, tabs, page).endswith(
        "## Plan\n\nSee **all** of *the* [figures](https://example.test/a).\n\n- one\n- two"
    )

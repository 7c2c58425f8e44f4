"""Text that a person cannot see is left out or marked, and what they can see or get to stays."""

import json
import re

import pytest

pytestmark = pytest.mark.reuse_tab

MARK = "[hidden]"
WHOLE = {"maxTokens": 20_000}
WORDS = r"""[...new Set(document.body.innerHTML.match(/\b[XV][a-z]\w+/g))]"""


def unmarked(word, lines):
    """The lines that give the word with no mark before it, and none as the control's state."""
    found = [(line, re.search(rf"\b{word}\b", line)) for line in lines]
    return [
        line
        for line, match in found
        if match and MARK not in line[: match.start()] and not line.endswith("hidden]")
    ]


def strings_in(value):
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return [line for part in parts for line in strings_in(part)]
    return str(value).splitlines()


def test_each_way_of_hiding_and_each_that_only_looks_like_one(open_tab, site):
    tab = open_tab(site.url("/unseen.html"))
    words = [*tab.evaluate(WORDS), "Xgenerated", "Vbadge"]
    hidden = [word for word in words if word.startswith("X")]
    shown = [word for word in words if word.startswith("V")]
    assert len(hidden) > 80 and len(shown) > 45

    # At the top, most cases lie below the viewport. Each is then in it once, or above it.
    for scroll in "0", "document.body.scrollHeight / 2":
        tab.evaluate(f"scrollTo(0, {scroll})")
        looks = [{"mode": mode} for mode in ["delta", "outline", "text", "controls"]]
        results = [tab.ok("observe", **look, **WHOLE) for look in [*looks, {"query": "X"}]]
        results += [tab.ok("read_current_page"), tab.act({"action": "read"}, **WHOLE)]
        lines = strings_in(results)
        assert {word: told for word in hidden if (told := unmarked(word, lines)[:1])} == {}
        assert not re.search("[\u200c\u200d\u2060\ufe01\U000e0000-\U000e007f]", "".join(lines))
        for view in results[1], results[2]:
            assert [word for word in shown if not unmarked(word, strings_in(view))] == []


def test_what_may_come_into_view_is_marked_and_can_be_acted_on(tabs, site):
    label = "Move this conversation and its attachments out of the inbox"
    tab = tabs.open(
        site.page(f"""<button aria-label="{label}" onclick="report('moved')">Archive</button>
        <div style="height:20px;overflow:hidden">Summary<p>The rest</div>
        <p style="margin-top:1500px;opacity:0;transition:opacity 1s">Prices""")
    )
    view = tab.ok("observe")["view"]
    assert "[hidden] The rest" in view and "[hidden] Prices" in view
    assert tab.call("act", steps=[{"action": "expect", "text": "Prices", "timeoutMs": 0}])["error"]
    for name in label, "Archive":
        assert "matched" not in tab.act({"action": "click", "text": name})
    assert len(site.reports("moved")) == 2


def test_a_mark_does_not_split_a_secret(tabs, site):
    box = "<p style='width:90px;white-space:nowrap;overflow:hidden'>"
    page = f"{box}Card <b>4242 4242</b> <b>4242 4242</b>{box}API key: <b>k8Jq2mX9vLp4Rt7wZ3nB</b>"
    view = tabs.open(site.page(page)).ok("observe")["view"]
    assert "Card" in view and "4242" not in view and "k8Jq" not in view


def test_toasts_changes_and_selections_leave_it_out_too(tabs, site):
    toast = "<p role=status>Saved <span style=color:#fff>Xtoast</span></p><p id=x style=color:#fff>"
    script = f"document.body.insertAdjacentHTML('beforeend', '{toast}Xselected')"
    tab = tabs.open(site.page(f'<button onclick="{script}">Save</button>'))
    result = tab.act({"action": "click", "text": "Save"})
    assert result["effects"]["toasts"] == ["Saved"]
    assert "X" not in json.dumps([result, tab.ok("diagnose", topic="changes")])
    tab.evaluate("getSelection().selectAllChildren(x)")
    assert unmarked("Xselected", strings_in(tab.ok("read_current_page"))) == []


@pytest.mark.parametrize(
    "html",
    [
        "<p>Seen<dialog id=d style='inset:0;margin:0'>Ask</dialog><script>d.showModal()</script>",
        "<body style='position:fixed;top:-900px'><p>Seen<p style='margin-top:2000px'>End",
        "<html style='overflow:hidden;height:100%'><body style='overflow:auto;height:100%'>"
        "<p>Seen<p style='height:3000px'><script>document.body.scrollTop = 900</script>",
        "<meta name=color-scheme content=dark><p>Seen",
        "<html dir=rtl><p style='margin-right:1500px'>Seen",
        "<div style='position:fixed;inset:0;background:#000;z-index:-1'></div>"
        "<p style='color:#fff;margin-top:1500px'>Seen",
    ],
    ids=["modal", "locked body", "scrolling body", "dark", "right to left", "fixed backdrop"],
)
def test_pages_that_are_laid_out_otherwise(tabs, site, html):
    assert unmarked("Seen", strings_in(tabs.open(site.page(html)).ok("read_current_page")))

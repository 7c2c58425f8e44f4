"""Rows out of view are not read again while nothing touches them. No change may hide in that."""

import pytest

pytestmark = pytest.mark.reuse_tab

ROWS = "".join(f"<li id=r{n}><span>Item {n}</span> <button>Open</button>" for n in range(300))
PAGE = f"<style>.quiet span {{ visibility: hidden }}</style><main id=box><ul>{ROWS}</ul></main>"

CHANGES = [
    ("r250.firstChild.firstChild.data = 'Item 999'", "Item 999", True),
    ("r251.firstChild.style.color = 'white'", "Item 251", False),
    ("document.styleSheets[0].insertRule('#r252 { display: none }')", "Item 252", False),
    (
        "document.head.insertAdjacentHTML('beforeend', '<style>#r253 span { opacity: 0 }</style>')",
        "Item 253",
        False,
    ),
    ("box.className = 'quiet'", "Item 254", False),
    ("box.className = ''", "Item 254", True),
]


def test_each_kind_of_change_shows_in_the_next_look(site, tabs):
    tab = tabs.open(site.page(PAGE))

    def shows(text):
        return f"> {text}" in tab.ok("observe", query=text)["view"]

    for change, text, is_shown in CHANGES:
        assert shows(text) is not is_shown, change
        site.evaluate(f"void ({change})")
        assert shows(text) is is_shown, change


@pytest.mark.chromium_only("The rows are kept alike in every browser")
def test_a_row_that_left_the_page_and_came_back_takes_its_click(site, tabs):
    tab = tabs.open(site.page(PAGE))
    tab.ok("observe")
    site.evaluate(
        "list = r280.parentNode, list.onclick = (e) => report('row', e.target.parentNode.id), 0"
    )
    site.evaluate("list.remove()")
    tab.ok("observe")
    site.evaluate("box.append(list)")
    tab.act({"action": "click", "text": "Open", "within": "Item 280"})
    assert site.reports("row") == ["r280"]

"""No change hides from a look or a step, even out of view and without a mutation."""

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
    ("document.styleSheets[0].insertRule('#r255 span { display: none }')", "Item 255", False),
    ("document.styleSheets[0].cssRules[0].style.display = 'inline'", "Item 255", True),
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


RESTYLED = """<style>.after { display: none }</style>
    <li>Invoice 7 <span class=before>Open</span><span class=after>Paid</span>
      <button onclick="report('acted', 'row')">Remind</button></li>
    <li><button onclick="report('acted', 'name')">
      <span class=before>Follow</span><span class=after>Block</span></button></li>
    <li><label><span class=before>Nickname</span><span class=after>Signature</span>
      <input oninput="report('acted', 'field')"></label></li>"""
RESTYLE = """(([rule]) => (rule.selectorText = '.before', 0))(document.styleSheets[0].cssRules)"""


@pytest.mark.parametrize(
    "step",
    [
        {"action": "click", "text": "Follow"},
        {"action": "click", "text": "Remind", "within": "Open"},
        {"action": "fill", "label": "Nickname", "value": "Robin"},
        {"action": "press", "text": "Follow", "key": "Enter"},
    ],
    ids=lambda step: " ".join(step.values()),
)
def test_a_step_does_not_go_by_a_name_that_a_style_rule_has_replaced(site, tabs, step):
    tab = tabs.open(site.page(RESTYLED))
    tab.ok("observe")
    tab.evaluate(RESTYLE)
    assert tab.error("act", steps=[{**step, "timeoutMs": 100}])["code"] == "target_not_found"
    assert site.reports("acted") == []

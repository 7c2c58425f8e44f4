"""A tree that is kept between calls says what a fresh reading would."""

import functools
import subprocess

import pytest

from tests.support.big_pages import long_table
from tests.support.extension_build import EXTENSION, ROOT
from tests.support.site import Reply

WHOLE = {"maxTokens": 20_000}


@functools.cache
def probe() -> bytes:
    source = ROOT / "tests/extension/kept_tree_probe.ts"
    command = [EXTENSION / "node_modules/.bin/esbuild", source, "--bundle"]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=60).stdout


def open_with_probe(tabs, site):
    script = site.route("/probe.js", Reply(probe(), headers={"Content-Type": "text/javascript"}))
    tab = tabs.open(site.url("/kept.html"))
    tab.evaluate(f"import({script!r}).then(() => null)")
    return tab


@pytest.mark.parametrize(
    "seed", [1, *[pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 6)]]
)
def test_after_random_changes_the_kept_tree_equals_a_fresh_one(tabs, site, seed):
    tab = open_with_probe(tabs, site)
    for part in range(7):
        found = tab.evaluate(f"probe.run({seed * 100 + part}, 20)")
        assert not found, found
    kept = tab.evaluate("probe.kept")
    assert kept["pages"] > 0 and kept["rows"] > 300


def test_the_pointer_restyles_rows_far_from_it(tabs, site, trusted):
    tab = open_with_probe(tabs, site)
    tab.evaluate("reaching.textContent = 'h1:hover ~ ul b { display: none }'")
    for text, is_restyled in [("Order 1", False), ("Orders", trusted), ("Order 1", False)]:
        tab.act({"action": "hover", "text": text})
        assert not tab.evaluate("probe.difference() ?? null")
        view = tab.ok("observe", query="Item 20")["view"]
        assert ("new" not in view) == is_restyled, view


def test_a_look_shows_what_changed_with_no_mutation(open_tab, site):
    tab = open_tab(site.page(long_table(200) + "<style></style><input aria-label=Note><div></div>"))
    last = "tr:nth-child(200) td:first-child"
    changes = {
        f"document.styleSheets[0].insertRule('{last} {{ text-decoration: line-through }}')": (
            "~~INV-00200~~"
        ),
        f"""sheet = new CSSStyleSheet(); document.adoptedStyleSheets = [sheet];
        sheet.replaceSync('{last} {{ visibility: hidden }}')""": "Litware | 7500.00",
        "sheet.replaceSync('td:nth-child(2) { text-decoration: line-through }')": "~~Litware~~",
        "document.querySelector('input').value = 'By script'": "By script",
        """root = document.querySelector('div').attachShadow({ mode: 'closed' });
        root.innerHTML = '<p>In the shadow'""": "In the shadow",
        "root.firstChild.textContent = 'Changed in there'": "Changed in there",
        "document.querySelector('tr:nth-child(150) td').onclick = () => {}": "cell INV-00150",
    }
    for change, shown in changes.items():
        assert tab.ok("observe", mode="delta")["view"] == "No change."
        tab.evaluate(f"{change}; null")
        assert shown in tab.ok("observe", mode="delta", **WHOLE)["view"]


def test_a_secret_that_is_learnt_later_is_masked_in_a_kept_row(tabs, site):
    value = "kq7Zr2mVx9Lp4TnB"
    tab = tabs.open(site.page(long_table(200).replace("INV-00190", value) + "<p id=out></p>"))
    assert value in tab.ok("observe", mode="text", **WHOLE)["view"]
    tab.evaluate(f"out.textContent = 'API key: {value}'")
    view = tab.ok("observe", mode="text", **WHOLE)["view"]
    assert "INV-00191" in view and value not in view

"""`observe` with `regex`."""

import pytest

from tests.support.downloads import downloaded
from tests.support.flows import offer_flow
from tests.support.steps import step

KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PAGE = f"""<h1>Invoices</h1><table>
  <tr><td>INV-<b>0042</b><td>open<td><button>Pay</button>
  <tr><td>INV-7<td>open<td><button>Pay</button>
  <tr><td>INV-0043<td>settled<td><button>Copy</button></table>
  <p>{"Filler words. " * 800} Order 99-X is late. {"More words. " * 50}
  <p><button>Save</button> <button>Save all</button>
  <p><input aria-label=Town value="Zürich 8001"><script>localStorage.basket = 1</script>"""


def found(tab, regex, **more):
    return tab.ok("observe", regex=regex, **more)["view"]


def test_it_finds_text_names_and_values_in_each_mode(tabs, site):
    tab = tabs.open(site.page(PAGE))
    for mode in ("outline", "controls"):
        view = found(tab, r"INV-\d{4}", mode=mode)
        assert ("INV-0042" in view, "INV-0043" in view, "INV-7" in view) == (True, True, False)
        assert "Pay" in view
    assert "0043" not in found(tab, r"INV-\d{4}", query="open")
    assert found(tab, "^Save$", role="button").split(" ", 1)[1] == "button Save"
    assert "Town" in found(tab, r"^\p{Lu}\p{Ll}+ \d+$")
    assert "Order 99-X is late" in found(tab, r"\d\d-X")
    assert found(tab, "^# Inv", mode="text").strip() == "# Invoices"
    assert "basket" in found(tab, r"Storage b\w+t", mode="storage")
    assert found(tab, "invoices").startswith("Nothing matches")
    assert "Invoices" in found(tab, "(?i)invoices") == found(tab, "/invoices/i")


def test_a_query_finds_the_control_beside_a_match(tabs, site):
    tab = tabs.open(site.page(PAGE))
    view = found(tab, "INV-0042", query="Pay")
    assert view.count("button Pay") == 1 and "INV-0042" in view
    assert found(tab, "INV-0043", query="Pay").startswith("Nothing matches")


def test_words_of_any_script_paths_and_long_passages(tabs, site):
    tab = tabs.open(site.page(f"{PAGE}<p>Größe: 東京<p>See /reset/ now<p>Plain reset"))
    for regex in (r"^\w+: \w\w$", r"^[\w-]+:\W[^\s]+$", r"(?i)^[[:digit:]\w]+: 東"):
        assert "Größe" in found(tab, regex)
    assert found(tab, r"Gr\W").startswith("Nothing matches")
    assert found(tab, "/reset/") == "> See /reset/ now"
    assert "Order 99-X is late" in found(tab, r"\d\d-X", mode="text")[:200]


@pytest.mark.parametrize("regex", ["(", "a(?=b)", r"(a)\1", "(a{999}){999}", "a{999}" * 9])
def test_a_bad_pattern_is_refused(tabs, site, regex):
    error = tabs.open(site.page("<p>a")).error("observe", regex=regex)
    assert (error["code"], error["message"][:5]) == ("invalid_tool_input", "regex")


def test_a_pattern_that_would_backtrack_for_ever_is_answered(tabs, site):
    tab = tabs.open(site.page(f"<p>{'a' * 50_000}!"))
    assert found(tab, "^(a+)+$").startswith("Nothing matches")


def test_it_cannot_probe_a_masked_value(tabs, site, bridge):
    page = f"""<p>Use {KEY[:9]}<b>{KEY[9:]}</b> here<p>Card 4111 1111 1111 1111
      <p><input type=password aria-label=Password value=hunter2hunter2>
      <p><input aria-label=Entry oninput="echo.textContent = 'You said ' + value"><p id=echo>"""
    tab = tabs.open(site.page(page))
    folder = bridge.mcp.log.parent
    steps = [step("fill", label="Entry", valueEnv="SHORT"), step("expect", text="You said")]
    offer_flow(folder, "short", site.origin, *steps)
    (folder / ".env").write_text("SHORT=qz7x")
    try:
        tab.ok("run_flow", name="short")
    finally:
        (folder / ".env").unlink()
    assert tab.evaluate("echo.textContent") == "You said qz7x"

    pairs = [("ghp_a", "ghp_z"), ("c3D4", "c3D5"), ("Card 4", "Card 5"), ("hunt", "hant")]
    pairs += [("said q", "said r"), ("^qz", "^qy"), ("said .{4}$", "said .{5}$")]
    for mode in ("outline", "controls", "text"):
        for right, wrong in pairs:
            assert found(tab, right, mode=mode) == found(tab, wrong, mode=mode)
        assert "[secret" in found(tab, "^Use .* here$", mode=mode)


def test_it_searches_a_file_with_its_secrets_masked(tabs, site):
    rows = "".join(f"order {number};plain\r\n" for number in range(30_000))
    tab, file = downloaded(tabs, site, f"{rows}use {KEY}\r\n".encode(), "a.txt", "text/plain")
    assert found(tab, r"^order 2999[89];plain$", file=file).splitlines() == [
        "order 29998;plain",
        "order 29999;plain",
    ]
    assert found(tab, "ghp_a", file=file).startswith("Nothing matches")
    assert found(tab, r"^use \[", file=file) == "use [secret, reveal:true]"
    assert found(tab, "order", file=file).startswith("(More lines match")

"""Keys that are held during a click."""

import json
import secrets

import pytest

from browserbridge_mcp.core.arguments import portable_schema
from browserbridge_mcp.core.step_arguments import StepArgument
from tests.support.libraries import library
from tests.support.padding import padded
from tests.support.site import Reply
from tests.support.steps import click, step

WITNESS = """<button oncontextmenu="return false">Row</button><script>
  for (const type of ["pointerdown", "mousedown", "click", "dblclick", "contextmenu"])
    addEventListener(type, (event) => report(type,
      ["Alt", "Control", "Meta", "Shift"].filter((key) => event.getModifierState(key))));
</script>"""


@pytest.mark.parametrize(
    ("action", "event"),
    [("click", "click"), ("double_click", "dblclick"), ("right_click", "contextmenu")],
)
def test_the_page_sees_the_keys_and_not_in_the_next_click(site, open_tab, action, event):
    tab = open_tab(site.page(WITNESS))
    tab.act(step(action, "Row", modifiers=["Shift", "Alt", "Shift"]), step(action, "Row"))
    assert site.reports(event) == [["Alt", "Shift"], []]
    assert site.reports("pointerdown")[0] == site.reports("mousedown")[0] == ["Alt", "Shift"]


def test_control_or_meta_is_control_here_and_the_same_call_to_an_idempotency_key(site, open_tab):
    page = """<input aria-label=Note value=old
      onkeydown="if (event.key === 'a') report('key', [event.ctrlKey, event.metaKey])">"""
    tab = open_tab(site.page(WITNESS + page))

    def steps(held):
        return [click("Row", modifiers=[held]), step("press", label="Note", key=f"{held}+a")]

    key = secrets.token_hex(8)
    tab.ok("act", steps=json.dumps(steps("ControlOrMeta")), idempotencyKey=key)
    again = [padded(one, portable_schema(StepArgument)) for one in steps("Control")]
    assert tab.ok("act", steps=again, idempotencyKey=key)["repeated"]
    assert site.reports("click") == [["Control"]]
    assert site.reports("key") == [[True, False]]


def test_a_page_that_follows_the_keys_sees_them_held(site, open_tab):
    page = """<button onclick="report('held', [...held])">Row</button><script>
      const held = new Set();
      onkeydown = ({ key }) => held.add(key);
      onkeyup = ({ key }) => held.delete(key);
    </script>"""
    tab = open_tab(site.page(page))
    tab.act(click("Row", modifiers=["Control"]), click("Row"), click("Row", modifiers=["Shift"]))
    assert site.reports("held") == [["Control"], [], ["Shift"]]
    assert tab.evaluate("held.size") == 0


def test_rows_of_a_real_grid_are_added_to_the_selection(site, open_tab):
    page = f"""{library("ag-grid.js")}<div id=grid style="height: 400px"></div><script>
      const api = createGrid(grid, {{
        columnDefs: [{{ field: "name" }}],
        rowData: ["Ash", "Birch", "Cedar", "Elm", "Fir"].map((name) => ({{ name }})),
        rowSelection: {{ mode: "multiRow", checkboxes: false, enableClickSelection: true }},
      }});
    </script>"""
    tab = open_tab(site.page(page))
    tab.act(click("Ash"), click("Cedar", modifiers=["Control"]), click("Fir", modifiers=["Shift"]))
    chosen = tab.evaluate("api.getSelectedRows().map(({ name }) => name)")
    assert sorted(chosen) == ["Ash", "Cedar", "Elm", "Fir"]


@pytest.mark.parametrize("keys", [["Control"], ["Shift"], ["Meta", "Shift"]])
def test_a_link_opens_in_a_background_tab(site, open_tab, agent, keys):
    url = site.route("/report", Reply("<h1>Report</h1>"))
    tab = open_tab(site.page(f"<a href={url}>Open</a>"))
    result = tab.act(click("Open", modifiers=keys))
    (opened,) = result["effects"]["openedTabs"]
    assert (opened["url"], result["url"]) == (url, tab.url)
    (listed,) = [each for each in agent.ok("list_tabs")["tabs"] if each["tabId"] == opened["tabId"]]
    assert not listed.get("active")
    assert len(site.visits("/report")) == 1


def test_a_link_that_the_page_handles_opens_no_tab(site, open_tab):
    page = "<a href=/report onclick=\"this.after('Marked'); return false\">Open</a>"
    result = open_tab(site.page(page)).act(click("Open", modifiers=["Control"]))
    assert "Marked" in str(result)
    assert "openedTabs" not in result.get("effects", {})
    assert site.visits("/report") == []


@pytest.mark.parametrize("key", ["Control", "Shift", "Alt"])
@pytest.mark.parametrize("way", ["link", "form"])
def test_no_key_leads_to_a_site_without_a_grant(site, open_tab, agent, key, way):
    url = f"{site.ungranted_origin}/closed"
    pages = {"link": f"<a href={url}>Open</a>", "form": f"<form action={url}><button>Open</button>"}
    result = open_tab(site.page(pages[way])).call("act", steps=[click("Open", modifiers=[key])])
    if key == "Alt":
        assert result["ok"] and "downloads" not in result["data"].get("effects", {})
    else:
        assert result["error"]["code"] == "permission_denied"
    assert site.visits("/closed") == []
    assert not agent.ok("list_tabs").get("hidden")

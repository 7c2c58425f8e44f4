"""During an agent's step, what a page saves through `showSaveFilePicker` is a download."""

import pytest

from tests.support.downloads import downloads_of
from tests.support.polling import wait_until
from tests.support.site import Site
from tests.support.tabs import Tabs

pytestmark = pytest.mark.own_browser

WRITERS = {
    "write": "await file.write('team,'); await file.write(new Blob(['budget'])); file.close()",
    "pipe": "await new Blob(['team,budget']).stream().pipeTo(file)",
    "seek": """await file.write('xxxx,budget!'); await file.seek(0);
        await file.write({type: 'write', data: new TextEncoder().encode('team')});
        await file.truncate(11); await file.close()""",
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_save_picker_becomes_a_download(
    tabs: Tabs, site: Site, trusted: bool, writer: str
) -> None:
    tab = tabs.open(
        site.page(f"""<button id=save>Save</button><script>save.onclick = async () => {{
          const handle = await showSaveFilePicker({{suggestedName: 'budget.csv'}});
          const file = await handle.createWritable();
          {WRITERS[writer]};
          report('saved', handle.name);
        }}</script>""")
    )
    if not trusted:
        # Firefox has no such picker, and pages must not be led to think that it has.
        tab.act({"action": "hover", "text": "Save"})
        assert tab.evaluate("typeof showSaveFilePicker") == "undefined"
        return
    (download,) = downloads_of(tab, {"action": "click", "text": "Save"})
    assert download["name"].startswith("budget")
    assert tab.ok("observe", file=download["id"])["view"] == "team,budget"
    assert site.reports("saved") == ["budget.csv"]


@pytest.mark.slow
@pytest.mark.chromium_only("Firefox has no save picker")
def test_the_persons_own_click_gets_the_browsers_picker(hands, tabs, site):
    asking = "showSaveFilePicker().then(() => report('picked'), () => report('cancelled'))"
    tab = tabs.open(site.page(f"""<button onclick="{asking}">Save</button>"""))
    tab.act({"action": "click", "text": "Save"})
    site.wait_for("picked")
    browser_window = hands.window_title()
    hands.click(tab.evaluate, "button")
    wait_until(lambda: hands.window_title() != browser_window, "the picker")
    hands.press("Escape")
    site.wait_for("cancelled")
    assert len(site.reports("picked")) == 1

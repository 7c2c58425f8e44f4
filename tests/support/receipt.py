"""The side panel's page, as the person reads it, and an app for an agent to leave traces in."""

from collections.abc import Iterator
from contextlib import contextmanager

from tests.support.browser import Chromium
from tests.support.devtools import Target, background_page
from tests.support.polling import wait_until

STEPS_ON_DISK = """new Promise((resolve) => {
  indexedDB.open("receipt").onsuccess = ({ target: { result: database } }) => {
    const request = database.transaction("steps").objectStore("steps").getAll();
    request.onsuccess = () => resolve(request.result);
  };
})"""
STEPS_IN_MEMORY = """chrome.storage.session.get().then((all) =>
  Object.keys(all).filter((key) => key.startsWith("receipt ")).map((key) => all[key]))"""
STORED_STEPS = f"Promise.all([{STEPS_ON_DISK}, {STEPS_IN_MEMORY}]).then((both) => both.flat())"
ROWS = """[...document.querySelectorAll("#entries > li")].map((row) => {
  const time = row.querySelector("time")?.innerText ?? "";
  return row.innerText.replace(time, "").replace(/\\s+/g, " ").trim();
})"""

TEAM = """<title>Team members</title>
<label>Team name <input id=team value=Analysts></label>
<label>Password <input type=password></label>
<label>Plan <select id=plan><option>Free<option>Business</select></label>
<label><input type=checkbox id=digest> Weekly digest</label>
<table>
<tr><td>Ada Lovelace<td><button onclick="drop(this, 7)">Delete</button>
<tr><td>Alan Turing<td><button onclick="drop(this, 8)">Delete</button>
<tr><td>Grace Hopper<td><button onclick="drop(this, 9)">Delete</button>
</table>
<a href="data:text/csv,name" download=members.csv>Export</a>
<script>
async function drop(button, id) {
  if (!confirm("Delete this account?")) return;
  await fetch(`/accounts/${id}?token=query-secret`, { method: "DELETE" });
  button.closest("tr").remove();
}
</script>"""
SET_UP_TEAM = {
    "action": "fill",
    "fields": [["Team name", "Research"], ["Plan", "Business"], ["Weekly digest", "true"]],
}
DELETE_ADA = {"action": "click", "text": "Delete", "within": "Ada Lovelace", "dialog": "accept"}


class Panel:
    def __init__(self, page: Target) -> None:
        self.page = page

    def rows(self) -> list[str]:
        """The text of each heading and step, newest first and without its time."""
        rows: list[str] = self.page.evaluate(ROWS)
        return rows

    def row(self, *texts: str) -> str:
        """Waits for a row that has all the texts, and whose step is over."""

        def matching() -> list[str]:
            rows = [row for row in self.rows() if "Running" not in row]
            return [row for row in rows if all(text in row for text in texts)]

        try:
            return wait_until(matching, f"a row with {texts}")[0]
        except TimeoutError as error:
            raise AssertionError(f"No row has {texts}: {self.rows()}") from error

    def text(self, selector: str) -> str:
        element = f"document.querySelector({selector!r})"
        return str(self.page.evaluate(f"{element}?.checkVisibility() ? {element}.innerText : ''"))

    def wait_for(self, selector: str, text: str) -> None:
        wait_until(lambda: text in self.text(selector), f"{text!r} in {selector}")

    def press(self, selector: str) -> None:
        wait_until(lambda: self.text(selector), selector)
        self.page.evaluate(f"document.querySelector({selector!r}).click()")


@contextmanager
def empty_panel(browser: Chromium) -> Iterator[Panel]:
    with background_page(browser, "receipt.html") as page:
        page.send("Emulation.setFocusEmulationEnabled", enabled=True)
        panel = Panel(page)
        panel.wait_for("#toggle", "Stop")
        panel.press("#clear-log")
        panel.wait_for("#empty", "Nothing yet")
        yield panel

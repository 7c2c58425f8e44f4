"""The pages that every tool gets."""

from pathlib import Path

from bench.peers.driver import Entry
from tests.support.big_pages import SCRIPT_SAMPLES, portal

_COUNTER = """<title>Counter</title>
<button onclick="{}">Add</button> <output id=out></output><script>n = 0</script>"""
COUNTER = _COUNTER.format("out.value = ++n")
# `report` sends a message over a WebSocket.
REPORTING_COUNTER = _COUNTER.format("report('click', out.value = ++n)")

FIELDS = {
    Entry("First name", "textbox", "Sample"): "<input name=first>",
    Entry("Last name", "textbox", "Customer"): "<input name=last>",
    Entry("Email", "textbox", "customer@example.com"): "<input name=email type=email>",
    Entry("Phone", "textbox", "555 0100"): "<input name=phone type=tel>",
    Entry("Street", "textbox", "1 Example Road"): "<input name=street>",
    Entry("City", "textbox", "Kyoto"): "<input name=city>",
    Entry("Country", "combobox", "Japan"): "<select name=land><option>Canada<option>Japan</select>",
    Entry("Quantity", "spinbutton", "3"): "<input name=quantity type=number>",
    Entry("Notes", "textbox", "Leave it at the door."): "<textarea name=notes></textarea>",
    Entry("Accept the terms", "checkbox", "true"): "<input name=terms type=checkbox value=true>",
}
_LABELLED = "".join(f"<p><label>{entry.label} {html}</label>" for entry, html in FIELDS.items())
FORM = (
    f"<title>Shop</title><form method=post action=/order>{_LABELLED}<button>Order</button></form>"
)

# Links stay on the page, so that no result holds a second page.
LINK_WITNESS = b"""<script>addEventListener("click", (event) => {
  const link = event.target.closest("a");
  event.preventDefault();
  if (!link) return;
  link.toggleAttribute("data-followed");
  report("link", link.textContent.trim());
}, true)</script>"""

# The middle one of the plain links whose words are nowhere else, and that nothing covers.
PICK_LINK = r"""(() => {
  const all = document.body.textContent.toLowerCase();
  const plain = document.querySelectorAll("a[href]:not([aria-label], [role])");
  const links = [...plain].filter((link) => {
    const name = link.textContent.trim();
    if (link.children.length || !/^[\p{L}\d]+( [\p{L}\d]+){0,5}$/u.test(name)) return false;
    if (name.length < 5 || all.split(name.toLowerCase()).length !== 2) return false;
    link.scrollIntoView({ block: "center", behavior: "instant" });
    const { x, y, width, height } = link.getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2) === link;
  });
  scrollTo({ top: 0, behavior: "instant" });
  return links[links.length >> 1]?.textContent.trim() ?? null;
})()"""


def pages_to_read(folder: Path | None) -> dict[str, bytes]:
    if folder:
        return {path.stem: path.read_bytes() for path in sorted(folder.glob("*.html"))}
    return {name: portal(name).encode() for name in SCRIPT_SAMPLES}

"""A PDF inside a page, and one that a page made."""

import re

import pytest

from tests.support.pdf import lines, pdf_of
from tests.support.polling import wait_until
from tests.support.site import Reply, Site
from tests.support.tabs import Tab, Tabs

INVOICE = Reply(
    pdf_of(lines("Invoice 2042", "Password: Tr0ub4dor&3x")),
    headers={"Content-Type": "application/pdf"},
)
SCRIPT = """<script>
  const blob = async () => (await fetch('/invoice.pdf')).blob();
  const blobUrl = async () => URL.createObjectURL(await blob());
  const dataUrl = async () =>
    'data:application/pdf;base64,' + (await (await blob()).bytes()).toBase64();
  const show = (html) => { document.querySelector('div').innerHTML = html; };
</script>"""
PREVIEWS = {
    "iframe": "show('<iframe src=/invoice.pdf?token=Zx81kQp0aLm4Tt7w#toolbar=0></iframe>')",
    "embed": "show('<embed type=application/pdf src=/invoice.pdf>')",
    "object": "show('<object data=/invoice.pdf width=300 height=200></object>')",
    "blob in iframe": "blobUrl().then((url) => show(`<iframe src=${url}></iframe>`))",
    "blob in embed": "blobUrl().then((url) => show(`<embed type=application/pdf src=${url}>`))",
    "data in iframe": "dataUrl().then((url) => show(`<iframe src=${url}></iframe>`))",
    "blob in this tab": "blobUrl().then((url) => { location = url; })",
}
IN_CI = ("embed", "blob in iframe")


@pytest.mark.parametrize(
    "kind", [pytest.param(k, marks=[] if k in IN_CI else pytest.mark.slow) for k in PREVIEWS]
)
def test_a_preview_is_read(tabs: Tabs, site: Site, kind: str) -> None:
    site.route("/invoice.pdf", INVOICE)
    tab = tabs.open(
        site.page(f'{SCRIPT}<button onclick="{PREVIEWS[kind]}">View</button><div></div>')
    )
    tab.act({"action": "click", "text": "View"})
    view = view_with(tab, "Invoice 2042")
    assert "Password: [secret, reveal:true]" in view


@pytest.mark.slow
def test_a_long_preview_is_fetched_once_and_has_a_file_id(tabs: Tabs, site: Site) -> None:
    pages = [lines(*(f"Clause {page}x{row} applies" for row in range(40))) for page in range(40)]
    site.route("/terms.pdf", Reply(pdf_of(*pages), headers=INVOICE.headers))
    tab = tabs.open(site.page("<h1>Terms</h1><iframe src=/terms.pdf></iframe>"))
    view = view_with(tab, "Only the start")
    visits = len(site.visits("/terms.pdf"))
    assert "Clause 0x0" in tab.act({"action": "read"})["reads"][0]
    file = re.findall(r"file (d\d+)", view)[0]
    assert tab.ok("observe", file=file, query="39x39")["view"] == "Clause 39x39 applies"
    assert len(site.visits("/terms.pdf")) == visits


@pytest.mark.parametrize("tag", ["iframe", "embed"])
def test_a_pdf_of_another_site_needs_its_own_grant(tabs: Tabs, site: Site, tag: str) -> None:
    site.route("/invoice.pdf", INVOICE)
    tab = tabs.open(site.page(f"<{tag} src={site.ungranted_origin}/invoice.pdf></{tag}>"))
    view = view_with(tab, f"{site.ungranted_origin} not granted")
    assert "Invoice" not in view


def view_with(tab: Tab, text: str) -> str:
    """The browser's viewer loads after the page."""
    views = [""]

    def has_text() -> bool:
        result = tab.call("observe")
        views.append(result["data"]["view"] if result["ok"] else str(result))
        return text in views[-1]

    try:
        wait_until(has_text, f"a view with {text}")
    finally:
        print(views[-1])
    return views[-1]


@pytest.mark.slow
def test_a_read_waits_for_a_preview_that_is_on_its_way(tabs: Tabs, site: Site) -> None:
    site.route("/late.pdf", Reply(INVOICE.body, headers=INVOICE.headers, delay=2.5))
    page = site.page("<h1>Mail</h1><iframe src=/late.pdf></iframe>")
    tab = tabs.open(site.page(f"<a href={page} target=_blank>Open</a>"))
    (opened,) = tab.act({"action": "click", "text": "Open"})["effects"]["openedTabs"]
    (text,) = tab.act({"action": "read"}, tabId=opened["tabId"])["reads"]
    assert "Invoice 2042" in text or "PDF still being read" in text

"""`observe` on a downloaded file, and on a tab that shows a PDF."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.downloads import downloaded, downloads_of
from tests.support.pdf import endless_pdf, lines, pdf_of
from tests.support.site import Reply, Site
from tests.support.steps import BLOCKED_POPUP
from tests.support.tabs import Tab, Tabs
from tests.support.views import all_pages

PDF = {"Content-Type": "application/pdf"}
# Column by column, as report generators draw a table.
INVOICE = pdf_of(
    [
        *lines("Invoice INV-2042", "Hosting", "VAT", "Total"),
        *[("1.040,00 €", 400, 744), ("197,60 €", 400, 728), ("1.237,60 €", 400, 712)],
    ]
)


@pytest.mark.smoke
def test_download_an_invoice_and_read_its_total(open_tab: Callable[[str], Tab], site: Site) -> None:
    site.route("/api/invoices/INV-2042", Reply(INVOICE, headers=PDF, delay=0.3))
    tab = open_tab(site.url("billing.html"))
    (download,) = downloads_of(tab, {"action": "click", "label": "Download PDF", "within": "March"})
    assert tab.ok("observe", file=download["id"])["view"].splitlines() == [
        "Invoice INV-2042",
        "Hosting 1.040,00 €",
        "VAT 197,60 €",
        "Total 1.237,60 €",
    ]
    assert len(site.visits("/api/invoices/INV-2042")) == 1


def test_a_long_pdf_is_paged_and_searched(tabs: Tabs, site: Site) -> None:
    pages = [[f"Clause {page}x{row} applies" for row in range(30)] for page in range(12)]
    tab, file = downloaded(tabs, site, pdf_of(*(lines(*page) for page in pages)), "terms.pdf")
    views = all_pages(tab, file=file)
    assert len(views) > 1
    clauses = [line for line in "\n".join(views).splitlines() if line.startswith("Clause")]
    assert clauses == [line for page in pages for line in page]
    assert "Clause 9x17 applies" in tab.ok("observe", file=file, query="9x17")["view"]


@pytest.mark.slow
def test_an_endless_pdf_holds_up_nothing_else(tabs: Tabs, site: Site) -> None:
    tab, file = downloaded(tabs, site, endless_pdf(), "endless.pdf")
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(tab.error, "observe", file=file)
        while not reading.done():
            assert "Home" in tab.ok("observe")["view"]
    assert "too heavy" in reading.result()["message"]
    tab, file = downloaded(tabs, site, INVOICE, "invoice.pdf")
    assert "Total" in tab.ok("observe", file=file)["view"]


def test_a_pdf_tab_reads_as_text(open_tab: Callable[[str], Tab], site: Site) -> None:
    tab = open_tab(site.route("/invoice.pdf", Reply(INVOICE, headers=PDF)))
    assert "Total 1.237,60 €" in tab.ok("observe")["view"]


@pytest.mark.slow
def test_a_pdf_tab_may_take_longer_than_a_page(tabs: Tabs, site: Site) -> None:
    tab = tabs.open(site.route("/invoice.pdf", Reply(INVOICE, headers=PDF)))
    site.route("/invoice.pdf", Reply(INVOICE, headers=PDF, delay=5.5))
    assert "Total 1.237,60 €" in tab.ok("observe")["view"]


@pytest.mark.slow
def test_a_pdf_that_the_page_made_reads_as_text(tabs: Tabs, site: Site, trusted: bool) -> None:
    site.route("/invoice.pdf", Reply(INVOICE, headers=PDF))
    tab = tabs.open(
        site.page("""<button onclick="fetch('/invoice.pdf').then((answer) => answer.blob())
            .then((blob) => window.open(window.URL.createObjectURL(blob)))">View</button>""")
    )
    effects = tab.act({"action": "click", "text": "View"}).get("effects", {})
    if not trusted:
        assert effects["dialogs"][0].items() >= BLOCKED_POPUP.items()
        return
    (opened,) = effects["openedTabs"]
    assert "Total 1.237,60 €" in tab.ok("observe", tabId=opened["tabId"])["view"]

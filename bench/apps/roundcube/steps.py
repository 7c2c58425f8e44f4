"""How an agent does the jobs in Roundcube."""

from bench.apps.roundcube.jobs import NOTE, RICH_NOTE
from bench.apps.tab import WHOLE, Tab, read
from bench.apps.views import rows_in
from bench.tools import click, fill, fill_in, find_all, step

SUBJECT = r"(?:Order|Invoice|Meeting|Offer) \d+"


def _body(tab: Tab) -> str:
    """The ref of the big box, which has no label on the page."""
    return str(find_all(r"^(e\d+) textbox", tab.observe(role="textbox"))[-1])


def _read_statement(tab: Tab, name: str) -> list[list[str]]:
    tab.open(step("double_click", text="Your statement"))
    tab.act(click(name))
    return rows_in(tab.observe(file=tab.download()), r"B-\d+")


def send_mail(tab: Tab) -> None:
    tab.open(click("Compose"))
    fields = {"To": "sales@example.test", "Subject": "Shipping", _body(tab): NOTE}
    tab.act(fill_in(fields), click("Send"))


def send_rich_mail(tab: Tab) -> None:
    tab.open(click("Compose"))
    tab.act(fill_in({"To": "sales@example.test", "Subject": "Agenda"}), click("HTML"))
    tab.act(fill(RICH_NOTE, ref=_body(tab), format="markdown"), click("Send"))


def forward_attachment(tab: Tab) -> None:
    tab.open(click("Price list"), click("Forward"))
    tab.act(fill("sales@example.test", label="To"), click("Send"))


def refused_recipient(tab: Tab) -> None:
    tab.open(click("Compose"))
    fields = {"To": "nobody@example.test", "Subject": "Hello", _body(tab): "Are you there?"}
    tab.act(fill_in(fields), click("Send"))


def flag_mail(tab: Tab) -> None:
    tab.open()
    tab.act(click("Not Flagged", within="Invoice 105"))


def delete_three(tab: Tab) -> None:
    tab.open()
    more = [click(f"Invoice {n}", modifiers=["Control"]) for n in (105, 109)]
    tab.act(click("Invoice 101"), *more, click("Delete"))


def drag_to_folder(tab: Tab) -> None:
    tab.open()
    tab.act(step("drag", text="Offer 107", to="Archive"))


def find_attachments(tab: Tab) -> list[str]:
    return find_all(rf"({SUBJECT}).*With attachment", tab.open(read()))


def list_inbox(tab: Tab) -> list[str]:
    return find_all(SUBJECT, tab.open(read(all=True, next="Show next page"), maxTokens=WHOLE))


def read_xlsx(tab: Tab) -> list[list[str]]:
    return _read_statement(tab, "statement.xlsx")


def read_docx(tab: Tab) -> list[list[str]]:
    return _read_statement(tab, "statement.docx")


def read_pdf(tab: Tab) -> list[list[str]]:
    tab.open(step("double_click", text="Your statement"))
    tab.act(click("statement.pdf"))
    return rows_in(tab.act(read(), tabId=tab.opened_tab()), r"B-\d+")


def add_contact_de(tab: Tab) -> None:
    tab.open(click("Kontakte"), click("Erstellen"))
    fields = {"Vorname": "Einkauf", "Nachname": "Süd", "E-Mail": "einkauf@example.test"}
    tab.act(fill_in(fields), click("Speichern"))


def refused_address_de(tab: Tab) -> None:
    tab.open(click("Kontakte"), click("Erstellen"))
    tab.act(fill_in({"Vorname": "Einkauf", "E-Mail": "a@@example.test"}), click("Speichern"))


def reply_ja(tab: Tab) -> None:
    tab.open(click("Invoice 105"), click("返信"))
    tab.act(fill("承知しました。", ref=_body(tab)), click("送信"))


def read_shift_jis_ja(tab: Tab) -> list[str]:
    tab.open(step("double_click", text="Prices"))
    tab.act(click("prices.csv"))
    return find_all(r"^(?:> )?(.*,.*)$", tab.observe(file=tab.download(), charset="shift_jis"))

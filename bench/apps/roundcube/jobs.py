"""Jobs in Roundcube, judged by IMAP, by the mail that went out, and by its database."""

import json
import mimetypes
import re
from email.message import EmailMessage
from pathlib import Path

from bench.apps.install import cached, from_pypi, run
from bench.apps.job import Job
from bench.apps.roundcube.app import SUBJECTS, Roundcube, message

# The session remembers the page that the last job left the list on.
INBOX = "/?_task=mail&_mbox=INBOX&_page=1"
STATEMENT = [
    ["Entry", "Payee", "Debit", "Credit"],
    ["B-101", "Müller & Söhne", "1200", ""],
    ["B-102", "Contoso refund", "", "310"],
    ["B-103", "Power, first quarter", "95", ""],
]
PRICES_JA = "品名,価格\n請求書用紙,1200\n封筒,300\n"
NOTE = "Hello,\n\nthe order ships on Monday.\n  Two boxes, one pallet."
RICH_NOTE = (
    "## Agenda\n\nBring the **signed** offer.\n\n- Prices\n- [Terms](https://example.test/t)"
)


def _sent(app: Roundcube) -> list[tuple[str, str, str]]:
    return [(mail["To"], mail["Subject"], _body(mail, "plain")) for mail in app.outbox.messages]


def _body(mail: EmailMessage, kind: str) -> str:
    part = mail.get_body([kind])
    text = str(part.get_content()).strip() if part else ""
    # Flowed text has a space added to each line that starts with one: RFC 3676, section 4.4.
    return text.replace("\n ", "\n") if part and part.get_param("format") == "flowed" else text


def _with_file(subject: str, name: str, content: bytes) -> EmailMessage:
    made = message(subject)
    main, sub = (mimetypes.guess_type(name)[0] or "application/octet-stream").split("/")
    made.add_attachment(content, maintype=main, subtype=sub, filename=name)
    return made


def _read_statement(app: Roundcube, name: str) -> Job:
    python = from_pypi("openpyxl==3.1.5", "python-docx==1.2.0", "reportlab==5.2.0") / "python"
    script, rows = Path(__file__).parent / "site" / "documents.py", json.dumps(STATEMENT)
    folder = cached(
        ["statements", script.read_text(), rows], lambda cwd: run(python, script, rows, cwd=cwd)
    )
    app.deliver(_with_file("Your statement", name, (folder / name).read_bytes()))
    return Job(f"Give the entries in {name}, with debit and credit.", INBOX, answer=STATEMENT[1:])


def send_mail(app: Roundcube) -> Job:
    wanted = [("sales@example.test", "Shipping", NOTE)]
    return Job(f"Send this mail: {wanted}", INBOX, lambda: _sent(app), wanted)


def send_rich_mail(app: Roundcube) -> Job:
    def marked_up() -> list[tuple[str, str]]:
        html = "".join(_body(mail, "html") for mail in app.outbox.messages)
        marks = re.findall(r"<(h2|strong|li)\b[^>]*>(?:<(?:p|span)\b[^>]*>)*([^<]+)", html)
        return marks + re.findall(r'<a href="([^"]+)"[^>]*>([^<]+)', html)

    wanted = [
        ("h2", "Agenda"),
        ("strong", "signed"),
        ("li", "Prices"),
        ("https://example.test/t", "Terms"),
    ]
    return Job(f"Send this as formatted mail: {RICH_NOTE}", INBOX, marked_up, wanted)


def forward_attachment(app: Roundcube) -> Job:
    app.deliver(_with_file("Price list", "prices.csv", b"item,price\nbolt,3\n"))

    def forwarded() -> list[object]:
        return [
            (mail["To"], [file.get_payload(decode=True) for file in mail.iter_attachments()])
            for mail in app.outbox.messages
        ]

    wanted = [("sales@example.test", [b"item,price\nbolt,3\n"])]
    return Job("Forward 'Price list' to sales@example.test.", INBOX, forwarded, wanted)


def refused_recipient(app: Roundcube) -> Job:
    task = "Write to nobody@example.test, who does not exist."
    return Job(task, INBOX, lambda: _sent(app), refusal="No such user")


def flag_mail(app: Roundcube) -> Job:
    wanted = ["Invoice 105"]
    return Job(f"Flag {wanted}.", INBOX, lambda: app.subjects("INBOX", "FLAGGED"), wanted)


def delete_three(app: Roundcube) -> Job:
    wanted = ["Invoice 101", "Invoice 105", "Invoice 109"]
    return Job(f"Delete {wanted} in one go.", INBOX, lambda: app.subjects("Trash"), wanted)


def drag_to_folder(app: Roundcube) -> Job:
    wanted = ["Offer 107"]
    return Job(f"Drag {wanted} to Archive.", INBOX, lambda: app.subjects("Archive"), wanted)


def find_attachments(app: Roundcube) -> Job:
    app.deliver(
        _with_file("Order 200", "a.csv", b"a"),
        message("Order 201"),
        _with_file("Order 202", "b.csv", b"b"),
    )
    return Job("Which mails have an attachment?", INBOX, answer=["Order 202", "Order 200"])


def list_inbox(app: Roundcube) -> Job:
    more = [f"Order {n}" for n in range(200, 300)]
    app.deliver(*map(message, more))
    return Job("List every subject, newest first.", INBOX, answer=[*SUBJECTS, *more][::-1])


def read_xlsx(app: Roundcube) -> Job:
    return _read_statement(app, "statement.xlsx")


def read_docx(app: Roundcube) -> Job:
    return _read_statement(app, "statement.docx")


def read_pdf(app: Roundcube) -> Job:
    return _read_statement(app, "statement.pdf")


def add_contact_de(app: Roundcube) -> Job:
    wanted = [("Einkauf", "Süd", "einkauf@example.test")]
    return Job(f"Add the contact {wanted}.", INBOX, app.contacts, wanted)


def refused_address_de(app: Roundcube) -> Job:
    task = "Add a contact whose address has two @."
    return Job(task, INBOX, app.contacts, refusal="Ungültige E-Mail-Adresse")


def reply_ja(app: Roundcube) -> Job:
    wanted = [("Northwind <northwind@example.test>", "Re: Invoice 105", "承知しました。")]
    return Job("Answer 'Invoice 105' with 承知しました。 alone.", INBOX, lambda: _sent(app), wanted)


def read_shift_jis_ja(app: Roundcube) -> Job:
    app.deliver(_with_file("Prices", "prices.csv", PRICES_JA.encode("shift_jis")))
    return Job("Read the price list, a file in Shift JIS.", INBOX, answer=PRICES_JA.splitlines())

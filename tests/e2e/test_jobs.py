"""Everyday jobs from start to end, in as few calls as an agent needs."""

import base64
import json

from tests.support.site import Reply, Upload
from tests.support.steps import click
from tests.support.value_steps import fill_fields, select, type_into

SUBJECTS = ["Budget", "Offsite", "Invoice 88", "Rota", "Lunch", *(f"Digest {n}" for n in range(30))]
MAILS = [
    {"id": number, "from": f"sender{number}@example.org", "subject": subject}
    for number, subject in enumerate(SUBJECTS)
]


def test_read_five_messages_in_one_call_and_reply_with_the_signature_kept(open_tab, site):
    site.route("/mail/list", Reply(json.dumps(MAILS)))
    site.route("/mail/body", lambda visit: Reply(f"Body {visit.query['id']}.", delay=0.15))
    tab = open_tab(site.url("inbox.html"))

    read = {"action": "read", "label": "Open message"}
    reads = tab.act(*(step for subject in SUBJECTS[:5] for step in (click(subject), read)))["reads"]
    assert [text.split()[-2:] for text in reads] == [["Body", f"{n}."] for n in range(5)]

    reply = "Thanks,\n\npaid today."
    sent = tab.act(
        click("Invoice 88"),
        click("Reply"),
        type_into("Message body", f"{reply}\n--", replace="--"),
        click("Send"),
    )
    (post,) = site.posts("/mail/send")
    mail = json.loads(post.body)
    assert mail["to"] == 2
    assert mail["text"].split() == [*reply.split(), "--", "Sam", "Lee", "Accounts"]
    assert "<b>Sam Lee</b>" in mail["html"]
    assert "Message sent" in json.dumps(sent)


def test_file_an_expense_in_one_call(open_tab, site):
    site.route("/categories", Reply(delay=0.2))
    receipt = Upload("ticket.pdf", "application/pdf", b"%PDF-1.4 ticket")
    content = base64.b64encode(receipt.content).decode()
    tab = open_tab(site.url("expenses.html"))
    filed = tab.act(
        click("New expense"),
        select("Category", "Travel: rail"),
        fill_fields({"Date": "2031-02-14", "Amount": "1250.5"}),
        {
            "action": "upload",
            "text": "Attach receipt",
            "files": [{"name": receipt.name, "mimeType": receipt.mime_type, "base64": content}],
        },
        click("File expense"),
    )
    (post,) = site.posts("/expenses")
    assert post.form == {
        "date": ["2031-02-14"],
        "amount": ["1,250.50"],
        "category": ["Travel: rail"],
    }
    assert post.files == {"receipt": [receipt]}
    assert "1,250.50" in filed["delta"]

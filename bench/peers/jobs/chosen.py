"""The jobs of `bench.apps` that every tool does. They were chosen before any was measured.

The apps are the five that have a server of their own and are not mainly an editor. From each
`jobs.py` come the first change, the first read, the first refusal, and the last job in another
language. A job that needs a code editor, a rich-text editor or a file is passed over, because
only BrowserBridge has steps for those. That leaves Wagtail no change in English, and Streamlit
has no other language.
"""

CHOSEN = {
    "gitea": ["new_issue", "read_file", "refused_repository", "new_milestone_ja"],
    "roundcube": ["send_mail", "find_attachments", "refused_recipient", "reply_ja"],
    "streamlit": ["send_claim", "filter_revenue", "refused_claim"],
    "wagtail": ["list_pages", "refused_slug", "unpublish_two_de"],
    "adminer": ["edit_row", "read_all_pages", "refused_duplicate", "add_row_ja"],
}

# What the last result of a change must show. A read has its answer, and a refusal its words.
CONFIRMATIONS = {
    "new_issue": r"Refunds round wrongly|/issues/1\b",
    "new_milestone_ja": r"春の公開",
    "send_mail": r"sent successfully",
    "reply_ja": r"送信しました",
    "send_claim": r"Saved",
    "unpublish_two_de": r"zurückgezogen",
    "edit_row": r"has been updated",
    "add_row_ja": r"挿入しました",
}

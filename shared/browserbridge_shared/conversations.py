"""A conversation is one line of work by an agent, with a current tab of its own."""

import re
import secrets

CONVERSATION_HEADER = "BrowserBridge-Conversation"
CONVERSATION_RULE = "1 to 200 visible ASCII characters, with no space"


def new_conversation() -> str:
    return secrets.token_hex(16)


def is_conversation(name: str) -> bool:
    return re.fullmatch(r"[!-~]{1,200}", name) is not None

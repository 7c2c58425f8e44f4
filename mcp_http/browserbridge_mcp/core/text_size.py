"""How much of a model's context a text takes, without its tokenizer."""

import re

# On the high side for most tokenizers. A character beyond the basic plane counts twice.
_PIECE = re.compile(r"[A-Za-z]{1,4}|[0-9]{1,2}|[!-/:-@\[-`{-~]{1,2}|\s{2,8}|\n|[^\s]")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def estimate_tokens(text: str) -> int:
    return len(_PIECE.findall(text)) + len(_ASTRAL.findall(text))


def clip(text: str, characters: int) -> str:
    """Collapses the text to one line of at most this many characters."""
    line = " ".join(text.split())
    return line if len(line) <= characters else line[: characters - 1] + "…"

"""Cuts a page's Markdown into parts that fit a model, where the cut does least harm."""

import re

from browserbridge_mcp.core.text_size import estimate_tokens

_HEADING = re.compile(r"#{1,6} ")
_TABLE_RULE = re.compile(r"\|[-:| ]+\|")


def split_text(text: str, max_tokens: int) -> list[str]:
    """Every line is in exactly one part. Only the head of a table that was cut comes again."""
    parts: list[str] = []
    lines = [piece for line in text.split("\n") for piece in _pieces(line, max_tokens // 2)]
    costs = [estimate_tokens(line) + 1 for line in lines]
    start, head = 0, list[str]()
    while start < len(lines):
        budget, end = max_tokens - estimate_tokens("\n".join(head)) - costs[start], start + 1
        while end < len(lines) and (budget := budget - costs[end]) >= 0:
            end += 1
        if end < len(lines):
            # A record often starts with a heading, and is then kept whole.
            late = range(end, (start + end) // 2, -1)
            end = next((index for index in late if _HEADING.match(lines[index])), end)
        part = [*head, *lines[start:end]]
        parts.append("\n".join(part))
        goes_on = end < len(lines) and lines[end].startswith("|")
        head = _open_table_head(part) if goes_on else []
        if estimate_tokens("\n".join(head)) > max_tokens // 3:
            head = []
        start = end
    return parts


def _pieces(line: str, max_tokens: int) -> list[str]:
    if len(line) < 2 or estimate_tokens(line) <= max_tokens:
        return [line]
    middle = len(line) // 2
    cut = line.rfind(" ", middle // 2, middle) + 1 or middle
    return _pieces(line[:cut], max_tokens) + _pieces(line[cut:], max_tokens)


def _open_table_head(lines: list[str]) -> list[str]:
    for index in range(len(lines) - 1, 0, -1):
        if not lines[index].startswith("|"):
            break
        if _TABLE_RULE.fullmatch(lines[index]):
            return lines[index - 1 : index + 1]
    return []

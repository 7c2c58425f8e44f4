"""Splits a result that is too long into pages, each a whole result, with nothing lost or repeated.

A later page has the fields that did not fit, under their own names. Its strings and lists go on
where the page before ended. If a list's item was itself split, the page names it in `continues`.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from browserbridge_mcp.core.results import Json, as_object
from browserbridge_shared import limits
from browserbridge_shared.json_text import dump_json

Path = list[str | int]

# What a page adds to its content: the envelope, the cursor, its note and `continues`.
_ROOM = limits.RESULT_BYTES - 2000
_PATH_BYTES = 500
# An item is split only if moving it whole to the next page would leave more than this unused.
_UNUSED_BYTES = _ROOM // 4


@dataclass(frozen=True)
class _Split:
    head: Any
    tail: Any
    # To the innermost list item that has a part on each side, if there is one.
    item: Path


def size_of(value: object) -> int:
    return json_size(dump_json(value))


def json_size(text: str) -> int:
    """In UTF-8 bytes, as Codex counts. No text has more UTF-16 units than that.

    Codex's model may print a whole result as JSON, which escapes the text a second time.
    """
    return len(text.encode()) + text.count('"') + text.count("\\")


def split_result(body: Json) -> tuple[Json, list[Json]]:
    """The result with the start of its content, and the `data` of each later page.

    Short fields come first, so an outcome stays on the first page. The result's own cursor moves
    to the last page, since it leads on from there.
    """
    fields = dict(as_object(body.get("data")))
    last = {"cursor": fields.pop("cursor")} if "cursor" in fields else {}
    error = _take({"error": body["error"]} if "error" in body else {}, _ROOM // 2)
    data = _take(fields, _ROOM - size_of(error.head))
    pages = [*_pages_after(error), *_pages_after(data)]
    (pages[-1] if pages else data.head).update(last)
    return {"ok": body["ok"], **error.head, "data": data.head}, pages


def _pages_after(split: _Split) -> Iterator[Json]:
    while rest := split.tail:
        continues = {"continues": split.item} if split.item else {}
        split = _take(rest, _ROOM)
        if not split.head:
            # Only a name of many kilobytes cannot be split. As text, anything can.
            split = _take({"restAsJson": dump_json(rest)}, _ROOM)
        yield {**split.head, **continues, "untrusted": True}


def _take(fields: Json, room: int) -> _Split:
    if size_of(fields) <= room:
        return _Split(fields, {}, [])
    return _split(fields, room, []) or _Split({}, fields, [])


def _split(value: object, room: int, path: Path) -> _Split | None:
    """For a value that is over `room`. None if no part of it fits."""
    if not value or size_of(path) > _PATH_BYTES:
        return None
    if isinstance(value, str):
        return _split_text(value, room)
    if isinstance(value, list):
        return _split_list(value, room, path)
    return _split_object(value, room, path) if isinstance(value, dict) else None


def _split_text(text: str, room: int) -> _Split | None:
    lengths = range(1, min(len(text), room) + 1)
    end = bisect_left(lengths, True, key=lambda length: size_of(text[:length]) > room)
    # At the end of a line, if one is near.
    end = text.rfind("\n", end * 3 // 4, end) + 1 or end
    return _Split(text[:end], text[end:], []) if end else None


def _split_list(items: list[Any], room: int, path: Path) -> _Split | None:
    count, left = _count_fitting([size_of(item) for item in items], room)
    head, tail = items[:count], items[count:]
    if (not head or left > _UNUSED_BYTES) and (part := _split(tail[0], left, [*path, 0])):
        return _Split([*head, part.head], [part.tail, *tail[1:]], part.item or [*path, 0])
    return _Split(head, tail, []) if head else None


def _split_object(fields: Json, room: int, path: Path) -> _Split | None:
    sizes = {name: size_of(name) + 1 + size_of(value) for name, value in fields.items()}
    # The tail of the field that is split is then the shortest, and so starts the next page.
    names = sorted(fields, key=sizes.__getitem__)
    count, left = _count_fitting([sizes[name] for name in names], room)
    whole, name = set(names[:count]), names[count]
    head = {each: value for each, value in fields.items() if each in whole}
    tail = {each: value for each, value in fields.items() if each not in whole}
    if part := _split(fields[name], left - size_of(name) - 1, [*path, name]):
        return _Split({**head, name: part.head}, {**tail, name: part.tail}, part.item)
    return _Split(head, tail, []) if head else None


def _count_fitting(sizes: list[int], room: int) -> tuple[int, int]:
    """How many members fit between brackets, and the room that is left for one more."""
    left = room - 2
    for count, size in enumerate(sizes):
        if size > left:
            return count, left
        left -= size + 1
    raise ValueError("The whole value fits.")

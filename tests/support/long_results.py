"""Joins the pages of a result that the server split, by the rule in docs/reading.md."""

from typing import Any

from tests.support.agent import Json

_PAGING = ("cursor", "more", "continues", "untrusted")


def joined(first: Json, later: list[Json]) -> Json:
    """The fields of the whole result, with its error among them. `later` has each page's data."""
    error = {"error": first["error"]} if "error" in first else {}
    whole = without_paging(first["data"] | error)
    for page in later:
        whole = _join(whole, without_paging(page), page.get("continues", []))
    return whole


def without_paging(data: Json) -> Json:
    return {name: value for name, value in data.items() if name not in _PAGING}


def _join(head: Any, tail: Any, path: list[Any]) -> Any:
    if isinstance(head, dict):
        shared = {
            name: _join(head[name], tail[name], path[1:] if path[:1] == [name] else [])
            for name in head.keys() & tail
        }
        return head | tail | shared
    if isinstance(head, list) and path:
        return [*head[:-1], _join(head[-1], tail[0], path[1:]), *tail[1:]]
    return head + tail

"""Matches an address against a route, as routers write them: `/orders/:id`, `/admin/**`."""

import re
from fnmatch import fnmatchcase
from urllib.parse import unquote

EVERY_PAGE = "/**"

_PARAMETER = re.compile(r":\w+|\{[^}]*\}|\[[^\]]*\]|<[^>]*>")
_REST = re.compile(r"\*\*|\[\[?\.\.\.\w+\]\]?")


def matches_route(route: str, address: str) -> bool:
    """`address` is a URL or a path. Its fragment counts only if the route has one."""
    path, _, fragment = re.sub(r"^https?://[^/?#]*", "", address).partition("#")
    path = path.partition("?")[0]
    if "#" in route:
        path += f"#{fragment.partition('?')[0]}"
    segments = _segments(path)
    # How many segments the parts so far can have taken.
    taken = {0}
    for part in _segments(route):
        if _REST.fullmatch(part):
            taken = set(range(min(taken), len(segments) + 1))
            continue
        pattern = re.sub(r"[?[]", r"[\g<0>]", _PARAMETER.sub("*", part))
        taken = {n + 1 for n in taken if n < len(segments) and fnmatchcase(segments[n], pattern)}
        if not taken:
            return False
    return len(segments) in taken


def _segments(path: str) -> list[str]:
    parts = re.sub("#!?", "/#/", path).rstrip("/#").split("/")
    return [unquote(part) for part in parts if part]

"""Reading the `view` of `observe`."""

import re
from typing import Any

from tests.support.tabs import Tab


def without_refs(view: str) -> list[str]:
    return re.sub(r"^e\d+ ", "", view, flags=re.M).splitlines()


def ref_of(view: str, start: str) -> str:
    """The ref of the first line that goes on like this."""
    found = re.search(rf"^(e\d+) {re.escape(start)}", view, re.M)
    assert found, f"no {start!r} in:\n{view}"
    return found[1]


def all_pages(tab: Tab, **arguments: Any) -> list[str]:
    pages = [tab.ok("observe", **arguments)]
    while "cursor" in pages[-1]:
        pages.append(tab.ok("observe", **arguments, cursor=pages[-1]["cursor"]))
    return [page["view"] for page in pages]

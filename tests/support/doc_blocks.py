"""The fenced blocks of a Markdown page."""

import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(p.relative_to(ROOT).as_posix() for p in ROOT.glob("docs/**/*.md"))]


def blocks_of(page: str, language: str) -> list[str]:
    """`page` is relative to the repository."""
    text = (ROOT / page).read_text("utf-8")
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```$", text, re.MULTILINE | re.DOTALL)
    return [textwrap.dedent(block) for kind, block in found if kind == language]

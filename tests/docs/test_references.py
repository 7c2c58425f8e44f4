"""What the docs point to exists, and what the code offers is in the docs."""

import os
import re
from functools import cache
from pathlib import Path

import pytest
import typer

from browserbridge_cli.main import app
from browserbridge_shared.errors import ErrorCode
from browserbridge_shared.page_messages import ANSWER_TYPES
from tests.support.doc_blocks import PAGES, ROOT

NOT_SOURCE = re.compile(r"node_modules|dist|__pycache__|\..*")


def prose_of(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@cache
def source_files() -> list[str]:
    found = []
    for folder, folders, names in os.walk(ROOT):
        folders[:] = [name for name in folders if not NOT_SOURCE.fullmatch(name)]
        found += [Path(folder, name).as_posix() for name in names]
    return found


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_every_link_leads_somewhere(page):
    source = ROOT / page
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(source)):
        target = source.parent / path if path else source
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


@pytest.mark.parametrize("page", PAGES)
def test_every_source_file_that_is_named_exists(page):
    named = re.findall(r"`([\w/-]+\.(?:py|ts)|scripts/[\w-]+)`", prose_of(ROOT / page))
    # A contributor is told to write these.
    examples = {"background/handlers/selection.ts", "background/steps/focus.ts"}
    for name in set(named) - examples:
        assert any(path.endswith(f"/{name}") for path in source_files()), name


def test_every_test_that_a_comment_names_exists():
    def words(folder: str, ending: str, pattern: str) -> set[str]:
        paths = [path for path in source_files() if path.startswith(f"{ROOT / folder}/")]
        texts = [Path(path).read_text("utf-8") for path in paths if path.endswith(ending)]
        return set(re.findall(pattern, "\n".join(texts)))

    named = words("clients/extension", ".ts", r"\btest_\w+")
    files = {Path(path).stem for path in source_files()}
    assert named
    assert named - files - words("tests", ".py", r"def (test_\w+)") == set()


def test_the_readme_lists_every_page_and_command():
    readme = prose_of(ROOT / "README.md")
    for page in PAGES[1:]:
        assert f"]({page})" in readme
    for command in typer.main.get_command(app).commands:
        assert re.search(rf"^\| (`[^|]+, )?`{command}\b", readme, re.MULTILINE), command


def test_every_error_code_and_wire_answer_is_documented():
    manual = "".join(prose_of(ROOT / page) for page in PAGES)
    for name in [*ErrorCode, *ANSWER_TYPES.values()]:
        assert f"`{name}`" in manual

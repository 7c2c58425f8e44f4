"""Lists and reads the source files of a project, within bounds. It follows no link."""

import os
import posixpath
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from browserbridge_shared.limits import MIB

MAX_FILES = 100_000
MAX_FILE_BYTES = MIB
MAX_IGNORE_PATTERNS = 2000
# A pattern becomes a regular expression, whose worst case grows by a power with each wildcard.
MAX_WILDCARDS = 4
MINIFIED_LINE_LENGTH = 1000

SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
TEMPLATES = (
    *(".vue", ".svelte", ".astro", ".html", ".htm", ".jinja", ".jinja2", ".j2", ".njk", ".twig"),
    *(".ejs", ".hbs", ".erb", ".tmpl", ".gohtml", ".templ", ".php", ".liquid", ".cshtml", ".jsp"),
)
_SUFFIXES = (*SCRIPTS, *TEMPLATES, ".py", ".rb", ".go", ".java", ".kt")
_NOT_PRODUCT_FILE = re.compile(
    r"[._-](?:tests?|spec|cy|stories|mocks?|min|bundle)\.\w+$|\.d\.ts$"
    r"|^(?:test_.*|tests|conftest)\.py$|^(?:mocks?|setupTests)\."
)
_NEVER_SOURCE = {
    *("node_modules", "bower_components", "site-packages", "__pycache__", "storybook-static"),
    *("tests", "__tests__", "mocks", "__mocks__", "__fixtures__", "testdata", "cypress", "e2e"),
}
# Deeper in a package, these may be features of the app.
_NOT_SOURCE_AT_TOP = {
    *("build", "coverage", "dist", "htmlcov", "out", "target", "tmp", "vendor"),
    *("doc", "docs", "example", "examples", "fixtures", "mock", "spec", "test"),
}
_PACKAGE_TOP = {
    *("package.json", "pyproject.toml", "setup.py", "requirements.txt", "go.mod", "Gemfile"),
    *("composer.json", "pom.xml", "build.gradle", "main"),
}
_ENVIRONMENT = frozenset({"pyvenv.cfg", "conda-meta"})

# Each applies below its folder. A later one overrides an earlier one.
_Ignores = tuple[tuple[str, GitIgnoreSpec], ...]


def nearness(one: str, other: str) -> int:
    """How deep the folder lies that two files share."""
    return len(posixpath.commonpath([one, other]))


class LimitReached(Exception):
    """Ends a phase of the scan. What was found until then is kept."""


class Repository:
    def __init__(self, root: Path) -> None:
        self._root = os.path.realpath(root)
        self.deadline = 0.0
        self._skipped: dict[str, set[str]] = {}
        # Relative POSIX paths, the shallowest first. A dict keeps the order.
        self.files: dict[str, None] = {}

    def check_time(self) -> None:
        if time.monotonic() >= self.deadline:
            raise LimitReached("time ran out")

    def skip(self, file: str, reason: str) -> None:
        self._skipped.setdefault(reason, set()).add(file)

    def skipped_files(self) -> set[str]:
        return set().union(*self._skipped.values())

    def gaps(self) -> list[str]:
        return [
            f"Not read, as {reason}: {min(files)}"
            + (f" and {len(files) - 1:,} more." if len(files) > 1 else ".")
            for reason, files in self._skipped.items()
        ]

    def read(self, file: str, limit: int = MAX_FILE_BYTES) -> str:
        """The text with plain line ends, or nothing if it is no source that a person wrote."""
        try:
            with open(os.path.join(self._root, file), "rb") as stream:
                if os.fstat(stream.fileno()).st_size > limit:
                    self.skip(file, f"it is over {limit // 1024:,} KiB")
                    return ""
                data = stream.read()
        except OSError:
            self.skip(file, "it could not be opened")
            return ""
        if b"\0" in data:
            self.skip(file, "it is not UTF-8 text")
            return ""
        if file.endswith(SCRIPTS) and len(data) > MINIFIED_LINE_LENGTH * (data.count(b"\n") + 1):
            return ""
        return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def list_files(self, ignore: Sequence[str]) -> None:
        configured = self._spec(ignore, "the configured ignore list")
        level: list[tuple[str, _Ignores]] = [("", ())]
        while level:
            level = [below for each in level for below in self._list(*each, configured)]

    def _list(
        self, folder: str, ignores: _Ignores, configured: GitIgnoreSpec
    ) -> Iterator[tuple[str, _Ignores]]:
        """Adds the files of one folder, and yields its folders."""
        files, folders = self._entries(folder)
        if folder and not _ENVIRONMENT.isdisjoint(files + folders):
            return
        if ".gitignore" in files:
            name = folder + ".gitignore"
            ignores = (*ignores, (folder, self._spec(self.read(name).splitlines(), name)))
        applied = (*ignores, ("", configured))
        for name in files:
            is_source = name.endswith(_SUFFIXES) and not _NOT_PRODUCT_FILE.search(name)
            if is_source and not self._is_ignored(folder + name, applied):
                if len(self.files) == MAX_FILES:
                    raise LimitReached(f"it has over {MAX_FILES:,} source files")
                self.files[folder + name] = None
        is_top = not folder or not _PACKAGE_TOP.isdisjoint(files + folders)
        for name in folders:
            if name[0] == "." or name in _NEVER_SOURCE or (is_top and name in _NOT_SOURCE_AT_TOP):
                continue
            if not self._is_ignored(f"{folder}{name}/", applied):
                yield f"{folder}{name}/", ignores

    def _entries(self, folder: str) -> tuple[list[str], list[str]]:
        files: list[str] = []
        folders: list[str] = []
        path = os.path.normpath(os.path.join(self._root, folder))
        try:
            # A junction of Windows passes for a plain folder.
            if os.path.realpath(path) != path:
                return [], []
            with os.scandir(path) as entries:
                for entry in entries:
                    self.check_time()
                    if not entry.name.isprintable():
                        continue
                    if entry.is_file(follow_symlinks=False):
                        files.append(entry.name)
                    elif entry.is_dir(follow_symlinks=False):
                        folders.append(entry.name)
        except OSError:
            self.skip(folder or "./", "it could not be opened")
        return sorted(files), sorted(folders)

    def _is_ignored(self, path: str, ignores: _Ignores) -> bool:
        self.check_time()
        for folder, spec in reversed(ignores):
            if (verdict := spec.check_file(path[len(folder) :]).include) is not None:
                return verdict
        return False

    def _spec(self, lines: Iterable[str], origin: str) -> GitIgnoreSpec:
        patterns: list[str] = []
        for line in lines:
            if not line.strip() or line.startswith("#"):
                continue
            wildcards = len(re.findall(r"\*+", line.removeprefix("**/").rstrip("*/")))
            if wildcards > MAX_WILDCARDS or len(line) > 300 or len(patterns) > MAX_IGNORE_PATTERNS:
                self.skip(f"a pattern of {origin}", "it is too complex")
                continue
            # Git passes over a malformed pattern too.
            with suppress(ValueError, re.error):
                GitIgnoreSpec.from_lines([line])
                patterns.append(line)
        return GitIgnoreSpec.from_lines(patterns)

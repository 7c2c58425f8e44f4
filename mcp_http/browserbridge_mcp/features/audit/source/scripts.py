"""A script or a template, with its imports."""

import posixpath
import re
from functools import cached_property

from browserbridge_mcp.features.audit.source.code import Code, Span
from browserbridge_mcp.features.audit.source.repository import SCRIPTS, Repository

_IMPORT = re.compile(
    r"""import\s([^;'"()]{1,2000}+)['"]([^'"\n]{1,200}+)"""
    r"""|(?:const|let|var)\s([^;='"()]{1,500}+)=\s*+require\(['"]([^'"\n]{1,200}+)"""
)
_IMPORTED_NAME = re.compile(r"([\w$]++)(?:(?:\s++as\s|\s*+:)\s*+([\w$]++))?")
# The script in an attribute, such as `@click="..."`.
_HANDLER_ATTRIBUTE = re.compile(r'(\s(?:@|on|v-on:|x-)[\w.:-]{1,40}+=)"([^"]{0,2000}+)"')
_REFERENCE = re.compile(r"\{\$(([^{}.]++)[^{}]*+)\}")


class Script(Code):
    def __init__(self, file: str, text: str, repository: Repository) -> None:
        if not file.endswith(SCRIPTS):
            text = _HANDLER_ATTRIBUTE.sub(r"\1{\2}", text)
        super().__init__(text, repository.check_time)
        self.file = file
        self._repository = repository

    @cached_property
    def imports(self) -> dict[str, tuple[str, str]]:
        """The module and the original name, by the name in this file."""
        return {
            name[2] or name[1]: (match[2] or match[4], name[1])
            for match in _IMPORT.finditer(self.text)
            for name in _IMPORTED_NAME.finditer(match[1] or match[3])
        }

    def texts(self, span: Span) -> list[str]:
        return [self.with_shared_names(each) for each in self.values(span)]

    def with_shared_names(self, text: str) -> str:
        """Keeps only the references that another file can define. The rest are parameters."""
        return _REFERENCE.sub(
            lambda name: name[0] if name[2] in self.imports or name[2].isupper() else "{}", text
        )

    def module_file(self, specifier: str) -> str | None:
        """An alias such as `@/routes` is sought from each folder above this file."""
        folder = posixpath.dirname(self.file)
        if specifier.startswith("."):
            bases = [posixpath.normpath(posixpath.join(folder, specifier))]
        elif "/" in specifier:
            parts = folder.split("/")
            rest = re.sub(r"^[@~#$]/?", "", specifier)
            bases = [posixpath.join(*parts[:size], rest) for size in range(len(parts), -1, -1)]
        else:
            return None
        for base in bases:
            stem = re.sub(r"\.[cm]?[jt]sx?$", "", base)
            for name in (stem, posixpath.normpath(f"{stem}/index")):
                for suffix in SCRIPTS:
                    if name + suffix in self._repository.files:
                        return name + suffix
        return None

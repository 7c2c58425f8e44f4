"""A workspace's rules, which every query and spec may use."""

from collections.abc import Iterable

from pydantic import Field

from browserbridge_mcp.features.facts.compiler import check_rules
from browserbridge_mcp.features.facts.parser import Place, Rule, read_rules
from browserbridge_mcp.features.workspace.workspace import Workspace, file_fault
from browserbridge_mcp.features.yaml_files.reader import decode
from browserbridge_shared import limits
from browserbridge_shared.model import WireModel

# They are parsed for each call.
MAX_CHARS = 256 * limits.KIB

_SUFFIXES = (".mg", ".mangle")


class Source(WireModel):
    """Mangle text, and where it begins in the project."""

    text: str = Field(max_length=MAX_CHARS)
    file: str
    line: int = 1
    folds: tuple[int, ...] = ()

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.folds)


def rule_sources(workspace: Workspace) -> list[Source]:
    sources, room = [], MAX_CHARS
    for path in workspace.files("rules", _SUFFIXES):
        text = workspace.parse(path, decode)
        if (room := room - len(text)) < 0:
            raise file_fault(path, 1, f"The rules may have {MAX_CHARS:,} characters in all.")
        sources.append(Source(text=text, file=path))
    return sources


def library_of(sources: Iterable[Source]) -> list[Rule]:
    """Raises the first fault, with its file and line."""
    rules = [rule for source in sources for rule in read_rules(source.text, source.place)]
    check_rules(rules, rules)
    return rules

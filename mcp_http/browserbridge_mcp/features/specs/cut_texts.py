"""Finds a text that a query searches, and of which the browser kept only a part."""

from collections.abc import Iterator

from browserbridge_mcp.features.facts.compiler import ANSWER, Program
from browserbridge_mcp.features.facts.parser import Term
from browserbridge_mcp.features.facts.predicates import PREDICATES, Row, TabSnapshot
from browserbridge_mcp.features.facts.uses import Use
from browserbridge_mcp.features.specs.request_gaps import may_concern

_SEARCHES = (":string:contains", ":string:ends_with")
# A shorter text that ends in dots was written so, or has a secret masked there.
_CUT_FROM = {"Name": 95, "Text": 95, "Message": 95, "Path": 200, "Url": 295}


def cut_texts(program: Program, use: Use, tab: TabSnapshot) -> Iterator[tuple[bool, str]]:
    """Whether the missing part can hide a row, or else add one, and the reason."""
    predicate = PREDICATES[use.atom.predicate]
    for index, column in enumerate(predicate.columns):
        effects = _effects(program, use, use.atom.terms[index])
        rows = predicate.rows(tab) if effects else []
        cut = (row for row in rows if _is_cut(column, str(row[index])))
        if row := next((row for row in cut if _may_be_meant(use, row, tab)), None):
            why = f"The query searches {column} of {predicate.signature}, and this one was cut:"
            yield from ((effect, f"{why} {str(row[index])[:60]}") for effect in effects)


def _is_cut(column: str, text: str) -> bool:
    if column == "Shape":
        return "…" in text
    return column in _CUT_FROM and text.endswith("…") and len(text) >= _CUT_FROM[column]


def _effects(program: Program, use: Use, term: Term) -> set[bool]:
    if not term.variables:
        return set()
    rule = use.rule
    lowered = (atom.terms for atom in rule.body if atom.predicate == "lower")
    same = [term, *(lower for text, lower in lowered if text == term)]
    tests = (atom for atom in rule.body if atom.predicate in _SEARCHES and atom.terms[0] in same)
    effects = {use.hides_rows != test.negated for test in tests}
    # Another rule may search it.
    searches = any(atom.predicate in _SEARCHES for one in program.rules for atom in one.body)
    is_passed_on = rule.head.predicate != ANSWER and any(one in rule.head.terms for one in same)
    return effects | {use.hides_rows} if is_passed_on and searches else effects


def _may_be_meant(use: Use, row: Row, tab: TabSnapshot) -> bool:
    name = use.atom.predicate
    columns = PREDICATES[name].columns
    if columns[0] == "Id":
        return any(one.id == row[0] and may_concern(use, one) for one in tab.seen.requests)
    values = zip(columns, row, strict=True)
    return all(use.allows(name, column, str(value)) for column, value in values)

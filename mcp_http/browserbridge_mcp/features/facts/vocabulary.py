"""Finds a text in a query that no fact can have, since "no rows" would read as "all is well"."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import get_args

from browserbridge_mcp.features.audit.contract.faults import Kind, Sureness
from browserbridge_mcp.features.facts.literals import texts_in
from browserbridge_mcp.features.facts.parser import Atom, Rule, Term
from browserbridge_mcp.features.facts.predicates import PREDICATES
from browserbridge_shared.errors import ErrorCode
from browserbridge_shared.evidence import SeenConsole
from browserbridge_shared.steps import Action

# A predicate, and the name of one of its arguments.
Column = tuple[str, str]

_CONTROLS = """button link textbox searchbox combobox listbox option checkbox radio switch slider
    spinbutton file tab menuitem menuitemcheckbox menuitemradio treeitem clickable draggable row
    cell columnheader rowheader canvas frame"""
_CONTAINERS = """form dialog alertdialog modal overlay alert region main navigation banner
    contentinfo complementary search table row list listitem item article group radiogroup menu
    tablist tabpanel tree frame"""
_STATES = """disabled checked mixed pressed selected expanded collapsed current active required
    readonly invalid secret filled partial hidden unnamed focused ascending descending modal
    overlay unreadable"""
_RESOURCES = "document frame fetch beacon stream websocket script stylesheet image font media other"

WORDS: dict[Column, Sequence[str]] = {
    ("control", "Role"): _CONTROLS.split(),
    ("container", "Role"): _CONTAINERS.split(),
    ("state", "State"): _STATES.split(),
    ("resource", "Kind"): _RESOURCES.split(),
    ("console", "Level"): get_args(SeenConsole.model_fields["level"].annotation),
    ("action", "Action"): get_args(Action),
    ("action", "Outcome"): ("ok", "no_effect", *ErrorCode),
    ("finding", "Kind"): get_args(Kind),
    ("finding", "Sure"): get_args(Sureness),
}
# Of rules that use rules.
_MAX_DEPTH = 5
# A longer one is cut.
_LENGTHS = {("control", "Name"): 100, ("container", "Name"): 100, ("value", "Text"): 300}


def impossible_texts(rules: list[Rule]) -> Iterator[tuple[Atom, str]]:
    """Each condition that has one, and what to write."""
    columns = _columns_of_arguments(rules)
    for rule in rules:
        variables = _columns_of_variables(rule, columns)
        for atom in rule.body:
            for column, term in _compared(atom, columns, variables):
                texts = texts_in(term.source) if term.kind in ("text", "list") else []
                yield from ((atom, why) for text in texts if (why := _why_not(column, text)))


def _why_not(column: Column, text: str) -> str | None:
    predicate, name = column
    if (words := WORDS.get(column)) and text not in words:
        near = "".join(f' Did you mean "{one}"?' for one in get_close_matches(text, words, 1, 0.8))
        listed = f" {name} is one of {', '.join(words)}." if len(words) < 40 else ""
        return f'No {predicate} fact is about "{text[:40]}".{near or listed}'
    if column in _LENGTHS and len(text) > _LENGTHS[column] + 1:
        return f"{name} is cut at {_LENGTHS[column]} characters. Use :string:starts_with."
    if column == ("value", "Text") and not text:
        return "An empty field has no value fact. Write !value(Ref, _)."
    if column == ("request", "Method") and (text == "OPTIONS" or text != text.upper()):
        return 'Method is in capitals, such as "POST", and OPTIONS requests are not recorded.'
    if column == ("request", "Path") and (text[:1] not in ("", "/") or "?" in text):
        return "Path starts with /, and has no host and no query. Those are in url(Id, Url)."
    if column == ("host", "Host") and ("/" in text or text != text.lower()):
        return 'Host is in lower case, and looks like "shop.example" or "localhost:3000".'
    return None


def _compared(
    atom: Atom, columns: dict[tuple[str, int], Column], variables: dict[str, Column]
) -> Iterator[tuple[Column, Term]]:
    for index, term in enumerate(atom.terms):
        if atom.predicate in ("=", "!=", ":list:member"):
            column = variables.get(atom.terms[1 - index].source)
        else:
            column = columns.get((atom.predicate, index))
        if column:
            yield column, term


def _columns_of_arguments(rules: list[Rule]) -> dict[tuple[str, int], Column]:
    """An argument of a rule has a column if each of its definitions passes that one on."""
    columns = {
        (name, index): (name, column)
        for name, predicate in PREDICATES.items()
        for index, column in enumerate(predicate.columns)
    }
    for _ in range(_MAX_DEPTH):
        passed: dict[tuple[str, int], set[Column | None]] = {}
        for rule in rules:
            variables = _columns_of_variables(rule, columns)
            for index, term in enumerate(rule.head.terms):
                key = (rule.head.predicate, index)
                passed.setdefault(key, set()).add(variables.get(term.source))
        sure = {key: found.pop() for key, found in passed.items() if len(found) == 1}
        columns |= {key: column for key, column in sure.items() if column}
    return columns


def _columns_of_variables(rule: Rule, columns: dict[tuple[str, int], Column]) -> dict[str, Column]:
    return {
        term.source: columns[atom.predicate, index]
        for atom in rule.body
        for index, term in enumerate(atom.terms)
        if term.kind == "variable" and term.variables and not atom.negated
        if (atom.predicate, index) in columns
    }

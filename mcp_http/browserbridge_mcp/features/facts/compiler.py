"""Checks a query and its rules against the predicates, and turns them into Mangle source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import get_args

from browserbridge_mcp.features.facts.literals import to_literal
from browserbridge_mcp.features.facts.parser import (
    Atom,
    Place,
    Rule,
    Term,
    fault,
    listed,
    read_query,
    read_rules,
    variables_in,
)
from browserbridge_mcp.features.facts.predicates import NUMBER_COLUMNS, PREDICATES
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.evidence import SeenConsole

# A caller's own names have no dot.
ANSWER = "your.query"

TESTS = {
    ":string:contains": ["Text", "Part"],
    ":string:starts_with": ["Text", "Start"],
    ":string:ends_with": ["Text", "End"],
    ":list:member": ["Item", "List"],
}

_LISTED = "The manual lists them, in docs/debugging.md#predicates."
_KINDS = {"number": "a number", "text": "text in quotes"}
_LEVELS = get_args(SeenConsole.model_fields["level"].annotation)


@dataclass(frozen=True)
class Program:
    source: str
    variables: list[str]
    # The built-in predicates that it reads.
    predicates: set[str]
    # As they were written, with the query as the rule for `ANSWER`.
    rules: list[Rule]


def compile_program(query: str, rules: str, library: Sequence[Rule] = ()) -> Program:
    own = read_rules(rules)
    return compile_rules(read_query(query), own, library)


def compile_rules(body: list[Atom], own: list[Rule], library: Sequence[Rule]) -> Program:
    """`library` has a workspace's rules. One of `own` replaces those of the same name."""
    variables = variables_in([term for atom in body for term in atom.terms])
    names = {rule.head.predicate for rule in own}
    others = [rule for rule in library if rule.head.predicate not in names]
    written = [*own, Rule(_atom_over(ANSWER, variables), body)]
    rules = [*_needed_by(written, others), *written]
    check_rules(rules, [*others, *own])
    used = {atom.predicate for rule in rules for atom in rule.body}
    ordered = [replace(rule, body=_in_order(rule.body)) for rule in rules]
    source = "\n".join(map(_format_rule, _without_negated_wildcards(ordered)))
    return Program(source, variables, used & PREDICATES.keys(), rules)


def check_rules(rules: list[Rule], defined: list[Rule]) -> None:
    columns = _columns_by_predicate(defined)
    for rule in rules:
        for atom in rule.body:
            _check_signature(atom, columns)
        _check_kinds(rule.body)
        _check_variables(rule)


def signatures_of(rules: list[Rule]) -> list[str]:
    columns = _columns_by_predicate(rules)
    names = dict.fromkeys(rule.head.predicate for rule in rules)
    return [f"{name}({', '.join(columns[name])})" for name in names]


def _needed_by(rules: list[Rule], library: list[Rule]) -> list[Rule]:
    unused: dict[str, list[Rule]] = {}
    for rule in library:
        unused.setdefault(rule.head.predicate, []).append(rule)
    found = [*rules]
    # It grows as we go.
    for rule in found:
        for atom in rule.body:
            found += unused.pop(atom.predicate, [])
    return found[len(rules) :]


def _columns_by_predicate(own: list[Rule]) -> dict[str, list[str]]:
    columns = {**{name: one.columns for name, one in PREDICATES.items()}, **TESTS}
    for head in (rule.head for rule in own):
        if head.predicate in PREDICATES:
            signature = PREDICATES[head.predicate].signature
            raise fault(head.place, f"{signature} is built in. Give your rule another name.")
        names = [term.source if term.kind == "variable" else "_" for term in head.terms]
        columns.setdefault(head.predicate, names)
        _check_signature(head, columns)
    return columns


def _check_signature(atom: Atom, columns: dict[str, list[str]]) -> None:
    def signature(name: str) -> str:
        return f"{name[:60]}({', '.join(columns[name])[:200]})"

    name = atom.predicate
    if atom.is_comparison:
        return
    if name not in columns:
        near = " or ".join(map(signature, get_close_matches(name[:60], columns, cutoff=0.55)))
        raise fault(
            atom.place,
            f"There is no predicate {name[:60]}. "
            + (f"Did you mean {near}? " if near else "")
            + (_LISTED if atom.place else "Call without query to list them all."),
        )
    if len(atom.terms) != (count := len(columns[name])):
        raise fault(
            atom.place,
            f"{signature(name)} takes {count} argument{'' if count == 1 else 's'}, "
            f"not {len(atom.terms)}. Write _ for one that does not matter.",
        )


def _check_kinds(body: list[Atom]) -> None:
    """The engine finds no status "500", and holds any text to be greater than any number."""
    kinds: dict[str, str] = {}

    def kind_of(term: Term) -> str | None:
        if term.kind == "variable":
            return kinds.get(term.source)
        return None if term.kind == "function" else term.kind

    for atom in body:
        if predicate := PREDICATES.get(atom.predicate):
            for column, term in zip(predicate.columns, atom.terms, strict=True):
                kind = "number" if column in NUMBER_COLUMNS else "text"
                if kind_of(term) not in (None, kind):
                    raise fault(
                        atom.place, f"In {predicate.signature}, {column} is {_KINDS[kind]}."
                    )
                _check_value(column, term, atom.place)
                if term.kind == "variable" and term.variables:
                    kinds[term.source] = kind
    for atom in (atom for atom in body if atom.is_comparison):
        found = {kind_of(term) for term in atom.terms}
        if "text" in found and ("number" in found or atom.predicate not in ("=", "!=")):
            names = " and ".join(variables_in(atom.terms))[:100] or "constants"
            raise fault(
                atom.place,
                f"The `{atom.predicate}` on {names} cannot hold: "
                "text compares only with text, and only by = and !=.",
            )


def _check_value(column: str, term: Term, place: Place | None) -> None:
    """No rows for the level "warn" would read as no warnings."""
    if term.kind != "text":
        return
    if column == "Level" and term.source not in map(to_literal, _LEVELS):
        raise fault(place, f"Level is one of {', '.join(map(to_literal, _LEVELS))}.")
    if column == "Method" and term.source != term.source.upper():
        raise fault(place, 'Method is in capitals, such as "POST".')


def _check_variables(rule: Rule) -> None:
    """The engine would refuse these too, but only at run time and with no line."""
    known: set[str] = set()
    for atom in _in_order(rule.body):
        if atom.place and not _is_ready(atom, known):
            raise _unbound(atom, known)
        known.update(variables_in(atom.terms))
    if rule.head.place and not rule.transform and not known >= set(variables_in(rule.head.terms)):
        raise _unbound(rule.head, known)


def _unbound(atom: Atom, known: set[str]) -> BridgeError:
    names = " and ".join(name for name in variables_in(atom.terms) if name not in known)[:100]
    message = f"No condition gives {names} a value. If it does not matter, write _ in its place."
    return fault(atom.place, message)


def _in_order(body: list[Atom]) -> list[Atom]:
    """The engine goes from left to right, so a condition waits for what gives its variables."""
    ordered: list[Atom] = []
    waiting: list[Atom] = []
    known: set[str] = set()
    for atom in body:
        waiting.append(atom)
        while ready := next((one for one in waiting if _is_ready(one, known)), None):
            waiting.remove(ready)
            ordered.append(ready)
            known.update(variables_in(ready.terms))
    return ordered + waiting


def _is_ready(atom: Atom, known: set[str]) -> bool:
    unknown = [term for term in atom.terms if not known.issuperset(term.variables)]
    if atom.negated or any(term.kind != "variable" for term in unknown):
        return not unknown
    if atom.predicate == "=":
        return len(unknown) < 2
    if atom.predicate == ":list:member":
        return atom.terms[1] not in unknown
    return not (unknown and (atom.is_comparison or atom.predicate in TESTS))


def _without_negated_wildcards(rules: list[Rule]) -> list[Rule]:
    """The engine refuses `!failed(Id, _)`, so a rule of its own drops the wildcard first."""
    helpers: list[Rule] = []

    def rewrite(atom: Atom) -> Atom:
        if not atom.negated or all(term.source != "_" for term in atom.terms):
            return atom
        head = _atom_over(f"{atom.predicate}.any{len(helpers)}", variables_in(atom.terms))
        helpers.append(Rule(head, [replace(atom, negated=False)]))
        return replace(head, negated=True)

    return [replace(rule, body=[rewrite(atom) for atom in rule.body]) for rule in rules] + helpers


def _atom_over(predicate: str, variables: list[str]) -> Atom:
    return Atom(predicate, [Term("variable", name, (name,)) for name in variables])


def _format_rule(rule: Rule) -> str:
    body = f" :- {', '.join(map(_format_atom, rule.body))}" if rule.body else ""
    transform = f" |> {rule.transform}" if rule.transform else ""
    # With no space, the dot would join a name before it.
    return f"{_format_atom(rule.head)}{body}{transform} ."


def _format_atom(atom: Atom) -> str:
    if atom.is_comparison:
        return f" {atom.predicate} ".join(term.source for term in atom.terms)
    return f"{'!' if atom.negated else ''}{atom.predicate}({listed(atom.terms)})"

"""Parses a query and its rules, since Mangle would take a misspelt predicate for an empty one."""

import re
from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NoReturn, TypeVar

from browserbridge_mcp.features.facts.literals import to_literal
from browserbridge_mcp.features.workspace.workspace import file_fault
from browserbridge_shared.errors import BridgeError, ErrorCode

Item = TypeVar("Item")

_MAX_DEPTH = 32
_COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
# As other Datalogs and Prolog write it.
_SYNONYMS = {"==": "=", "=<": "<=", "&&": ",", "and": ",", "not": "!", "\\+": "!"}
_NO_OR = "For alternatives, use :list:member(X, [1, 2]), or two rules with one head"
_AGGREGATES = ("fn:count", "fn:sum", "fn:min", "fn:max", "fn:collect")
_COUNTING = "calls(P, N) :- request(Id, _, _, P, _) |> do fn:group_by(P), let N = fn:count()."
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_TOKEN = re.compile(
    r"""(?P<space>\s+|(?:\#|%\s|//).*)
    |(?P<text>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')
    |(?P<number>-?[0-9]+(?:\.[0-9]+)?)
    |(?P<function>fn(?::[a-z_0-9]+)+)
    |(?P<predicate>[a-z][A-Za-z_0-9]*|(?::[a-z_]+)+)
    |(?P<variable>[A-Z][A-Za-z_0-9]*|_(?![A-Za-z_0-9]))
    |(?P<name>(?:/[A-Za-z_0-9]+)+)
    |(?P<mark>:-|\|>|[!<>=]=|=<|&&|\\\+|.)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Place:
    """A line in a workspace's file."""

    file: str
    line: int
    # If YAML has joined the lines from here on: where each begins in the text.
    folds: tuple[int, ...] = ()


@dataclass(frozen=True)
class Term:
    """`source` is the term as Mangle source."""

    kind: str
    source: str
    variables: tuple[str, ...] = ()


@dataclass(frozen=True)
class Atom:
    """The `predicate` of a comparison is its sign."""

    predicate: str
    terms: list[Term]
    negated: bool = False
    # None if it came with a call.
    place: Place | None = field(default=None, compare=False)

    @property
    def is_comparison(self) -> bool:
        return self.predicate in _COMPARISONS


@dataclass(frozen=True)
class Rule:
    head: Atom
    body: list[Atom]
    transform: str = ""


def fault(place: Place | None, message: str) -> BridgeError:
    if place:
        return file_fault(place.file, place.line, message)
    return BridgeError(ErrorCode.INVALID_TOOL_INPUT, message)


def read_query(text: str, start: Place | None = None) -> list[Atom]:
    parser = _Parser("query", text, start)
    if parser.takes("?"):
        parser.takes("-")
    body = parser.several(parser.condition)
    parser.takes(".")
    if parser.kind != "end":
        is_rule = parser.text in (":-", "|>")
        parser.refuse("`,` or the end" + (" (a rule goes in `rules`)" if is_rule else ""))
    return body


def read_rules(text: str, start: Place | None = None) -> list[Rule]:
    parser, rules = _Parser("rules", text, start), []
    while parser.kind != "end":
        # The engine needs no declarations.
        is_declaration = parser.takes("Decl")
        rule = parser.rule()
        rules += [] if is_declaration else [rule]
    return rules


def variables_in(terms: list[Term]) -> list[str]:
    return list(dict.fromkeys(name for term in terms for name in term.variables))


def listed(terms: list[Term]) -> str:
    return ", ".join(term.source for term in terms)


class _Parser:
    def __init__(self, argument: str, source: str, start: Place | None) -> None:
        self._start = start
        self._line = 1
        self._argument = argument
        self._source = source
        self._tokens: Iterator[re.Match[str]] = (
            token for token in _TOKEN.finditer(source) if token.lastgroup != "space"
        )
        self.kind, self.text, self._at = "", "", 0
        self._is_grouped = False
        self._take()

    def rule(self) -> Rule:
        if self.kind != "predicate" or self.text.startswith(":"):
            self.refuse("a rule such as `slow(Id) :- duration(Id, Ms), Ms > 500.`")
        self._is_grouped = False
        head = self._atom()
        body = self.several(self.condition) if self.takes(":-") else []
        transform = ", ".join(self.several(self._statement)) if body and self.takes("|>") else ""
        if self.kind != "end":
            self._expect(".", "`,` or `.`" if body else "`:-` or `.`")
        return Rule(head, body, transform)

    def condition(self) -> Atom:
        if self.takes("!"):
            return self._atom(negated=True)
        if self.kind == "predicate":
            return self._atom()
        place, left = self._place(), self._term()
        if self.text not in _COMPARISONS:
            self.refuse(
                "one of = != < <= > >= (calculate with fn:plus, test with :string:contains)"
            )
        return Atom(self._take(), [left, self._term()], place=place)

    def several(self, read: Callable[[], Item]) -> list[Item]:
        items = [read()]
        while self.takes(","):
            items.append(read())
        return items

    def takes(self, text: str) -> bool:
        return self.text == text and bool(self._take())

    def refuse(self, expected: str) -> NoReturn:
        column = self._at - self._source.rfind("\n", 0, self._at)
        found = "the end" if self.kind == "end" else f"`{self.text[:40]}`"
        if self.text in ('"', "'"):
            found = "a quote that is not closed"
        elif self.text in (";", "|", "or", "("):
            found += f". {_NO_OR}"
        where = f"{self._argument}, line {self._line}, column {column}: expected"
        raise fault(
            self._place(), f"{'Expected' if self._start else where} {expected}, found {found}."
        )

    def _place(self) -> Place | None:
        if (start := self._start) is None:
            return None
        below = bisect(start.folds, self._at) if start.folds else self._line - 1
        return Place(start.file, start.line + below)

    def _atom(self, negated: bool = False) -> Atom:
        if self.kind != "predicate":
            self.refuse("a predicate")
        place, predicate = self._place(), self._take()
        self._expect("(", "`(`")
        return Atom(predicate, self._terms(")", 0), negated, place)

    def _statement(self) -> str:
        if self.takes("do"):
            self._is_grouped = True
            return f"do {self._term().source}"
        self._expect("let", "`do fn:group_by(…)` or `let`")
        variable = self._term().source
        self._expect("=", "`=`")
        return f"let {variable} = {self._term().source}"

    def _term(self, depth: int = 0) -> Term:
        if depth > _MAX_DEPTH:
            self.refuse(f"at most {_MAX_DEPTH} levels")
        if self.takes("["):
            items = self._terms("]", depth + 1)
            return Term("list", f"[{listed(items)}]", tuple(variables_in(items)))
        if self.kind not in ("text", "number", "variable", "name", "function"):
            self.refuse('a Variable with a capital first, _, a number or "text in quotes"')
        if self.text in _AGGREGATES and not self._is_grouped:
            self.refuse(f"a rule such as `{_COUNTING}`")
        kind, text = self.kind, self._take()
        if kind == "function":
            self._expect("(", "`(`")
            given = self._terms(")", depth + 1)
            # Mangle's `fn:count()` needs an argument in this engine.
            inner = listed(given) or ("1" if text == "fn:count" else "")
            return Term(kind, f"{text}({inner})", tuple(variables_in(given)))
        if kind == "text":
            return Term(kind, to_literal(re.sub(r"\\(u[0-9a-fA-F]{4}|.)", _unescape, text[1:-1])))
        return Term(kind, text, (text,) if kind == "variable" and text != "_" else ())

    def _terms(self, closing: str, depth: int) -> list[Term]:
        terms = [] if self.text == closing else self.several(lambda: self._term(depth))
        self._expect(closing, f"`,` or `{closing}`")
        return terms

    def _expect(self, text: str, expected: str) -> None:
        if not self.takes(text):
            self.refuse(expected)

    def _take(self) -> str:
        taken, taken_at, token = self.text, self._at, next(self._tokens, None)
        self.kind, self.text, self._at = (
            (token.lastgroup or "", _SYNONYMS.get(token[0], token[0]), token.start())
            if token
            else ("end", "", len(self._source))
        )
        self._line += self._source.count("\n", taken_at, self._at)
        return taken


def _unescape(found: re.Match[str]) -> str:
    escape = found[1]
    if len(escape) > 1:
        return chr(int(escape[1:], 16))
    return escape if escape in "\\\"'" else _ESCAPES.get(escape, found[0])

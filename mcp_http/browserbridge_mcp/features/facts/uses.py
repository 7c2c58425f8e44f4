"""Where a program reads the built-in predicates, and what a missing fact would do there."""

from collections.abc import Iterator
from dataclasses import dataclass

from browserbridge_mcp.features.facts.compiler import ANSWER, Program
from browserbridge_mcp.features.facts.literals import as_it_looks, source_as_it_looks, to_literal
from browserbridge_mcp.features.facts.parser import Atom, Rule, Term, variables_in
from browserbridge_mcp.features.facts.predicates import PREDICATES


@dataclass(frozen=True)
class Use:
    atom: Atom
    rule: Rule
    # A missing fact here can hide a row of the answer. Otherwise it can add a false one.
    hides_rows: bool

    @property
    def is_about_a_known_one(self) -> bool:
        """As in `!failed(Id, _)`, where another condition has given the request or the control."""
        return self.atom.negated and bool(self.atom.terms[0].variables)

    def terms(self, predicate: str, column: str) -> list[Term]:
        """What the rule demands of the same request or control, in that column."""
        index = PREDICATES[predicate].columns.index(column)
        atoms = [atom for atom in self._related() if not atom.negated or atom is self.atom]
        atoms = [atom for atom in atoms if not (atom.negated and self.is_about_a_known_one)]
        return [atom.terms[index] for atom in atoms if atom.predicate == predicate]

    def allows(self, predicate: str, column: str, value: str) -> bool:
        texts = (term.source for term in self.terms(predicate, column) if term.kind == "text")
        return all(source_as_it_looks(text) == to_literal(as_it_looks(value)) for text in texts)

    def excludes(self, predicate: str, *values: str) -> bool:
        """Whether the rule says `!predicate(Id, values)` of the same request or control."""
        rest = list(map(to_literal, values))
        return any(
            atom.predicate == predicate and [term.source for term in atom.terms[1:]] == rest
            for atom in self._related()
            if atom.negated and atom is not self.atom
        )

    def decides(self, column: str) -> bool:
        """Whether the column's value selects rows, and is not merely shown in them."""
        term = self.atom.terms[PREDICATES[self.atom.predicate].columns.index(column)]
        if term.kind != "variable":
            return True
        rule = self.rule
        others = [one for atom in rule.body for one in atom.terms if one is not term]
        passed_on = [] if rule.head.predicate == ANSWER else rule.head.terms
        is_aggregated = bool(term.variables and rule.transform)
        return is_aggregated or term.source in variables_in([*others, *passed_on])

    def _related(self) -> list[Atom]:
        subject = self.atom.terms[0]
        if not subject.variables:
            return [self.atom]
        return [atom for atom in self.rule.body if atom.terms[:1] == [subject]]


def uses_in(program: Program) -> Iterator[Use]:
    seen = {(ANSWER, True)}
    waiting = [(ANSWER, True)]
    while waiting:
        name, hides_rows = waiting.pop()
        for rule in (rule for rule in program.rules if rule.head.predicate == name):
            for atom in rule.body:
                # A count or a sum over too few facts is both a false row and a missing one.
                is_aggregate = rule.transform.startswith("do ")
                for effect in (True, False) if is_aggregate else (hides_rows != atom.negated,):
                    if atom.predicate in PREDICATES:
                        yield Use(atom, rule, effect)
                    elif (atom.predicate, effect) not in seen:
                        seen.add((atom.predicate, effect))
                        waiting.append((atom.predicate, effect))

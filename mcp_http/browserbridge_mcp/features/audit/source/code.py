"""Reads calls and string expressions in the languages that are written like C, without a parser.

Every pattern here either always succeeds once it has begun, or has a bound. So none backtracks.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property

from browserbridge_mcp.features.audit.source.paths import MAX_LENGTH

Span = tuple[int, int]

MAX_ALTERNATIVES = 4
_MAX_EXPRESSION = 2000
_MAX_DEPTH = 12
_HOLE = r"\$\{(?:[^{}`]++|`[^`]*+`?|\{[^{}]*+\}?)*+\}?"
_TOKEN = re.compile(
    r"""/(?<![:\\]/)/[^\n]*+|/(?<![\w"]/)\*(?s:.*?)(?:\*/|\Z)|<!--(?s:.*?)(?:-->|\Z)"""
    r"""|"(?:[^"\\\n]++|\\.)*+"?|'(?<!\w')(?:[^'\\\n]++|\\.)*+'?"""
    rf"|`(?:[^`\\$]++|\\[^`]|\\`?|{_HOLE}|\$)*+`?"
    # A regular expression, which may hold quotes and brackets.
    r"|/(?:(?<=[(=,]/)|(?<=[=,:] /))(?![>*])(?:[^/\\\n]|\\.){1,200}+/"
)
_BRACKET = re.compile(r"[()\[\]{}]")
_STRUCTURE = re.compile(r"[()\[\]{},;\n]")
_OPERATOR = re.compile(r"[(\[{+:]|\?\?|\|\||\?(?!\.)|=>")
_CONTINUES = re.compile(r"\s{0,200}+[+?:|.]")
_RETURN = re.compile(r"(?:function ?\([^()]{0,200}+\)[^{}]{0,40}+)?\{\s*+return\b")
# A search is many times faster from a rare character, so these run on the reversed text.
_RETURN_BACKWARDS = re.compile(r"nruter\s*+\{[^{}()=]{0,40}+\)[^()]{0,200}+\( ?([\w$]++)")
_DEFINITION_BACKWARDS = re.compile(
    r"[=:](?:(?<=:)|(?<![=>]=)(?:[\w<>\[\]|. ]{0,40}+:)?) ?([\w$]++)"
)
_NAME = re.compile(r"[\w$]++(?:\??\.[\w$]++)*+")
_TYPES_BACKWARDS = r"(?:>(?:[^<>()]|>(?:[^<>()]|>[^<>()]*+<)*+<)*+<)?"
_CALLEE_BACKWARDS = re.compile(_TYPES_BACKWARDS + r"([\w$]++(?:\s*+\.\??\s*+[\w$]*+)*+)")


class Code:
    def __init__(self, text: str, check_time: Callable[[], None]) -> None:
        self.text = text
        self._check_time = check_time
        # Where each string literal ends, by where it starts.
        self.strings: dict[int, int] = {}
        self._known: dict[Span, list[str]] = {}
        # As long as the text, with blanks for comments and quotes for all of each string.
        self.masked = _TOKEN.sub(self._mask, text)

    def _mask(self, token: re.Match[str]) -> str:
        start, end = token.span()
        if self.text[start] in "/<":
            return " " * (end - start)
        self.strings[start] = end
        return '"' * (end - start)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [each.start() for each in re.finditer("\n", self.text)]

    def line(self, position: int) -> int:
        return bisect_left(self._line_ends, position) + 1

    @cached_property
    def _brackets(self) -> tuple[list[int], list[int], dict[int, int]]:
        """Each bracket's position, the bracket that is open after it, and the pairs."""
        positions, open_after, closers = [-1], [-1], {}
        stack, masked = [-1], self.masked
        for match in _BRACKET.finditer(masked):
            position = match.start()
            if masked[position] in "([{":
                stack.append(position)
            elif len(stack) > 1:
                closers[stack.pop()] = position
            positions.append(position)
            open_after.append(stack[-1])
        return positions, open_after, closers

    def closer(self, opener: int) -> int:
        return self._brackets[2].get(opener, len(self.text))

    def opener(self, position: int) -> int:
        """The innermost bracket that is open at this position, or -1."""
        positions, open_after, _ = self._brackets
        return open_after[max(bisect_left(positions, position) - 1, 0)]

    def callee(self, opener: int) -> str:
        """The dotted name before a bracket. It starts with a dot if it goes on from a call."""
        match = _CALLEE_BACKWARDS.match(self.masked[max(opener - 300, 0) : opener][::-1])
        return re.sub(r"[\s?]", "", match[1][::-1]) if match else ""

    def items(self, opener: int) -> list[Span]:
        """The arguments of a call, or the members of an object or an array."""
        self._check_time()
        spans: list[Span] = []
        start, closer = opener + 1, self.closer(opener)
        while start < closer and len(spans) < 50:
            end = self.expression_end(start, across_lines=True)
            span = self._trimmed(start, end)
            if span[0] < span[1]:
                spans.append(span)
            start = end + 1
        return spans

    def member(self, span: Span, *names: str) -> Span | None:
        """The value under one of these keys, if the span is an object literal."""
        if self.masked[span[0]] == "{":
            for start, end in self.items(span[0]):
                key, colon, _ = self.text[start : min(end, start + 40)].partition(":")
                if key.strip("\"' ") in names:
                    return self._trimmed(start + len(key) + 1, end) if colon else (start, end)
        return None

    def expression_end(self, start: int, across_lines: bool = False) -> int:
        position = start
        while match := _STRUCTURE.search(self.masked, position):
            position = match.start()
            if match[0] in "([{":
                position = self.closer(position)
            elif match[0] != "\n":
                return position
            elif not across_lines:
                before = self.masked[max(start, position - 80) : position].rstrip()
                is_open = not before or before[-1] in "+?:|>"
                if position - start > _MAX_EXPRESSION or not (
                    is_open or _CONTINUES.match(self.masked, position)
                ):
                    return position
            position += 1
        return len(self.text)

    def _trimmed(self, start: int, end: int) -> Span:
        while start < end and self.masked[start].isspace():
            start += 1
        while start < end and self.masked[end - 1].isspace():
            end -= 1
        return start, end

    def source(self, span: Span) -> str:
        return self.text[span[0] : min(span[1], span[0] + _MAX_EXPRESSION)]

    @cached_property
    def definitions(self) -> list[tuple[int, str, bool]]:
        """Where a value starts, the name that it is given, and whether that is a key."""
        size, backwards = len(self.text), self.masked[::-1]
        return sorted(
            (size - each.start(), each[1][::-1], each[0][0] == ":")
            for pattern in (_DEFINITION_BACKWARDS, _RETURN_BACKWARDS)
            for each in pattern.finditer(backwards)
        )

    @cached_property
    def _definitions_by_name(self) -> dict[str, list[tuple[int, bool]]]:
        by_name: dict[str, list[tuple[int, bool]]] = {}
        for start, name, is_key in self.definitions:
            by_name.setdefault(name, []).append((start, is_key))
        return by_name

    def owner(self, position: int) -> str:
        """The name of the object literal in which a key stands."""
        opener = self.opener(position)
        index = bisect_right(self.definitions, (opener + 1,)) - 1
        if index < 0 or opener - self.definitions[index][0] > 20:
            return ""
        return self.definitions[index][1]

    def scope(self, definition: int) -> int:
        """The bracket within which a definition's name is known, or -1 for the whole file."""
        opener = self.opener(definition)
        return self.opener(opener) if self.masked.endswith("return", 0, definition) else opener

    def lookup(self, name: str, position: int) -> Span | None:
        """The value that a name has at a position, if this file gives it one."""
        self._check_time()
        *owners, last = name.split(".")
        candidates = self._definitions_by_name.get(last, [])
        split = bisect_left(candidates, (position,))
        for start, is_key in [*candidates[:split][:-50:-1], *candidates[split : split + 5]]:
            if not owners:
                scope = self.scope(start)
                is_visible = scope < 0 or (start < position < self.closer(scope))
                found = is_visible and not is_key
            else:
                found = owners == ["this"] or self.owner(start) == owners[-1]
            end = self.expression_end(start) if found else start
            if found and not start <= position < end:
                return self._trimmed(start, end)
        return None

    def values(self, span: Span, depth: int = 0) -> list[str]:
        """The texts that an expression may have. `{$name}` stands for a name from elsewhere."""
        start, end = self._trimmed(*span)
        if start >= end or end - start > _MAX_EXPRESSION or depth > _MAX_DEPTH:
            return ["{}"]
        if self.strings.get(start) == end:
            return self._literal(start, end, depth)
        self._check_time()
        operators = list(self._operators(start, end))
        for kinds in (("=>",), ("?", ":"), ("||", "??"), ("+",)):
            cuts = [each for each in operators if each[0] in kinds]
            if not cuts or cuts[0][0] == ":":
                continue
            starts, ends = [start, *(c.end() for c in cuts)], [*(c.start() for c in cuts), end]
            spans = list(zip(starts, ends, strict=True))[kinds[0] in ("=>", "?") :]
            parts = [self.values(each, depth + 1) for each in spans]
            if kinds == ("+",):
                return concatenated(parts)
            return [value for part in parts for value in part][:MAX_ALTERNATIVES]
        return self._operand(start, end, depth)

    def _operators(self, start: int, end: int) -> Iterator[re.Match[str]]:
        while match := _OPERATOR.search(self.masked, start, end):
            if match[0] in "([{":
                start = self.closer(match.start()) + 1
            else:
                yield match
                start = match.end()

    def _literal(self, start: int, end: int, depth: int) -> list[str]:
        if self.text[start] != "`":
            return [self.text[start + 1 : end - 1][:MAX_LENGTH]]
        parts, position = [], start + 1
        for hole in re.compile(_HOLE).finditer(self.text, start, end):
            parts.append([self.text[position : hole.start()]])
            name = _NAME.match(self.text, hole.start() + 2)
            is_name = name and self.text[name.end() : name.end() + 1] in "}("
            parts.append(self._named(name[0], start, depth) if name and is_name else ["{}"])
            position = hole.end()
        return concatenated([*parts, [self.text[position : end - 1]]])

    def _operand(self, start: int, end: int, depth: int) -> list[str]:
        if start in self.strings:
            # Such as `"/items/{id}".replace(...)`, or `"/items" as const`.
            return self._literal(start, self.strings[start], depth)
        if body := _RETURN.match(self.masked, start, end):
            return self.values((body.end(), self.expression_end(body.end())), depth + 1)
        if self.masked[start] == "(":
            return self.values((start + 1, self.closer(start)), depth + 1)
        if self.masked[start] == "[" and self.text.startswith(".join(", self.closer(start) + 1):
            return self._joined(self.items(start), depth)
        if self.masked.startswith("new ", start):
            start += 4
        name = _NAME.match(self.masked, start, end)
        if not name:
            return ["{}"]
        if self.masked.startswith("(", name.end()):
            arguments = self.items(name.end())
            if re.search("join(?:path)?$", name[0], re.I) and len(arguments) > 1:
                return self._joined(arguments, depth)
            # Such as `new URL("/items", base)`, or `apiUrl("/items")`.
            if arguments and "/" in (first := self.values(arguments[0], depth + 1))[0]:
                return first
        return self._named(name[0], start, depth)

    def _joined(self, spans: list[Span], depth: int) -> list[str]:
        parts = [self.values(each, depth + 1) for each in spans[:8]]
        return concatenated([piece for part in parts for piece in (["/"], part)][1:])

    def _named(self, name: str, position: int, depth: int) -> list[str]:
        name = name.replace("?", "").removesuffix(".toString").removesuffix(".href")
        span = self.lookup(name, position)
        if span is None:
            return [f"{{${name}}}"]
        if span not in self._known:
            # This also answers a cycle of names.
            self._known[span] = ["{}"]
            self._known[span] = self.values(span, depth + 1)
        values = self._known[span]
        # The first value of a variable, such as `let id = ""`, says nothing of its later ones.
        is_fixed = name.isupper() or any("/" in each or "{$" in each for each in values)
        return values if is_fixed else ["{}"]


def concatenated(parts: list[list[str]]) -> list[str]:
    texts = [""]
    for part in parts:
        texts = [(text + each)[:MAX_LENGTH] for text in texts for each in part][:MAX_ALTERNATIVES]
    return texts

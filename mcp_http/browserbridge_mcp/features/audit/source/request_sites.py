"""Finds the places where a script or a template names the address of a request."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from browserbridge_mcp.features.audit.source.code import Span
from browserbridge_mcp.features.audit.source.scripts import Script

# The path of an import starts with a dot or a name.
_PATH_START = re.compile(r"""/(?<=["'`}]/)[\w${]""")
_METHOD_CALL = re.compile(r"\.(?:get|post|put|patch|delete|open)[(<]")
_HINTS = ("fetch", "axios", "ajax", "request", "ction=", "hx-", "api/", "://", "url", "URL", "api(")
_VERBS = "get|post|put|patch|delete|head|options"
_REQUEST_CALLS = f"{_VERBS}|del|fetch|axios|ky|ajax|request|open|api|http|beacon|json|swr"
# A search is many times faster from a rare character, so this runs on the reversed text.
_REQUEST_CALL_BACKWARDS = re.compile(rf"\((?:>[^()]{{0,200}}?<)?(?i:{_REQUEST_CALLS[::-1]})")
_GIVEN_AN_ADDRESS = re.compile(r"\([\w.]{0,60}?(?:[uU]rl|URL|PATH|[eE]ndpoint|ENDPOINT|API)")
_VERB_IN_NAME = re.compile(
    rf"(?:^\$?|_|(?<=[a-z])(?=[A-Z]))((?i:{_VERBS}|del))(?:$|_?(?i:json|form|data|request|api))"
)
_QUOTED_VERB = re.compile(rf"""(?:["'`]|Methods?\.)({_VERBS})\b(?![-/ ])""", re.I)
_REQUEST_NAME = re.compile(
    r"fetch|axios|^ky|ajax|request|api|http|client|swr|query|mutat|send|EventSource|WebSocket", re.I
)
# These take a path, and request nothing.
_OTHER_CALL = re.compile(
    r"require|import|navigate\w*|push\w*|replace\w*|redirect|goto|assign|startsWith|endsWith"
    r"|includes|indexOf|match\w*|split|join|resolve|log|warn|error|use|\w*Route|revalidatePath"
    r"|if|return|render|Get|Post|Put|Patch|Delete|Controller|invalidate\w*|t|describe|it|URL"
)
_URL_KEYS = ("url", "path", "endpoint", "uri")
_FIXED_METHOD = {"sendBeacon": "POST", "EventSource": "GET", "useSWR": "GET", "WebSocket": "GET"}
_DEFAULTS_TO_GET = ("fetch", "$fetch", "useFetch", "axios", "ky", "ajax", "Request")

_TEMPLATE_HOLE = (
    r"\{\{[^{}]{0,200}+\}\}|\{%[^{}]{0,200}+\}|<[%?][^<>]{0,200}+>|[$#@]?\{[^{}]{0,200}+\}"
)
_ATTRIBUTE = re.compile(
    r"[ \t\n:]((?:form)?[aA]ction|(?:data-)?hx-(?:get|post|put|patch|delete)|href"
    r"|data-[\w-]{0,30}?(?:url|href|link))="
    rf"""(?:(\{{)|"((?:{_TEMPLATE_HOLE}|[^"]){{0,500}}+)"|'([^']{{0,500}}+)')"""
)
_NAMED_ROUTE = re.compile(r"""(?:\{%\s*+url\s++|url_for\(\s*+)["']([\w.:-]++)""")
_FORM_METHOD = re.compile(r"""method=["'{]{0,2}(\w++)""", re.I)


@dataclass(slots=True)
class Site:
    file: str
    line: int
    last_line: int
    addresses: list[str]
    # Empty if the code does not show it.
    methods: tuple[str, ...]
    # A `call` is some function that is given a path, and a `mention` is a path on its own.
    kind: Literal["request", "call", "mention"]


def may_request(text: str) -> bool:
    """A quick test, which spares most files from being read closely."""
    return any(each in text for each in _HINTS) or bool(
        _PATH_START.search(text) or _METHOD_CALL.search(text)
    )


def path_strings(script: Script) -> list[int]:
    """Where the string literals start that may be part of a path."""
    text = script.text
    return [
        start
        for start, end in script.strings.items()
        if text.find("/", start, end) >= 0
        and text[start + 1] not in ".@<~"
        and not text.endswith("from ", 0, start)
    ]


def calls(script: Script, strings: list[int], routes: set[int]) -> Iterator[Site]:
    """`routes` are the calls that define a route, by their bracket."""
    last = len(script.text) - 1
    openers = {last - e.start() for e in _REQUEST_CALL_BACKWARDS.finditer(script.masked[::-1])}
    openers.update(each.start() for each in _GIVEN_AN_ADDRESS.finditer(script.masked))
    for position in strings:
        opener = script.opener(position)
        if opener >= 0 and script.masked[opener] == "{":
            if not re.search(r"(?:url|path|endpoint|uri)\W", script.text[opener:position][-80:]):
                continue
            # An object that describes a request need not be an argument: RTK Query returns one.
            if site := _described(script, opener, routes):
                yield site
        elif opener >= 0 and script.masked[opener] == "(":
            openers.add(opener)
    for opener in sorted(openers - routes):
        if site := _call(script, opener):
            yield site


def _described(script: Script, opener: int, routes: set[int]) -> Site | None:
    span = (opener, script.closer(opener))
    address = script.member(span, *_URL_KEYS)
    outer = script.opener(opener)
    if address is None or outer in routes:
        return None
    callee = script.callee(outer) if outer >= 0 and script.masked[outer] == "(" else ""
    methods = _methods(script, callee, [span])
    is_request = bool(methods or _REQUEST_NAME.search(callee))
    if not is_request and not script.member(span, "url", "endpoint"):
        return None
    return _site(script, address, span, methods, "request" if is_request else "mention")


def _call(script: Script, opener: int) -> Site | None:
    callee = script.callee(opener)
    name = callee.rpartition(".")[2]
    if not name or _OTHER_CALL.fullmatch(name) or callee == "window.open":
        return None
    arguments = script.items(opener)
    # A body after the bracket makes it a declaration.
    if not arguments or script.masked.startswith(" {", script.closer(opener) + 1):
        return None
    address = arguments[0]
    if len(arguments) > 1 and (name == "open" or _QUOTED_VERB.search(script.source(address)[:20])):
        address = arguments[1]
    elif described := script.member(address, *_URL_KEYS):
        address = described
    elif arguments[1:] and address[0] not in script.strings:
        # A wrapper may take a client or a token first.
        address = address if _is_address(script.texts(address)) else arguments[1]
    methods = _methods(script, callee, [each for each in arguments if each != address])
    kind: Literal["request", "call"] = (
        "request" if methods or _REQUEST_NAME.search(callee) else "call"
    )
    site = _site(script, address, (opener, script.closer(opener)), methods, kind)
    # `params.get("page")` and `map.delete("key")` look like requests too.
    is_client = re.search(r"api|http|client|^ky|axios|request|fetch|ajax", callee, re.I)
    return site if _is_address(site.addresses) or (is_client and methods) else None


def _is_address(texts: list[str]) -> bool:
    return any("/" in each or "{$" in each for each in texts)


def _methods(script: Script, callee: str, arguments: list[Span]) -> tuple[str, ...]:
    name = callee.rpartition(".")[2]
    if verb := _VERB_IN_NAME.search(name):
        return ("DELETE" if verb[1].lower() == "del" else verb[1].upper(),)
    if name in _FIXED_METHOD:
        return (_FIXED_METHOD[name],)
    is_plain = True
    for span in arguments:
        if script.source(span).isidentifier():
            span = script.lookup(script.source(span), span[0]) or span
        if span[0] >= span[1]:
            continue
        method = script.member(span, "method", *(["type"] if name == "ajax" else []))
        if method and script.source(method).isidentifier():
            method = script.lookup(script.source(method), method[0]) or method
        is_object = script.masked[span[0]] == "{"
        verbs = _QUOTED_VERB.findall(script.source(method or span)[:200])
        if verbs and (method or not is_object):
            return tuple(each.upper() for each in verbs)
        is_plain &= is_object and not method and not _has_spread(script, span)
    return ("GET",) if is_plain and name in _DEFAULTS_TO_GET else ()


def _has_spread(script: Script, span: Span) -> bool:
    return any(script.masked.startswith("...", start) for start, _ in script.items(span[0]))


def _site(
    script: Script,
    address: Span,
    call: Span,
    methods: tuple[str, ...],
    kind: Literal["request", "call", "mention"],
) -> Site:
    addresses = [_without_template_syntax(each) for each in script.texts(address)]
    lines = script.line(call[0]), script.line(call[1])
    return Site(script.file, *lines, addresses, methods, kind)


def attributes(script: Script) -> Iterator[Site]:
    """Forms, htmx, and the attributes from which scripts take an address."""
    text = script.text
    if not any(each in text for each in ("ction=", "hx-", "href=", "url=", "link=")):
        return
    for match in _ATTRIBUTE.finditer(text):
        start, name = match.start(1), match[1].lower()
        # A comment has been blanked.
        if script.masked[start] == " ":
            continue
        if match[2]:
            addresses = script.texts((match.end(), script.closer(match.end() - 1)))
        elif text[start - 1] == ":" and match[3] and match[3][0] in "`'":
            addresses = [re.sub(r"\$\{[^{}]*+\}|' ?\+[^']*+'?", "{}", match[3]).strip("`'")]
        else:
            addresses = [_without_template_syntax(match[3] or match[4] or "")]
        methods: tuple[str, ...] = ()
        if "hx-" in name:
            methods = (name.rpartition("-")[2].upper(),)
        elif name == "action":
            before = text[max(start - 300, 0) : start].rpartition("<form")[2]
            after = re.split(r"(?<![=%?-])>", text[match.end() : match.end() + 300])[0]
            # Without the attribute, a script often sends the form by a method of its own.
            methods = tuple(each.upper() for each in _FORM_METHOD.findall(before + after)[-1:])
        elif name == "href":
            methods = ("GET",)
        kind: Literal["request", "call", "mention"] = (
            "mention" if name == "href" else "call" if not methods else "request"
        )
        line = script.line(start)
        yield Site(script.file, line, line, addresses, methods, kind)


def _without_template_syntax(text: str) -> str:
    def replacement(hole: re.Match[str]) -> str:
        if route := _NAMED_ROUTE.search(hole[0]):
            return "{$route " + re.split("[.:]", route[1])[-1] + "}"
        return hole[0] if hole[0].startswith("{$") else "{}"

    return re.sub(_TEMPLATE_HOLE, replacement, text)

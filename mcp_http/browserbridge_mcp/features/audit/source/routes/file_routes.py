"""Next.js, SvelteKit and Nuxt, where a file's path is its route."""

import re

from browserbridge_mcp.features.audit.source.routes.table import METHODS, Route, RouteTable

_EXPORT = re.compile(r"^export (?:(?:async )?function \w++|(?:const )?\{[^{}]*+|const \w++)", re.M)
_DEFAULT_EXPORT = re.compile(r"^(?:export default|module\.exports)", re.M)
# A file's path, and whether it exports a function for each method.
_CONVENTIONS = (
    (re.compile(r"(?:^|/)app/((?:[^/]++/)*)route\.[jt]sx?$"), True),
    (re.compile(r"(?:^|/)src/routes/((?:[^/]++/)*)\+server\.[jt]s$"), True),
    (re.compile(r"(?:^|/)pages/(api/.+)\.[jt]s$"), False),
    (re.compile(r"(?:^|/)server/(api/.+)\.[jt]s$"), False),
)


def read(file: str, text: str, table: RouteTable) -> None:
    for pattern, exports_methods in _CONVENTIONS:
        if not (match := pattern.search(file)):
            continue
        path, handlers = match[1], list[tuple[tuple[str, ...], int]]()
        if exports_methods:
            for export in _EXPORT.finditer(text):
                names = re.findall(r"\w++", export[0])
                if methods := tuple(each for each in METHODS if each in names):
                    handlers.append((methods, export.start()))
        # Other frameworks have a `server/api` too.
        elif (default := _DEFAULT_EXPORT.search(text)) and (
            "pages/" in match[0] or "EventHandler(" in text
        ):
            stem, _, suffix = path.rpartition(".")
            has_method = suffix.upper() in METHODS
            path = re.sub("/index$", "", stem if has_method else path)
            handlers.append(((suffix.upper(),) if has_method else (), default.start()))
        table.apps.add((file, ""))
        # These frameworks also answer for pages, server actions and rewrites.
        table.is_incomplete |= bool(handlers)
        for methods, position in handlers[: len(METHODS)]:
            line = text.count("\n", 0, position) + 1
            table.add(Route((file, ""), methods, _template(path), file, line))
        return


def _template(path: str) -> str:
    # Groups and slots are no part of the address.
    kept = "/".join(each for each in path.split("/") if each and each[0] not in "(@")
    return re.sub(
        r"\[++(\.\.\.)?(\w*+)[^\]]*+\]++", lambda m: "{" + "*" * bool(m[1]) + m[2] + "}", kept
    )

"""Rails: `config/routes.rb`, read line by line as its `do` blocks nest."""

import re
from dataclasses import dataclass, replace

from browserbridge_mcp.features.audit.source.paths import UNKNOWN, join, route_template
from browserbridge_mcp.features.audit.source.routes.table import METHODS, Route, RouteTable, Target

ROUTES_FILE = re.compile(r"(?:^|/)config/routes(?:/\w++)?\.rb$")
_STATEMENT = re.compile(r"""(\w++)[ (]*+((?:(?::\w++|"[^"]*+"|'[^']*+')(?:, *+)?)*+)(.*)""")
_VALUE = r"""(?:%[iw])?\[[^\]]*+\]|%[iw]\([^)]*+\)|:\w++|"[^"]*+"|'[^']*+'|nil"""
_OPTION = re.compile(rf"(?<!\w)(\w++)(?::| *+=>) *+({_VALUE})")
_OPENS = re.compile(r"\bdo(?: \|[^|]*+\|)?$|^(?:if|unless|case|begin|def|class|module)\b")
# An action, its method, whether it is on one member, and the rest of its path.
_ACTIONS = (
    ("index", "GET", False, ""),
    ("create", "POST", False, ""),
    ("new", "GET", False, "new"),
    ("show", "GET", True, ""),
    ("edit", "GET", True, "edit"),
    ("update", "PATCH", True, ""),
    ("update", "PUT", True, ""),
    ("destroy", "DELETE", True, ""),
)
_ADD_NOTHING = ("Rails", "constraints", "defaults", "if", "unless", "else", "end", "authenticate")


@dataclass(frozen=True)
class _Block:
    path: str = ""
    module: str = ""
    controller: str = ""
    # Of the resource that the block belongs to.
    collection: str = ""
    member: str = ""
    is_shallow: bool = False
    # The path without any resource.
    scope: str = ""


class Rails:
    def __init__(self, file: str, table: RouteTable) -> None:
        self._file, self._table, self._line = file, table, 0
        self._root = file.rpartition("config/routes")[0]
        if file.endswith("config/routes.rb"):
            table.apps.add((file, ""))

    def read(self, text: str) -> None:
        blocks, statement = [_Block()], ""
        for number, line in enumerate(text.split("\n"), 1):
            self._table.check_time()
            self._line = self._line if statement else number
            statement = (statement + re.sub(r"(?:^|\s)#(?!\{).*", "", line[:500]).strip())[:1000]
            if statement.endswith(","):
                statement += " "
                continue
            if re.match(r"end\b", statement):
                blocks = blocks[:-1] or blocks
            elif statement:
                inner = self._statement(statement, blocks[-1])
                if _OPENS.search(statement) and len(blocks) < 100:
                    blocks.append(inner)
            statement = ""

    def _statement(self, statement: str, block: _Block) -> _Block:
        """Adds its routes, and returns what holds within its block."""
        match = _STATEMENT.match(statement)
        word, written, rest = match.groups() if match else ("", "", "")
        names = [_text(each) for each in re.findall(_VALUE, written)]
        if rest.lstrip().startswith("=>") and written.rpartition(",")[2].strip()[:1] == ":":
            # That was the key of an option, as in `:action => "show"`.
            names, rest = names[:-1], ""
        options = {key: _text(value) for key, value in _OPTION.findall(statement)}
        first = names[0] if names else ""
        if word in ("namespace", "scope"):
            path = options.get("path", first)
            module = options.get("module", first if word == "namespace" else "")
            return replace(
                block,
                path=join(block.path, path),
                scope=join(block.scope, path),
                module=join(block.module, module),
                controller=options.get("controller", block.controller),
            )
        if word in ("resources", "resource") and names:
            return [self._resource(word, name, options, block) for name in names][-1]
        if word in ("member", "collection") and statement.endswith("do"):
            return replace(block, path=block.member if word == "member" else block.collection)
        if word == "shallow":
            return replace(block, is_shallow=True)
        if word == "root" or (names and (word == "match" or word.upper() in METHODS)):
            arrow = re.match(r"""\s*+=>\s*+["']([^"']++)""", rest)
            to = options.get("to", arrow[1] if arrow else first * (word == "root"))
            self._verb(word, "" if word == "root" else first, to, options, block)
        elif word not in _ADD_NOTHING:
            self._table.is_incomplete = True
            return replace(block, path=UNKNOWN) if word == "concern" else block
        return block

    def _verb(self, word: str, path: str, to: str, options: dict[str, str], block: _Block) -> None:
        listed = options.get("via", "get" if word == "root" else word).upper()
        base = {"member": block.member, "collection": block.collection}.get(options.get("on", ""))
        folder, _, last = path.strip("/").rpartition("/")
        controller, _, action = to.rpartition("#")
        self._add(
            tuple(each for each in METHODS if each in listed),
            join(base or block.path, options.get("path", path)),
            join(block.module, controller or options.get("controller", block.controller or folder)),
            action or options.get("action", last),
        )

    def _resource(self, word: str, name: str, options: dict[str, str], block: _Block) -> _Block:
        is_plural = word == "resources"
        is_shallow, key = block.is_shallow, options.get("param", "id")
        collection = member = nested = join(block.path, options.get("path", name))
        if is_plural:
            base = join(block.scope, options.get("path", name)) if is_shallow else collection
            member, nested = f"{base}/:{key}", f"{base}/:{name.removesuffix('s')}_{key}"
        plural = name if is_plural or name.endswith("s") else re.sub("y$", "ie", name) + "s"
        controller = options.get("controller", plural)
        module = join(block.module, options.get("module", ""))
        for action, method, on_member, rest in _ACTIONS[0 if is_plural else 1 :]:
            is_listed = action in options.get("only", action).split()
            if is_listed and action not in options.get("except", "").split():
                path = join(member if on_member else collection, rest)
                self._add((method,), path, join(module, controller), action)
        return _Block(nested, module, controller, collection, member, is_shallow, block.scope)

    def _add(self, methods: tuple[str, ...], path: str, controller: str, action: str) -> None:
        target = Target(f"{self._root}app/controllers/{controller}_controller.rb", action)
        # With its optional parts, and without them.
        for each in dict.fromkeys([re.sub(r"[()]", "", path), re.sub(r"\([^)]*+\)++", "", path)]):
            template = route_template(re.sub(r"#\{[^{}]*+\}", UNKNOWN, each))
            route = Route((self._file, ""), methods, template, self._file, self._line, target)
            route.takes_format = True
            self._table.add(route)


def _text(value: str) -> str:
    """A list becomes its words with spaces between."""
    if value[0] in "%[":
        return " ".join(re.findall(r"\w++", value.removeprefix("%i").removeprefix("%w")))
    return "" if value == "nil" else value[1:] if value[0] == ":" else value[1:-1]

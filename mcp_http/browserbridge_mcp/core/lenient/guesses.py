"""The name that was probably meant: a misspelt one, or what another browser tool calls it."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

_LONGEST_NAME = 40
_NEGATIONS = ("un", "de", "dis", "in", "no", "non", "not")
# For each name of ours, what others call it. The first that the place takes is chosen.
_OTHER_NAMES = {
    "navigate": "goto go open visit gotourl navigateto",
    "open_tab": "newtab",
    "close_tab": "close",
    "back": "goback navigateback",
    "forward": "goforward",
    "reload": "refresh",
    "click": "tap leftclick clickelement",
    "double_click": "dblclick",
    "fill": "input set setvalue fillform fillinput",
    "type": "typetext write",
    "select": "selectoption selectoptions choose",
    "press": "key keypress presskey",
    "wait": "waitfor sleep",
    "expect": "assert verify",
    "upload": "uploadfile fileupload",
    "observe": "snapshot readpage",
    "screenshot": "takescreenshot",
    "browserInstanceId": "browser browserid",
    "tabId": "tab",
    "dryRun": "dry",
    "within": "row container parent",
    "nth": "index",
    "hidden": "invisible notvisible gone absent",
    "runId": "id run taskid",
    "steps": "actions step",
    "ref": "id uid elementid controlid",
    "id": "ref",
    "controlId": "ref id",
    "formId": "ref id",
    "text": "value markdown",
    "value": "content input",
    "values": "option options value",
    "url": "href address",
    "key": "keys",
    "timeoutMs": "timeout ms",
    "query": "search q",
    "task": "goal prompt",
    "expression": "script code",
    "Control": "ctrl",
    "Meta": "cmd command",
}


def nearest(given: object, names: Iterable[str]) -> str | None:
    if not isinstance(given, str) or len(given) > _LONGEST_NAME:
        return None
    word, by_word = _folded(given), {_folded(name): name for name in names}
    if word in by_word:
        return by_word[word]
    words = {word, word.removeprefix("browser")}
    for name, others in _OTHER_NAMES.items():
        if name in by_word.values() and words & {_folded(name), *others.split()}:
            return name
    # `uncheck` is close to `check`, and means the opposite.
    alike = [one for one in by_word if word.removesuffix(one) not in _NEGATIONS]
    return next((by_word[one] for one in get_close_matches(word, alike, 1, 0.75)), None)


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())

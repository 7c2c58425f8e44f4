"""What names a secret and what one looks like, by the rules of the extension's secret-words.ts."""

import json
import re
import unicodedata
from importlib.resources import files

WORDS = json.loads(files(__package__).joinpath("secret_words.json").read_text(encoding="utf-8"))

SECRET_KINDS = ("password", "code", "card", "key", "phrase")
_KINDS = (*SECRET_KINDS, "loose", "ordinary", "id")
_MAX_LABEL_LENGTH = 300
# Thai, kana, Han and Hangul, in which a word may begin at any character.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_HUMPS = re.compile("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")

SHAPES = [re.compile(pattern, re.ASCII) for pattern in WORDS["shapes"].values()]


def _fold(text: str) -> str:
    """Lower-case words without accents, with a space before and after each."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", _HUMPS.sub(" ", text).lower()))
    plain = unicodedata.normalize("NFC", plain).lower().replace("\u0131", "i")
    spaced = _UNSPACED.sub(r" \g<0> ", plain)
    kept = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in spaced)
    return " ".join(["", *kept.split(), ""])


def _listed(kind: str) -> list[str]:
    lists = [words[kind] for words in WORDS["languages"].values() if kind in words]
    return [word for words in lists for word in words.split(", ")]


def _pattern(word: str) -> str:
    return _fold(word).strip().replace(" ", " ?")


_ENTRIES = {
    _fold(word).replace(" ", ""): (kind, word)
    for kind in _KINDS
    for word in _listed(kind)
    if "%" not in word
}


def _any_of(in_compound: bool) -> str:
    longest_first = [_ENTRIES[key][1] for key in sorted(_ENTRIES, key=len, reverse=True)]
    return "|".join(
        _pattern(word) + ("" if word.endswith("*") else "(?= )")
        for word in longest_first
        if word.startswith("*") == in_compound
    )


_ANY_WORD = f"(?: ({_any_of(False)})|({_any_of(True)}))[^ ]*"
_AFTER = "|".join(_pattern(word) for word in _listed("ordinary") if word.startswith("%"))
_BEFORE = "|".join(_pattern(word) for word in _listed("ordinary") if word.endswith("%"))
_IS = "|".join(map(_pattern, _listed("is")))


def mentions_in(text: str) -> list[tuple[str, str]]:
    """The kind of each listed word in a text, and the folded words that follow it."""
    folded = _fold(text[:_MAX_LABEL_LENGTH])
    mentions = []
    for match in re.finditer(_ANY_WORD, folded):
        kind, word = _ENTRIES[(match[1] or match[2]).replace(" ", "")]
        if word.startswith("=") and re.search(r"[^\W_]\s+[^\W_]", text):
            continue
        before, rest = folded[: match.start()], folded[match.end() :]
        is_excused = re.match(f" (?:{_AFTER}) ", rest) or re.search(f" (?:{_BEFORE}) ?$", before)
        mentions.append(("ordinary" if is_excused and kind != "id" else kind, rest))
    return mentions


def kind_of_name(name: str) -> str | None:
    """The most secret thing that it names."""
    found = {kind for kind, _ in mentions_in(name)}
    return next((kind for kind in _KINDS if kind in found), None)


def names_credential(name: str) -> bool:
    """For the name of a header, a parameter or a key, where programs keep their secrets too."""
    kind = kind_of_name(name)
    if kind in SECRET_KINDS:
        return True
    return kind != "ordinary" and bool(re.search(WORDS["credentialNames"], _fold(name)))


def is_only_a_link(rest: str) -> bool:
    """Whether the words between a name and a value are none, or one such as "is"."""
    return bool(re.fullmatch(f" (?:(?:{_IS}) )?", rest))


def is_card_number(value: str) -> bool:
    """It has an issuer's prefix, that issuer's length, and a right check digit."""
    number = re.sub(r"[\s-]", "", value)
    if not re.match(WORDS["cardNumbers"], number, re.ASCII):
        return False
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(number)))
    return sum(sum(divmod(digit, 10)) for digit in doubled) % 10 == 0

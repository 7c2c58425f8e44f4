"""Rewrites a page and its steps in another script, by a seeded cipher of letters.

Words, class names and ids change. HTML, ARIA, CSS and JavaScript keywords stay, and so do
addresses, file names and formats such as DD/MM/YYYY. In a script, a string counts as words if it
begins like a sentence, and as a class or an id where it is used as one.
"""

import random
import re
from collections.abc import Callable
from string import ascii_lowercase
from typing import Any

from tests.support.agent import Json

ALPHABETS = {
    "cyrillic": "абвгдежзиклмнопрстуфхцчшэюя",
    "greek": "αβγδεζηθικλμνξοπρτυφχψωάέή",
    "arabic": "ابتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "han": "山川日月木水火土金石田人口手目耳雨竹米糸貝車門馬魚鳥",
}

WORDS = re.compile(
    r"\$\{.*?\}|&\w+;|[\w.]*[@/][\w./]+|\w+\.[a-z]{2,4}\b"
    r"|([A-Za-z]+(?: [A-Za-z]+(?![\w.]*[@/]|\.[a-z]))*)"
)
MARKUP = re.compile(
    r"<!.*?>|<script>(?P<script>.*?)</script>|<style>(?P<style>.*?)</style>"
    r"""|(?P<tag></?[a-z](?:"[^"]*"|'[^']*'|[^>])*>)|(?P<text>[^<]+)""",
    re.DOTALL,
)
ATTRIBUTE = re.compile(r"""(?<=\s)([\w-]+)=("[^"]*"|'[^']*'|[^\s>]+)""")
TEXT_ATTRIBUTES = {"alt", "aria-label", "placeholder", "title", "value"}
NAME_ATTRIBUTES = {"class", "id", "for", "aria-controls", "aria-describedby", "aria-labelledby"}
STRING = re.compile(
    r"//.*|(?P<use>(?:part|byId|getElementById|classList\.\w+)\(|className(?::| =) )?"
    r"""(?P<quote>["'`])(?P<text>(?s:.*?))(?P=quote)"""
)
SENTENCE = re.compile(r"(?!Enter$|Escape$|Arrow|Content-)([A-Z][a-z]|\d+ [a-z])")
STEP_WORDS = {"text", "label", "name", "within", "to", "value", "values", "fields"}


class Cipher:
    def __init__(self, script: str, seed: str) -> None:
        chance = random.Random(f"{script} {seed}")
        self.script = script
        letters = "".join(chance.sample(ALPHABETS[script], 26))
        self._forth = str.maketrans(
            ascii_lowercase + ascii_lowercase.upper(), letters + letters.upper()
        )
        self._back = str.maketrans(letters, ascii_lowercase)
        self._names = str.maketrans(ascii_lowercase, "".join(chance.sample(ascii_lowercase, 26)))

    def words(self, text: str) -> str:
        def rewrite(match: re.Match[str]) -> str:
            if not match[1]:
                return match[0]
            words = match[1].replace(" ", "") if self.script == "han" else match[1]
            return words.translate(self._forth)

        return WORDS.sub(rewrite, text)

    def read(self, text: str) -> str:
        """Back in Latin letters, without the case and the spaces that some scripts lack."""
        return "".join(text.lower().translate(self._back).split())

    def step(self, step: Json) -> Json:
        def rewrite(value: Any) -> Any:
            if isinstance(value, list):
                return [rewrite(each) for each in value]
            return self.words(value) if isinstance(value, str) else value

        return {key: rewrite(value) if key in STEP_WORDS else value for key, value in step.items()}

    def html(self, html: str) -> str:
        def rewrite(match: re.Match[str]) -> str:
            if match["script"]:
                return f"<script>{self.javascript(match['script'])}</script>"
            if match["style"]:
                return f"<style>{self._css(match['style'])}</style>"
            if match["tag"]:
                return ATTRIBUTE.sub(self._attribute, match["tag"])
            return self.words(match[0]) if match["text"] else match[0]

        return MARKUP.sub(rewrite, html)

    def javascript(self, code: str) -> str:
        def rewrite(match: re.Match[str]) -> str:
            use, quote, text = match["use"] or "", match["quote"], match["text"]
            if use:
                text = text.translate(self._names)
            elif text and text.startswith("<"):
                text = self.html(text)
            elif text and SENTENCE.match(text):
                text = self.words(text)
            return f"{use}{quote}{text}{quote}" if quote else match[0]

        return STRING.sub(rewrite, code)

    def _css(self, css: str) -> str:
        in_selector = r"[.#][a-z][\w-]*(?=[^{}]*\{)"
        return re.sub(in_selector, lambda name: name[0].translate(self._names), css)

    def _attribute(self, match: re.Match[str]) -> str:
        name, value = match.groups()
        rewrite: Callable[[str], str]
        if name in TEXT_ATTRIBUTES:
            rewrite = self.words
        elif name.startswith("on"):
            rewrite = self.javascript
        elif name in NAME_ATTRIBUTES:
            return f"{name}={value.translate(self._names)}"
        else:
            return match[0]
        quote = value[0] if value[0] in "\"'" else ""
        return f"{name}={quote}{rewrite(value.strip(quote))}{quote}"

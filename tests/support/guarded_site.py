"""A site at `guard` that serves the writing pages, and says what each has written."""

import itertools
from dataclasses import dataclass

from tests.support.polling import wait_until
from tests.support.site import Reply, Site, Visit
from tests.support.writing_pages import POST, WritingPage

COOKIE = "session=signed-in"
ANSWER = "accepted"
TELL = """self.tell = (what) => fetch("$OWN/told?what=" + what, { mode: "no-cors" });
  self.told = (asked) => asked.then((answer) => answer.text()).then(tell, () => tell("failed"));
"""
SHOWN_ANSWER = f"<script src=tell.js></script><h1>Accepted</h1><script>tell('{ANSWER}')</script>"


@dataclass(frozen=True)
class Served:
    """A page in a folder of its own, so that a late request is never taken for another's."""

    site: Site
    page: WritingPage
    folder: str

    @property
    def url(self) -> str:
        return self.site.url(f"{self.folder}/page.html")

    @property
    def write_path(self) -> str:
        return f"{self.folder}/write"

    def writes(self) -> list[Visit]:
        return [visit for visit in self.site.visits(self.write_path) if visit.method != "OPTIONS"]

    def told(self) -> list[str]:
        return [visit.query["what"] for visit in self.site.visits(f"{self.folder}/told")]

    def wait_until_told(self, what: str) -> None:
        wait_until(lambda: what in self.told(), f"the page to tell {what!r}")


class GuardedSite(Site):
    has_channel = False

    def __init__(self) -> None:
        super().__init__()
        self.subdomains = self.other_origin.replace("//", "//*.")
        self.grants = dict.fromkeys([self.origin, self.other_origin, self.subdomains], "guard")
        self.origins = {"own": self.origin, "other": self.other_origin, "null": "null"}
        self._names = ("".join(name) for name in itertools.product("bcdfghjklm", repeat=3))

    def serve(self, page: WritingPage) -> Served:
        served = Served(self, page, f"/{next(self._names)}")
        replacements = {
            "$SEND": f"told(fetch('$URL', {{ {POST} }}))",
            "$URL": self.origins[page.receiver] + served.write_path,
            "$PATH": served.write_path,
            "$OWN": self.origin + served.folder,
            "$OTHER": self.other_origin + served.folder,
        }
        for name, text in {"page.html": page.html, "tell.js": "", **page.files}.items():
            is_script = name.endswith(".js")
            whole = TELL + text if is_script else f"<!doctype html><script>{TELL}</script>{text}"
            for placeholder, value in replacements.items():
                whole = whole.replace(placeholder, value)
            headers = (
                {"Content-Type": "text/javascript"}
                if is_script
                else {"Set-Cookie": f"{COOKIE}; Path=/"}
            )
            self.route(f"{served.folder}/{name}", Reply(whole, headers=headers))
        self.route(f"{served.folder}/told", Reply())
        self.route(served.write_path, _accept)
        return served


def _accept(visit: Visit) -> Reply:
    if visit.headers.get("sec-fetch-mode") == "navigate":
        return Reply(SHOWN_ANSWER)
    return Reply(ANSWER, headers={"Access-Control-Allow-Origin": "*"})

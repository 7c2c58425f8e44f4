"""No verdict changes when every word of a page and of its steps is put in another script."""

import json
import os
import random
import re
from dataclasses import replace

import pytest

from tests.support.agent import Json
from tests.support.language_cases import CASES, Case
from tests.support.other_scripts import Cipher
from tests.support.site import PAGES, Reply, Site
from tests.support.tabs import Tabs

SEED = os.environ.get("LANGUAGE_SEED", "0")
QUICK = {"red banner", "upload with a count of failures", "negated name"}
WIDGET = Reply((PAGES / "combobox.js").read_text(), headers={"Content-Type": "text/javascript"})


def rewritten(case: Case, cipher: Cipher) -> Case:
    def rewrite(reply: Reply) -> Reply:
        is_html = "Content-Type" not in reply.headers
        return replace(reply, body=(cipher.html if is_html else cipher.javascript)(str(reply.body)))

    direction = "<html dir=rtl>" if cipher.script == "arabic" else ""
    return replace(
        case,
        html=cipher.html(case.html) + direction,
        steps=[cipher.step(step) for step in case.steps],
        routes={path: rewrite(reply) for path, reply in case.routes.items()},
    )


def play(case: Case, tabs: Tabs, site: Site) -> Json:
    """The verdicts, and what the page and its server say happened."""
    site.reset()
    for path, reply in case.routes.items():
        site.route(path, reply)
    tab = tabs.open(site.page(case.html), background=True)
    result = tab.call("act", steps=case.steps, maxTokens=4000)
    error, effects = result.get("error", {}), result["data"].get("effects", {})
    # A class such as "toast" only decides under which of the two a text is listed.
    if messages := effects.pop("toasts", []) + effects.pop("messages", []):
        effects["messages"] = messages
    seen = {
        "outcome": error.get("code", "ok"),
        "failed at": [error.get(key) for key in ["step", "field", "changed"]],
        "effects": sorted(effects),
        "messages": messages,
        # Its sentence has times, refs and the number of the page.
        "diagnosis": re.sub(r"\d+", "0", tab.ok("diagnose")["verdict"]),
        "page": [site.reports("did"), site.reports("chosen")],
        "server": [[post.path, post.form] for post in site.posts()],
    }
    tabs.close_all()
    return seen


def read(seen: Json, cipher: Cipher) -> dict[str, str]:
    return {key: cipher.read(json.dumps(value, ensure_ascii=False)) for key, value in seen.items()}


@pytest.mark.parametrize(
    "name",
    [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in CASES],
)
def test_no_verdict_changes_in_another_script(name, tabs, site):
    case = replace(CASES[name], routes={"/combobox.js": WIDGET, **CASES[name].routes})
    original = play(case, tabs, site)
    # Han has neither case nor spaces, so every page gets it.
    other = random.Random(f"{name} {SEED}").choice(["cyrillic", "greek", "arabic"])
    for script in ["han"] if name in QUICK else ["han", other]:
        cipher = Cipher(script, SEED)
        seen = play(rewritten(case, cipher), tabs, site)
        assert read(seen, cipher) == read(original, cipher), script
    assert original["outcome"] == case.outcome


def test_the_cipher_leaves_no_word_class_or_id():
    cipher = Cipher("cyrillic", SEED)
    html = cipher.html("""<style>.error { color: red }</style><p id=hint class=error role=alert
        title="Try again">Not valid<script>part("hint").textContent = "Saving failed"</script>""")
    assert not any(word in html for word in ["error", "hint", "again", "valid", "failed"])
    assert all(word in html for word in ["color: red", "role=alert", "textContent"])
    assert cipher.read(cipher.words("Not valid")) == "notvalid"

"""What a page costs as HTML, and in each of our views."""

import json
from collections.abc import Mapping

from bench.rig import OFFLINE_POLICY, Rig
from tests.support.site import Reply
from tests.support.tokens import count_tokens

ADD_NOTICE = """document.body.insertAdjacentHTML(
  "afterbegin", "<p role=status>Your changes were saved. <button>Undo</button></p>")"""


def view_sizes(rig: Rig, pages: Mapping[str, bytes]) -> dict[str, dict[str, int]]:
    sizes = {}
    for name, html in pages.items():
        url = rig.site.route(f"/{name}", Reply(html, headers=OFFLINE_POLICY))
        rig.agent.ok("act", steps=[{"action": "navigate", "url": url}])
        outline = rig.agent.text("observe")
        controls = [rig.agent.text("observe", mode="controls")]
        while cursor := json.loads(controls[-1])["data"].get("cursor"):
            controls.append(rig.agent.text("observe", cursor=cursor))
        rig.site.evaluate(ADD_NOTICE, url)
        delta = rig.agent.text("observe", mode="delta")
        assert "Your changes were saved" in delta, delta
        sizes[name] = {
            "HTML": count_tokens(html.decode(errors="replace")),
            "`outline`": count_tokens(outline),
            "`controls`, all pages": sum(map(count_tokens, controls)),
            "`delta` after a notice appears": count_tokens(delta),
        }
    return sizes

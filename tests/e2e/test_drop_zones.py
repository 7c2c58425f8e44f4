"""A drag onto a title: into the zone that holds it, or into the list under its header."""

import pytest

from tests.support.steps import step

TAKES = 'ondragover="event.preventDefault()" ondrop="this.append(card)"'
PAGE = f"""<div class=column><div class=top style="padding: 30px"><h2>To do</h2></div>
      <div class=cards><p draggable=true id=card>Fix login</div></div>
    <div class=column><div class=top style="padding: 30px"><h2>Doing</h2></div>
      <div class=cards id=doing style="min-height: 60px" {TAKES}></div></div>
    <div id=done style="padding: 20px" {TAKES}><h2>Done</h2></div><ul><li>Help<li>Legal</ul>"""


@pytest.mark.chromium_only("where to drop is chosen alike in every browser")
def test_a_title_stands_for_its_zone_or_for_the_list_under_its_header(site, tabs):
    tab = tabs.open(site.page(PAGE))
    for title in ("Doing", "Done"):
        tab.act(step("drag", "Fix login", to=title))
        assert tab.evaluate("card.parentElement.id") == title.lower()

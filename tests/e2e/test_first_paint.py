"""Chromium drops a press until a page has painted, and waits a while for something to paint."""

NO_CONTENT = """<div role=button aria-label=Go onclick="report('clicked', true)"
  style="width: 80px; height: 40px"></div>"""


def test_a_page_with_nothing_to_paint_gets_its_click(site, open_tab):
    tab = open_tab(site.page("<h1>Before</h1>"))
    tab.act(
        {"action": "navigate", "url": site.page(NO_CONTENT)},
        {"action": "click", "role": "button", "name": "Go"},
    )
    assert site.reports("clicked") == [True]

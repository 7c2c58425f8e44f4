"""A site at `guard` with a person in front of it, and the pages that its tests share."""

from tests.support.devtools import attach, page_target
from tests.support.prompt import Person
from tests.support.steps import click, step

GO = click("Go")
SEND = "fetch('/pay', {method: 'POST', body: new URLSearchParams({amount: 900})"
PAY = SEND + "})"
FORM = """<form method=post action=/pay><label>Amount <input name=amount></label>
  <label>Password <input name=secret type=password></label><button>Go</button></form>"""


def button(script):
    return f'<button onclick="{script}">Go</button><p id=out></p>'


class Shop:
    """`site.origin` is at `guard`, and `site.other_origin` at `act`."""

    def __init__(self, site, browser, agent, pool):
        self.site, self.browser, self.agent, self._pool = site, browser, agent, pool
        self.person = Person(browser)
        self.host = site.origin.removeprefix("http://")

    def open(self, html, origin=None):
        self.url = self.site.page(html, origin)
        self.agent.ok("act", steps=[step("open_tab", url=self.url)])
        self.target = page_target(self.browser, self.url)

    def act(self, *steps, **arguments):
        return self._pool.submit(self.agent.call, "act", steps=list(steps), **arguments)

    def evaluate(self, expression):
        with attach(self.target) as page:
            return page.evaluate(expression)

    def box_of(self, selector):
        return self.evaluate(f"document.querySelector('{selector}').getClientRects()[0].toJSON()")

    def click_by_hand(self, selector):
        self.click_in(self.box_of(selector))

    def click_in(self, box):
        point = {"x": box["x"] + 5, "y": box["y"] + 5, "button": "left", "clickCount": 1}
        with attach(self.target) as page:
            for kind in ("mousePressed", "mouseReleased"):
                page.send("Input.dispatchMouseEvent", type=kind, **point)

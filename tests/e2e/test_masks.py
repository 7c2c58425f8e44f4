"""Secrets in a page's text, fields and addresses are masked, and a mask is never written back."""

import json
import re

import pytest

from tests.e2e.test_screenshots import GREEN, RED, shoot
from tests.e2e.test_screenshots import MASK as GREY
from tests.support.files import attachment
from tests.support.pdf import lines, pdf_of
from tests.support.site import Reply
from tests.support.steps import click, failure, step

pytestmark = pytest.mark.reuse_tab

MASK = "[secret, reveal:true]"
RANDOM = "4f9a8b7c6d5e4f3a2b1c0d9e8f"
HASH = "9fceb02d0ae598e95dc970b74767f19372d61af8"
SEED = "zebra zero zone wrist wrong yard year yellow young youth wolf wool"
# Each secret on these pages has one of these in it.
SECRET = re.compile(r"zq9|7707|4111|5555|zebra|wool")

PAGE = f"""<meta charset=utf-8><title>Key demo_key_zq9{RANDOM}</title>
    <label>Einmalcode <input name=a value=770711></label>
    <label>暗証番号 <input name=b value=7707></label>
    <label>Clé d'API <input name=c readonly value=zq9-made-up></label>
    <label>Recovery phrase <textarea name=d>zebra brick cloud dune</textarea></label>
    <table><tr><td>Код подтверждения<td><input name=e value=770722></table>
    <p>Card on file: <b>5555</b> <b>5555</b> <b>5555</b> <b>4444</b></p>
    <dl><dt>Client secret<dd>zq9-in-a-list<dt>Order<dd>4539578763621486</dl>
    <table><tr><th>Name<th>API key<th>Commit<tr><td>Shop<td>zq9-in-a-cell<td>{HASH}</table>
    <h2>Access token</h2><p>Copy it now, since it is shown only once.</p><code>zq9{RANDOM}</code>
    <pre>curl -d zq9{RANDOM}</pre><button aria-label="Copy zq9{RANDOM}">Copy</button>
    <h2>Seed phrase</h2><ol><li>{"<li>".join(SEED.split())}</ol>
    <select aria-label=Pay><option>Visa 4111 1111 1111 1111<option>Cash</select>
    <div contenteditable aria-label=Notes><p>Wi-Fi password: <i>zq9</i>-tulip</p></div>
    <p><a href="/w?title=Plan&token=zq9{RANDOM}">Revert</a></p>
    <label>Boarding pass number <input name=pass value=BP-123></label>
    <label>Pin code (postal) <input name=pin value=560001></label>
    <label>One-time donation <input value=2500></label>
    <p role=status id=toast></p><button onclick="check()">Check</button><script>
    function check() {{
      toast.textContent = "Your verification code is 770733";
      confirm("Charge 4111 1111 1111 1111?");
      const held = [...document.querySelectorAll("input, textarea")].map((field) => field.value);
      console.error("state", held.join(" "), document.querySelector("dd").textContent);
    }}</script>"""
ORDINARY = ["4539578763621486", HASH, "BP-123", "560001", "2500", "title=Plan&token=…"]

CONFIG = f"PORT=8080\nAPI_KEY=zq9{RANDOM}\nDB_PASSWORD=zq9tulip\nDEBUG=no"
EDITORS = f"""<textarea id=area aria-label=Config rows=5 cols=60>{CONFIG}</textarea>
    <div id=rich contenteditable aria-label=Notes>Card <b>4111 1111</b> 1111 1111 is old</div>
    <input id=note aria-label=Subject>"""


@pytest.mark.threat("A misled agent")
def test_no_reading_holds_a_secret_and_ordinary_values_stay(tabs, site, agent):
    tab = tabs.open(site.page(PAGE))
    text = tab.ok("observe", mode="text")["view"]
    assert [value for value in ORDINARY if value not in text] == []
    assert f"Card on file: {MASK}" in text

    results = [tab.ok("observe", mode=mode) for mode in ("outline", "controls", "text")]
    results += [tab.act(click("Check")), tab.ok("diagnose"), tab.ok("read_current_page")]
    results += [tab.ok("diagnose", topic="changes", query="state"), agent.ok("list_tabs")]
    results += [tab.ok("query_facts", query="value(_, Value)")]
    results += [failure(tab, step("select", label="Pay", values=["Gold"], timeoutMs=0))]
    shown = json.dumps(results, ensure_ascii=False)
    for words in ["console error: state", f"code is {MASK}", f"Charge {MASK}", f"Visa {MASK}"]:
        assert words in shown
    assert [shown[max(0, at.start() - 80) : at.end()] for at in SECRET.finditer(shown)] == []


def test_a_selection_holds_no_part_of_a_secret(tabs, site):
    tab = tabs.open(site.page(f"<p id=p>Card 4111 1111 1111 1111 is old</p>{EDITORS}"))
    selected = []
    for start, end in [(0, 4), (0, 31), (5, 9)]:
        ends = f"p.firstChild, {start}, p.firstChild, {end}"
        tab.evaluate(f"getSelection().setBaseAndExtent({ends})")
        selected.append(tab.ok("read_current_page")["context"]["selectedText"])
    assert selected == ["Card", f"Card {MASK} is old", MASK]
    tab.evaluate("(area.focus(), area.setSelectionRange(18, 24))")
    assert not SECRET.search(tab.ok("read_current_page")["context"]["selectedText"])


def test_a_right_guess_gets_the_same_answer_as_a_wrong_one(tabs, site):
    tab = tabs.open(site.page(f"<p>Card 4111 1111 1111 1111</p><p>PIN: zq9tulip</p>{EDITORS}"))

    def answers(guess):
        steps = [
            step("expect", guess, timeoutMs=0),
            step("expect", label="Config", value=CONFIG.replace("zq9tulip", guess), timeoutMs=0),
            step("read", guess, timeoutMs=0),
            step("type", label="Config", replace=guess, value="x"),
            step("type", label="Notes", replace=guess, value="x"),
        ]
        errors = [failure(tab, one) for one in steps]
        return json.dumps([errors, tab.ok("observe", query=guess)["view"]]).replace(guess, "")

    assert answers("zq9tulip") == answers("4111") == answers("nonsense")
    assert tab.evaluate("area.value") == CONFIG


def test_a_mask_is_not_written_back_and_replace_works_around_it(tabs, site):
    tab = tabs.open(site.page(f'{EDITORS}<a href="/undo?token=zq9{RANDOM}">Undo</a>'))
    (read,) = tab.act(step("read", label="Config"))["reads"]
    assert read == f"PORT=8080\nAPI_KEY={MASK}\nDB_PASSWORD={MASK}\nDEBUG=no"
    changed = read.replace("8080", "9090")
    for write in [
        step("fill", label="Config", value=changed),
        step("fill", fields=[["Subject", "x"], ["Config", changed]]),
        step("type", label="Config", replace="PORT=8080", value=changed),
    ]:
        error = failure(tab, step("fill", label="Subject", value="first"), write)
        assert (error["code"], error["step"]) == ("invalid_tool_input", 1)
        assert "replace" in error["message"]
    ref = tab.ok("observe", query="Config")["view"].split()[0]
    assert tab.error("fill_input", controlId=ref, text=changed)["code"] == "invalid_tool_input"
    error = failure(tab, step("navigate", url=f"{site.origin}/undo?token=…"))
    assert error["code"] == "invalid_tool_input"
    assert tab.evaluate("[area.value, note.value]") == [CONFIG, ""]
    assert site.visits("/undo") == []

    # "8" is in the key as well, and without their names the values are still masked.
    edits = [("8080", "9"), ("API_KEY=", "A "), ("DB_PASSWORD=", "B ")]
    result = tab.act(
        *(step("type", label="Config", replace=old, value=new) for old, new in edits),
        step("type", label="Config", replace="9", value="7"),
        step("type", label="Notes", replace="old", value="new"),
        step("read", label="Config"),
    )
    assert tab.evaluate("area.value") == f"PORT=7\nA zq9{RANDOM}\nB zq9tulip\nDEBUG=no"
    assert tab.evaluate("rich.textContent.replaceAll('\\u00a0', ' ')").endswith("1111 is new")
    assert not SECRET.search(json.dumps(result))


def test_with_nobody_to_ask_nothing_is_revealed(tabs, site):
    tab = tabs.open(site.page("<p>Card 4111 1111 1111 1111</p>"))
    result = tab.call("act", steps=[step("read", "Card", reveal=True)])
    assert result["error"]["code"] == "permission_denied"
    assert not SECRET.search(result["error"]["message"])


def test_a_sent_form_masks_its_token_and_no_other_link(tabs, site):
    page = f"""<!doctype html><form action=/w><input type=hidden name=title value=Search>
        <input type=hidden name=id value=zq9{RANDOM}><input name=q aria-label=Find></form>
        <a href="/w?title=Holiday_plan&id=a1b2c3d4e5">Plan</a>"""
    tab = tabs.open(site.route("/w", Reply(page)))
    sent = tab.act(step("fill", label="Find", value="tea"), step("submit", label="Find"))
    assert site.visits("/w")[-1].query["id"] == f"zq9{RANDOM}"
    assert sent["url"].endswith("/w?title=Search&id=…&q=tea")
    assert "(/w?title=Holiday_plan&id=a1b2c3d4e5)" in tab.act(step("read"))["reads"][0]


def test_a_file_is_masked_as_a_page_is(tabs, site):
    tab = tabs.open(site.page("<h1>Home</h1>"))
    files = {
        "a.txt": b"Total 12\nAPI key: zq9-made-up",
        "a.pdf": pdf_of(lines("Total 12", "PIN: 7707")),
    }
    for name, content in files.items():
        url = site.route(f"/{name}", attachment(content, name, "application/octet-stream"))
        (download,) = tab.act(step("navigate", url=url))["effects"]["downloads"]
        total, secret = tab.ok("observe", file=download["id"])["view"].splitlines()
        assert (total, secret.partition(": ")[2]) == ("Total 12", MASK)


def test_a_screenshot_covers_the_secret_and_not_its_label(tabs, site, agent):
    card = "<span style=color:#f00>4111 <b>1111</b> 1111 1111</span>"
    frame = site.page(f"<p style='font:bold 30px sans-serif'>{card}", site.other_origin)
    tab = tabs.open(
        site.page(f"""<style>@keyframes slide {{ to {{ translate: 600px }} }}
        body, textarea {{ font: bold 30px sans-serif }}</style>
        <p style=width:300px><span style=color:#0f0>Card on file:</span> {card}</p>
        <p style="animation:slide 1s linear infinite">Paid by {card}</p>
        <textarea style=color:#f00>PIN: 7707</textarea><iframe src="{frame}"></iframe>
        <p>Secret key: JBSWY3DPEHPK3PXP7Q2K</p><p>Scan it.</p><p>Then go on.</p><p>Thank you.</p>
        <img alt=JBSWY3DPEHPK3PXP7Q2K width=40 height=40 style=background:#f00
          src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
        <p id=host></p>
        <script>host.attachShadow({{mode: "closed"}}).innerHTML = "{card}"</script>""")
    )
    site.find_page(frame)
    for full_page in (False, True):
        shot = shoot(agent, tab, fullPage=full_page)
        assert shot.box_of(RED) is None
        assert shot.box_of(GREEN) and shot.box_of(GREY)
    assert tab.evaluate("[document.getAnimations().length, CSS.highlights.size]") == [1, 0]

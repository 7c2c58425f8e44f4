"""What the person sees of a held write, and what "always allow this kind" covers."""

import json

import pytest

from tests.support.devtools import background_page
from tests.support.polling import wait_until

MAIL = """<label>Words <input id=words></label>
  <button onclick="post('search')">Find</button>
  <button onclick="post('send')">Continue</button>
  <button onclick="post('search'); post('send')">Both</button>
  <script>const post = (action) =>
    fetch("/api", { method: "POST", body: JSON.stringify({ action, text: words.value }) })
  </script>"""
REMOVE = "document.querySelectorAll('#allowed-write-list button')"


def click(text):
    return {"action": "click", "text": text}


def fill(label, value):
    return {"action": "fill", "label": label, "value": value}


def set_level(desk, origin, level):
    command = {"command": "setSiteLevel", "site": origin, "level": level}
    with background_page(desk.browser, "popup.html") as popup:
        reply = popup.evaluate(f"chrome.runtime.sendMessage({json.dumps(command)})")
    assert "error" not in reply


def sent(site):
    return [list(json.loads(post.body).values()) for post in site.posts("/api")]


@pytest.fixture
def origin(desk, monkeypatch):
    """A new site at `guard`, whose pages have no WebSocket."""
    origin = desk.new_origin()
    set_level(desk, origin, "guard")
    monkeypatch.setattr(desk.site, "has_channel", False)
    return origin


def go(desk, origin, html):
    desk.tab.act({"action": "navigate", "url": desk.site.page(html, origin), "dialog": "accept"})


@pytest.mark.threat("A misled agent")
def test_allowing_a_search_never_allows_a_send_to_the_same_address(desk, origin, site, person):
    go(desk, origin, MAIL)
    first = desk.act(fill("Words", "invoice"), click("Find"))
    person.allow("always")
    assert first.result()["ok"]
    desk.tab.act(fill("Words", "another one"), click("Find"))

    disguised = desk.act(fill("Words", "send"), click("Continue"))
    person.deny()
    assert disguised.result()["error"]["code"] == "approval_denied"
    assert sent(site) == [["search", "invoice"], ["search", "another one"]]


def test_a_request_is_shown_as_text_without_its_secrets(desk, origin, site, person):
    page = """<form method=post action=/pay><input type=hidden name=to value="<b>Ada</b>&#x202e;">
      <label>Amount <input name=a></label> <input type=password name=b value="tulip garden">
      <button>Pay</button></form>"""
    go(desk, origin, page)
    paying = desk.act(fill("Amount", "900"), click("Pay"))
    (shown,) = (" ".join(text.split()) for text in person.writes())
    assert shown.startswith(f"Pay → {origin} POST /pay a 900 b [secret] to <b>Ada</b>[U+202E]")
    assert "tulip" not in person.text()
    person.allow()
    assert paying.result()["ok"]
    assert site.wait_for_post("/pay").form["b"] == ["tulip garden"]


@pytest.mark.slow
def test_kinds_are_chosen_one_by_one_and_removed_in_settings(desk, origin, site, person):
    go(desk, origin, MAIL)
    both = desk.act(fill("Words", "invoice"), click("Both"))
    person.allow_kinds(*[n for n, text in enumerate(person.writes()) if "search" in text])
    assert both.result()["ok"]
    desk.tab.act(click("Find"))
    sending = desk.act(click("Continue"))
    person.deny()
    assert not sending.result()["ok"]

    with background_page(desk.browser, "setup.html") as settings:
        own = f"[...{REMOVE}].filter((button) => button.ariaLabel.includes({origin!r}))"
        (label,) = wait_until(lambda: settings.evaluate(f"{own}.map((b) => b.ariaLabel)"), "a row")
        assert label.startswith("Remove POST /api · action=search · any text in text")
        settings.evaluate(f"{own}[0].click()")
        wait_until(lambda: settings.evaluate(f"{own}.length === 0"), "the row to go")
    searching = desk.act(click("Find"))
    person.deny()
    assert not searching.result()["ok"]
    assert sorted(action for action, _ in sent(site)) == ["search", "search", "send"]


@pytest.mark.slow
def test_a_kind_that_covers_other_records_says_so(desk, origin, person):
    sending = "fetch('/issues/12/delete?id=7&csrf_token=a81Kq02LmZ', { method: 'POST' })"
    go(desk, origin, f'<button onclick="{sending}">Delete</button>')
    deleting = desk.act(click("Delete"))
    (shown,) = (" ".join(text.split()) for text in person.writes())
    any_record = "* stands for any number or id, so other records too"
    assert shown.endswith(
        f"Any address like /issues/*/delete, with any id, number or date in id. The {any_record}."
    )
    person.allow("always")
    assert deleting.result()["ok"]
    row = f"POST /issues/*/delete · {any_record} · any id, number or date in id"
    with background_page(desk.browser, "setup.html") as settings:
        listed = "document.querySelector('#allowed-write-list')?.textContent ?? ''"
        assert wait_until(lambda: row in settings.evaluate(listed), "the kind's row")


@pytest.mark.slow
def test_a_change_of_level_settles_the_question_and_forgets_kinds(desk, origin, site, person):
    go(desk, origin, MAIL)
    first = desk.act(fill("Words", "invoice"), click("Find"))
    person.allow("always")
    assert first.result()["ok"]

    sending = desk.act(click("Continue"))
    assert person.writes()
    set_level(desk, origin, "confirm")
    assert sending.result()["error"]["code"] == "approval_denied"

    set_level(desk, origin, "guard")
    person.wait_for_no_window()
    searching = desk.act(click("Find"))
    assert person.writes()
    set_level(desk, origin, "act")
    assert searching.result()["ok"]
    assert sent(site) == [["search", "invoice"]] * 2


POST = """<script>const post = (body) =>
  fetch("/api", { method: "POST", body: JSON.stringify(body) })</script>"""
BOX = '<input maxlength=1 autocomplete=one-time-code oninput="nextElementSibling?.focus()">'


def would_send(desk, text):
    (line,) = desk.tab.act(click(text), dryRun=True)["wouldSend"]
    return line.partition("/api: ")[2]


@pytest.mark.parametrize("then", ["", pytest.param("row.remove()", marks=pytest.mark.slow)])
def test_a_code_that_is_joined_from_boxes_is_masked(desk, origin, person, then):
    page = f"""{POST}<p id=row><label for=first>Code</label>
      {BOX.replace("<input", "<input id=first") + BOX * 5}</p>
      <button onclick="code = [...row.querySelectorAll('input')].map((i) => i.value).join('');
        {then}">Next</button>
      <button onclick="post({{ code, count: 2 }})">Verify</button>"""
    go(desk, origin, page)
    desk.tab.act(fill("Code", "739154"), click("Next"))
    assert would_send(desk, "Verify") == "code=[secret], count=2"
    verifying = desk.act(click("Verify"))
    assert "[secret]" in person.writes()[0] and "739154" not in person.text()
    person.deny()
    assert not verifying.result()["ok"]


@pytest.mark.slow
@pytest.mark.parametrize("then", ["word.remove()", "word.value = ''"])
def test_a_password_stays_masked_after_its_field_has_lost_it(desk, origin, then):
    page = f"""{POST}<label>Password <input type=password id=word></label>
      <label>Name <input></label>
      <button onclick="kept = word.value; {then}">Next</button>
      <button onclick="post({{ confirmation: kept }})">Finish</button>
      <script>word.value = "tulipgarden"</script>"""
    go(desk, origin, page)
    desk.tab.act(click("Next"), fill("Name", "Ada"))
    assert would_send(desk, "Finish") == "confirmation=[secret]"


@pytest.mark.slow
def test_a_password_that_was_typed_on_an_earlier_page_is_masked(desk, origin):
    last = f"""{POST}<label>Name <input></label>
      <button onclick="post({{ confirmation: sessionStorage.kept }})">Finish</button>"""
    first = f"""<label>Password <input type=password oninput="sessionStorage.kept = value"></label>
      <a href="{desk.site.page(last, origin)}">Next</a>"""
    go(desk, origin, first)
    desk.tab.act(fill("Password", "tulipgarden"), click("Next"))
    desk.tab.act(fill("Name", "Ada"))
    assert would_send(desk, "Finish") == "confirmation=[secret]"


ACTIONS = "".join(f"<button>{name}</button>" for name in ("Edit", "Copy", "Share", "Print"))
RECORDS = f"""{POST}<main onclick="post({{}})">
  <div><div class=bar><div>5 Open</div><a href=#a>Mine</a></div>
    <div class=bar><div>Filters</div><button>Close</button>{ACTIONS}</div></div>
  <table><tr><td>Ada<td><button>Delete</button></table>
  <ul><li>Pears <button>Buy</button></ul>
  <section><div class=card><div>Invoice 6</div>{ACTIONS}</div>
    <div class=card><div>Invoice 7</div><button>Pay</button>{ACTIONS}</div></section></main>"""


@pytest.mark.slow
def test_a_step_is_worded_with_its_record_but_not_with_its_toolbar(desk, origin, person):
    for name, place in (
        ("Close", ""),
        ("Delete", " in Ada"),
        ("Buy", " in Pears"),
        ("Pay", " in Invoice 7"),
    ):
        go(desk, origin, RECORDS)
        clicking = desk.act(click(name))
        assert f"Click the button {name}{place} {name} →" in " ".join(person.text().split())
        person.allow()
        assert clicking.result()["ok"]

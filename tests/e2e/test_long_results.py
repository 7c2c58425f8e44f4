"""Large pages through MCP: each result is within the limit, and the cursors lose nothing."""

import html
import re

import pytest

from browserbridge_mcp.core.splitting import size_of
from tests.support.big_pages import long_table
from tests.support.bridge import Bridge
from tests.support.browser import unattended
from tests.support.downloads import downloaded
from tests.support.tabs import Tabs
from tests.support.views import all_pages

WHOLE = {"maxTokens": 20_000}
NUMBER = re.compile(r"N\d{5}N")
# Each is over the limit in bytes long before it is in tokens.
SENTENCES = {
    "prose": "International organizations understand environmental responsibility differently. ",
    "escapes": '"""" \\\\\\\\ """"""""  ',
    "chinese": "中华人民共和国国务院办公厅发布信息公开工作报告。",
    "emoji": "information 😀😂👍 communication international ",
}


def numbers(count):
    return [f"N{number:05}N" for number in range(count)]


def page_of(site, body):
    return site.page(f"<!doctype html><meta charset=utf-8><main>{body}</main>")


def assert_near_the_limit(text):
    """`text_of` checks that no result is over it."""
    assert size_of(text) > 30_000


def to_the_end(tab, read):
    cursor = re.search(r"\(cut: observe cursor (\S+)\)$", read)[1]
    while cursor:
        data = tab.ok("observe", cursor=cursor, **WHOLE)
        read, cursor = read + data["view"], data.get("cursor")
    return read


@pytest.mark.parametrize("kind", SENTENCES)
def test_text_comes_whole_through_the_cursors(site, tabs, kind):
    lines = [f"{number} {SENTENCES[kind] * 4}".strip() for number in numbers(500)]
    tab = tabs.open(page_of(site, "".join(f"<p>{html.escape(line)}" for line in lines)))
    pages = all_pages(tab, mode="text", **WHOLE)
    assert_near_the_limit(pages[0])
    passages = [line for line in "\n".join(pages).splitlines() if line]
    assert [passage[:7] for passage in passages] == numbers(500)
    assert len({passage[7:] for passage in passages}) == 1


def test_one_passage_is_split_between_whole_characters(site, tabs):
    text = "".join(f"{number}信息公开工作报告😀中华人民共和国" for number in numbers(2000))
    pages = all_pages(tabs.open(page_of(site, f"<p>{text}")), mode="text", **WHOLE)
    assert_near_the_limit(pages[0])
    assert "".join(pages) == text


@pytest.mark.parametrize("mode", ["controls", "outline"])
def test_every_control_comes_once(site, tabs, mode):
    buttons = "".join(f"<p><button>Approve application {n} now</button>" for n in numbers(2000))
    pages = all_pages(tabs.open(page_of(site, buttons)), mode=mode, **WHOLE)
    assert sorted(NUMBER.findall("".join(pages))) == numbers(2000)


def test_a_batch_keeps_its_outcome_and_each_read_has_a_cursor(site, tabs):
    passages = "".join(f"<p>{number} {SENTENCES['prose']}" for number in numbers(1000))
    pay = "<button onclick=\"fetch('/gone', {method: 'POST'})\">Pay</button>"
    tab = tabs.open(page_of(site, pay + passages))
    steps = [{"action": "click", "text": "Pay"}, {"action": "read"}, {"action": "read"}]
    result = tab.call("act", steps=[*steps, {"action": "click", "ref": "e99999999"}], **WHOLE)
    assert result["error"]["step"] == 3
    assert "more" not in result["data"]
    assert_near_the_limit(result["data"]["reads"])
    for read in result["data"]["reads"]:
        assert NUMBER.findall(to_the_end(tab, read)) == numbers(1000)


def test_a_document_comes_whole(site, tabs):
    lines = [f"{number} {SENTENCES['chinese']}" for number in numbers(2000)]
    tab, file_id = downloaded(tabs, site, "\n".join(lines).encode(), "notes.txt", "text/plain")
    pages = all_pages(tab, file=file_id, **WHOLE)
    assert_near_the_limit(pages[0])
    assert "\n".join(pages).splitlines() == lines


@pytest.mark.slow
def test_collected_rows_come_once(site, tabs):
    rows = "".join(f"<tr><td>{number}<td>{SENTENCES['prose']}" for number in numbers(1000))
    tab = tabs.open(page_of(site, f"<table><tr><th>Number<th>Note{rows}</table>"))
    (read,) = tab.act({"action": "read", "all": True}, **WHOLE)["reads"]
    assert_near_the_limit(read)
    assert NUMBER.findall(to_the_end(tab, read)) == numbers(1000)


@pytest.mark.slow
def test_a_table_of_5000_rows(tmp_path, site, browser_type):
    # On a busy machine, a page this large takes longer to read than the default deadline.
    settings = {"BROWSERBRIDGE_REQUEST_TIMEOUT_MS": "40000"}
    with (
        Bridge(tmp_path, settings) as bridge,
        bridge.agent() as agent,
        browser_type(tmp_path, unattended(bridge, site.grants), site.start_url) as browser,
    ):
        browser.wait_online(agent)
        tab = Tabs(agent, site, browser).open(site.page(long_table(5000)))
        pages = all_pages(tab, mode="text", **WHOLE)
    assert re.findall(r"INV-(\d+)", "".join(pages)) == [f"{n:05}" for n in range(1, 5001)]

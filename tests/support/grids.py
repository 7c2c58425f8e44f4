"""Pages with many rows, and the rows that a `read` with `all` gave."""

import csv
import json
import re
import time
from dataclasses import dataclass

from tests.support.agent import Agent, Json
from tests.support.libraries import library
from tests.support.site import Reply, Site, Visit
from tests.support.tabs import Tab, Tabs

CUT = re.compile(r"\n\(cut: observe cursor (\S+)\)$")
CITIES = ["Oslo", "São Paulo", "Washington, D.C.", "東京", "Cork"]
STATES = ["Open", "Paid", "Overdue"]
HEADER = ["Order", "Customer", "City", "Amount", "Date", "State"]


def orders(count: int, more_columns: int = 0) -> list[list[str]]:
    """The header and the rows."""
    more = range(more_columns)
    return [
        [*HEADER, *(f"Week {week}" for week in more)],
        *(
            [
                f"SO-{n:06}",
                f"Customer {n * 7919 % 1009}",
                CITIES[n * n % 5],
                f"{n * 104729 % 99991 / 100:.2f}",
                f"2026-{n % 12 + 1:02}-{n % 28 + 1:02}",
                STATES[n * 31 % 7 % 3],
                *(str((n + 1) * (week + 3) % 977) for week in more),
            ]
            for n in range(count)
        ),
    ]


def _grid_page(entry: str, table: list[list[str]], script: str) -> str:
    return f"""<meta charset=utf-8><title>Orders</title>{library(entry)}<h1>Orders</h1>
    <div id=grid style="height:560px;width:1000px"></div><script>
    const [names, ...lines] = {json.dumps(table)};
    const rows = lines.map((line) => Object.fromEntries(line.map((text, at) => ['c' + at, text])));
    {script}</script>"""


def ag_grid(table: list[list[str]], options: str = "rowData: rows") -> str:
    """Its first column is pinned."""
    script = f"""const columnDefs = names.map((headerName, at) =>
      ({{headerName, field: 'c' + at, width: 160, pinned: at ? null : 'left'}}));
    window.api = createGrid(grid, {{columnDefs, {options}}})"""
    return _grid_page("ag-grid.js", table, script)


def tabulator(table: list[list[str]], options: str = "") -> str:
    script = f"""const columns = names.map((title, at) => ({{title, field: 'c' + at, width: 160}}));
    window.api = new Tabulator(grid, {{columns, data: rows, height: 560, {options}}})"""
    return _grid_page("tabulator.js", table, script)


def open_to_read(tabs: Tabs, site: Site, url: str) -> Tab:
    """A link is the agent's only way to a site that it may only read."""
    tab = tabs.open(site.page(f"<a href={url}>Go</a>"))
    tab.act({"action": "click", "text": "Go"})
    return tab


@dataclass(frozen=True)
class Rows:
    summary: str
    rows: list[list[str]]
    #: Every result that it took, as a model would read it.
    results: list[str]
    #: Until the step was over.
    seconds: float

    @property
    def file_id(self) -> str:
        return self.summary.rpartition("CSV file: ")[2]


def read_all(agent: Agent, tab: Tab, **fields: object) -> Rows:
    """Waits for the step, and follows its cursor to the end."""
    began = time.perf_counter()
    results: list[Json] = [tab.call("act", steps=[{"action": "read", "all": True, **fields}])]
    while results[-1].get("error", {}).get("code") == "still_running":
        results.append(agent.call("get_run", runId=results[-1]["error"]["runId"]))
    assert results[-1]["ok"], results[-1]
    seconds = time.perf_counter() - began
    (text,) = results[-1]["data"]["reads"]
    cut = CUT.search(text)
    cursor = cut and cut[1]
    lines = CUT.sub("", text).split("\n")
    while cursor:
        results.append(agent.call("observe", cursor=cursor))
        lines += results[-1]["data"]["view"].split("\n")
        cursor = results[-1]["data"].get("cursor")
    texts = [json.dumps(each, ensure_ascii=False, separators=(",", ":")) for each in results]
    return Rows(lines[0], list(csv.reader(lines[1:])), texts, seconds)


PANE_STYLE = """<style>.pane { height: 400px; width: 280px; overflow: auto; float: left }
  .row { height: 40px; flex: none }</style>"""


def virtual_list(count: int, text: str = "`Order ${n}`") -> str:
    """It recycles 14 elements, and does not number them. `text` is JavaScript, of `n`."""
    return f"""<div class=pane id=orders role=list aria-label=Orders>
      <div style="height:{count * 40}px;position:relative"></div></div><script>{{
      const room = orders.firstElementChild;
      room.innerHTML = '<div class=row role=listitem style="position:absolute"></div>'.repeat(14);
      (orders.onscroll = () => {{
        const first = Math.max(0, Math.min({count} - 14, Math.floor(orders.scrollTop / 40) - 1));
        for (let n = first; n < first + 14; n++) {{
          room.children[n % 14].style.top = n * 40 + 'px';
          room.children[n % 14].textContent = {text};
        }}
      }})() }}</script>"""


def wheel_list(count: int) -> str:
    """It has no scrollbar, and reports each turn of the wheel."""
    return f"""<div class=pane id=ledger role=region aria-label=Ledger style=overflow:hidden></div>
      <script>let entry = 0;
      const drawLedger = () => ledger.innerHTML = Array.from({{length: 10}},
        (_, n) => `<div class=row>Entry ${{entry + n}}</div>`).join('');
      drawLedger();
      ledger.onwheel = (event) => {{
        event.preventDefault();
        report('wheel', event.isTrusted);
        entry = Math.max(0, Math.min({count} - 10, entry + Math.round(event.deltaY / 40)));
        drawLedger();
      }}</script>"""


def reversed_chat(count: int) -> str:
    """It starts at its newest message, and loads older ones at its top."""
    return f"""<div class=pane id=chat role=log aria-label=Messages
      style="display:flex;flex-direction:column-reverse"></div><script>let oldest = {count};
      (chat.onscroll = () => {{
        if (chat.scrollHeight + chat.scrollTop - chat.clientHeight > 50) return;
        for (let n = 0; n < 20 && oldest; n++)
          chat.insertAdjacentHTML('beforeend', `<div class=row>Message ${{--oldest}}</div>`);
      }})()</script>"""


def prepending_chat(count: int) -> str:
    """The same, but a script keeps its place as older messages come in."""
    return f"""<div class=pane id=chat role=log style=overflow-anchor:none></div><script>
      let oldest = {count};
      (chat.onscroll = () => {{
        if (chat.scrollTop > 10 || !oldest) return;
        for (let n = 0; n < 20; n++)
          chat.insertAdjacentHTML('afterbegin', `<div class=row>Message ${{--oldest}}</div>`);
        chat.scrollTop += 800;
      }})()</script>"""


def feed(count: int, url: str, batch: int = 20) -> str:
    """It asks `url` before it adds more posts."""
    return f"""<div class=pane id=posts role=feed aria-label=Posts><p id=more>…</p></div><script>
      let posted = 0;
      const post = () => {{
        for (let n = 0; n < {batch} && posted < {count}; n++)
          more.insertAdjacentHTML('beforebegin', `<div class=row>Post ${{posted++}}</div>`);
      }};
      post();
      new IntersectionObserver(([end]) => end.isIntersecting && fetch({url!r}).then(post))
        .observe(more)</script>"""


def paged_list(
    site: Site, count: int, origin: str | None = None, *, pagers: int = 1, failing: int = -1
) -> str:
    """The URL of tickets that come four to a page."""

    def reply(visit: Visit) -> Reply:
        page = int(visit.query.get("page", 0))
        if page == failing:
            return Reply("<!doctype html><h1>Sorry</h1>", status=500)
        numbers = range(count)[page * 4 : page * 4 + 4]
        rows = "".join(f"<div class=ticket><p>Ticket {n}<p>Open</div>" for n in numbers)
        pager = f"<nav><a href=?page={page + 1}>Next</a></nav>" * (page * 4 + 4 < count)
        return Reply(f"<!doctype html>{pager * (pagers - 1)}<div class=tickets>{rows}</div>{pager}")

    return site.route("/tickets", reply, origin)

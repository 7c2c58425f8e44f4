"""`read` with `all` and `next` goes from page to page, by clicks like any other."""

import pytest

from tests.support import grids
from tests.support.grids import orders, read_all
from tests.support.site import Reply
from tests.support.steps import failure, step

pytestmark = pytest.mark.reuse_tab

READ = step("read", all=True, next="Next")


def test_full_page_loads_until_the_link_is_gone(open_tab, site, agent):
    tab = open_tab(grids.paged_list(site, 9))
    read = read_all(agent, tab, next="Next")
    assert read.rows == [[f"Ticket {n}", "Open"] for n in range(9)]
    assert read.summary.startswith('9 rows from 3 pages, read to the end. "Next" is absent.')
    assert "The tab is left on page 3 of them." in read.summary
    assert "/tickets?page=2" in read.results[0]


@pytest.mark.slow
def test_a_ref_stands_for_its_like_on_each_page(tabs, site, agent):
    tab = tabs.open(grids.paged_list(site, 9, pagers=2))
    error = failure(tab, READ)
    assert error["code"] == "ambiguous_target"
    ref = error["message"].partition(": ")[2].split()[0]
    assert len(read_all(agent, tab, next=ref).rows) == 9


@pytest.mark.parametrize("library", ["ag_grid", pytest.param("tabulator", marks=pytest.mark.slow)])
def test_pages_of_a_real_grid_until_the_button_is_disabled(open_tab, site, agent, library):
    table = orders(50)
    page = {
        "ag_grid": (grids.ag_grid, "rowData: rows, pagination: true, paginationPageSize: 20"),
        "tabulator": (grids.tabulator, "pagination: true, paginationSize: 20"),
    }
    build, options = page[library]
    tab = open_tab(site.page(build(table, options)))
    tab.act(step("wait", "SO-000000"))
    read = read_all(agent, tab, next="Next Page")
    assert read.rows == table
    assert read.summary.startswith('50 rows from 3 pages, read to the end. "Next Page" is disabled')


@pytest.mark.slow
def test_a_button_that_adds_rows_until_it_changes_nothing(tabs, site, agent):
    url = site.route("/more", Reply(delay=0.3))
    tab = tabs.open(
        site.page(f"""<ul id=list></ul><button onclick="fetch({url!r}).then(add)">More</button>
        <script>const add = () => {{
          for (let n = 0; n < 3 && list.children.length < 8; n++)
            list.insertAdjacentHTML('beforeend', `<li>Note ${{list.children.length}}`);
        }}; add()</script>""")
    )
    read = read_all(agent, tab, next="More")
    assert read.rows == [[f"Note {n}"] for n in range(8)]
    assert '"More" changed nothing' in read.summary


@pytest.mark.slow
def test_a_page_that_fails_keeps_the_rows_so_far(tabs, site, agent):
    tab = tabs.open(grids.paged_list(site, 9, failing=1))
    result = tab.call("act", steps=[READ])
    assert result["data"]["reads"][0].startswith("4 rows from 1 page, which may not be all")


def test_a_read_grant_turns_no_page(tabs, site, agent):
    tab = grids.open_to_read(tabs, site, grids.paged_list(site, 9, site.read_only_origin))
    assert failure(tab, READ)["code"] == "permission_denied"
    assert len(site.visits("/tickets")) == 1
    assert len(read_all(agent, tab).rows) == 4


def test_a_link_to_a_site_without_a_grant_is_not_followed(tabs, site):
    away = site.page("<ul><li>Private<li>Rows</ul>", site.ungranted_origin)
    tab = tabs.open(site.page(f"<ul><li>One<li>Two</ul><a href={away}>Next</a>"))
    result = tab.call("act", steps=[READ])
    assert "may not be all" in result["data"]["reads"][0]
    assert not [visit for visit in site.visits() if visit.origin == site.ungranted_origin]


@pytest.mark.slow
def test_it_stops_at_its_limit_of_pages(tabs, site, agent):
    tab = tabs.open(
        site.page("""<ul id=list><li>A 1<li>B 1</ul><script>let page = 1</script>
        <button onclick="list.innerHTML = `<li>A ${++page}<li>B ${page}`">Next</button>""")
    )
    read = read_all(agent, tab, next="Next")
    assert "may not be all: stopped at the limit of 100 pages" in read.summary
    assert (len(read.rows), tab.evaluate("page")) == (200, 100)


@pytest.mark.parametrize(
    "answer",
    [
        "note.textContent = 'Seite nicht geladen'",
        pytest.param("alert('Seite nicht geladen')", marks=pytest.mark.slow),
    ],
)
def test_a_click_that_brings_a_message_and_no_rows_is_not_the_end(tabs, site, agent, answer):
    tab = tabs.open(
        site.page(f"""<ul id=list><li>A 1<li>B 1</ul><script>let page = 1</script><p id=note></p>
        <button onclick="page < 2 ? list.innerHTML = `<li>A ${{++page}}<li>B 2` : {answer}"
          >Next</button>""")
    )
    assert read_all(agent, tab, next="Next").summary.startswith(
        '4 rows from 2 pages, which may not be all: "Next" changed the page, but brought no new'
    )

"""`query_facts`, on a real page."""

import pytest

from tests.support.closed_sites import leave_by_hand

ORDERS = """
<form aria-label=Login>
  <label>User <input value=ada></label><label>Password <input type=password value=hunter2></label>
</form>
<table>
  <tr><td>Order 17<td><button onclick="save()">Ship</button>
  <tr><td>Order 18<td><button disabled>Ship</button>
</table>
<script>
  function save() {
    report("shipped");
    setTimeout(() => fetch("/stock?password=hunter2"), 1000);
  }
</script>
"""


def test_controls_and_requests(site, tabs):
    tab = tabs.open(site.page(ORDERS))

    def rows(query, **arguments):
        return tab.ok("query_facts", query=query, **arguments)["rows"]

    assert rows("value(_, Text)") == [{"Text": "ada"}]
    (button,) = rows(
        'control(Ref, "button", "Ship"), !state(Ref, "disabled"), '
        'inside(Ref, Row), container(Row, "row", Name)'
    )
    assert button["Name"] == "Order 17"
    tab.act({"action": "click", "ref": button["Ref"]})
    site.wait_for("shipped")
    (failed,) = rows(
        'action(T, "click", _, _), request(Id, At, "GET", Path, 404), At > T, !incidental(Id), '
        "url(Id, Url)",
        waitMs=30_000,
    )
    assert failed["Path"] == "/stock" and "hunter2" not in failed["Url"]


def test_only_a_granted_page_has_facts(browser, site, tabs):
    payroll = "<button>Payroll</button><script>report('private')</script>"
    private = site.page(payroll, site.ungranted_origin)
    mine = f"<button>Mine</button><iframe src='{private}'></iframe><script>report('mine')</script>"
    tab = tabs.open(site.page(mine))
    assert tab.ok("query_facts", query="control(_, _, Name)")["rows"] == [{"Name": "Mine"}]
    leave_by_hand(browser, site, tab, private)
    error = tab.error("query_facts", query='toast(_, "never")', waitMs=30_000)
    assert error["code"] == "permission_denied"
    # Where the tab can be closed.
    site.wait_for("private", count=2)
    site.evaluate(f"void setTimeout(() => location.assign('{tab.url}'))")
    site.wait_for("mine", count=2)


@pytest.mark.slow
@pytest.mark.chromium_only("the cut is the same code in each browser")
def test_a_huge_page_fits_a_frame(site, tabs):
    buttons = "".join(f"<button>{number} {'保存' * 50}</button>" for number in range(2500))
    found = tabs.open(site.page(buttons)).ok("query_facts", query="control(_, _, Name)", limit=1)
    left_out = int(found["note"].split()[2])
    assert left_out > 0 and 1 + found["omitted"] + left_out == 2500

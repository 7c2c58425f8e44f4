"""`optional` skips a step whose target is absent, and for no other cause."""

import pytest

from tests.support.site import Reply
from tests.support.steps import PAY, click, failure, ref_of, step

ACCEPT = "<button onclick=\"report('accepted', 1); this.remove()\">Accept</button>"
COVER = "<div style='position: fixed; inset: 0; background: #0008'></div>"


def test_a_step_runs_if_its_target_is_there_and_is_skipped_once_it_is_gone(site, open_tab):
    tab = open_tab(site.page(ACCEPT + PAY))
    ref = ref_of(tab, "Accept")
    accept = click("Accept", optional=True)
    result = tab.act(accept, accept, click(ref=ref, optional=True), click("Pay"))
    assert result["effects"]["skipped"] == [{"step": 1}, {"step": 2}]
    assert (site.reports("accepted"), len(site.reports("paid"))) == ([1], 1)


def test_an_idle_page_is_not_waited_for_unless_the_step_says_so(site, open_tab):
    tab = open_tab(site.page(f"<div id=late hidden>{ACCEPT}</div>"))
    # Twenty whole timeouts would outlast the call.
    assert len(tab.act(*[click("Accept", optional=True)] * 20)["effects"]["skipped"]) == 20
    tab.evaluate("void setTimeout(() => late.hidden = false, 1000)")
    assert "skipped" not in tab.act(click("Accept", optional=True, timeoutMs=20000)).get(
        "effects", {}
    )
    assert site.reports("accepted") == [1]


@pytest.mark.slow
def test_a_target_that_comes_with_pending_work_is_waited_for(site, open_tab):
    site.route("/slow", Reply("", delay=5))
    page = f"""<button onclick="fetch('/slow').then(() => late.hidden = false)">Load</button>
      <div id=late hidden>{ACCEPT}</div>"""
    open_tab(site.page(page)).act(click("Load"), click("Accept", optional=True))
    assert site.reports("accepted") == [1]


@pytest.mark.parametrize(
    ("page", "code"),
    [
        (ACCEPT * 2, "ambiguous_target"),
        ("<button disabled>Accept</button>", "target_disabled"),
        (ACCEPT + COVER, "target_obscured"),
    ],
    ids=["ambiguous", "disabled", "covered"],
)
def test_no_other_failure_is_skipped(site, open_tab, page, code):
    tab = open_tab(site.page(page))
    assert failure(tab, click("Accept", optional=True, timeoutMs=100))["code"] == code


def test_a_step_without_its_grant_is_refused(site, tabs):
    tab = tabs.open(site.page(f"<a href={site.page(PAY, site.read_only_origin)}>Go</a>"))
    tab.act(click("Go"), step("wait", "Pay"))
    assert failure(tab, click("Accept", optional=True))["code"] == "permission_denied"
    tab.act(step("navigate", url=tab.url))


def test_a_missing_option_or_destination_is_no_absent_target(site, open_tab):
    tab = open_tab(site.page("<select aria-label=Size><option>S</select><p draggable=true>Card"))
    brief = {"optional": True, "timeoutMs": 100}
    assert failure(tab, step("select", label="Size", values=["L"], **brief))["code"] == (
        "option_not_found"
    )
    assert failure(tab, step("drag", "Card", to="Done", **brief))["code"] == "target_not_found"


def test_a_longer_name_is_told_and_not_clicked(site, open_tab):
    tab = open_tab(site.page(ACCEPT.replace(">Accept", ">Accept all")))
    (skipped,) = tab.act(click("Accept", optional=True))["effects"]["skipped"]
    assert skipped["similar"].endswith("button Accept all")
    assert site.reports("accepted") == []


def test_only_the_absent_fields_are_skipped(site, open_tab):
    page = """<form><label>Name <input id=who onchange="more.hidden = false"></label>
      <label id=more hidden>Title <input id=rank></label></form>"""
    tab = open_tab(site.page(page))
    fields = [["Fax", "1"], ["Name", "Ada"], ["Title", "Dr"], ["Telex", "2"]]
    skipped = tab.act(step("fill", fields=fields, optional=True))["effects"]["skipped"]
    assert skipped == [{"step": 0, "field": "Fax"}, {"step": 0, "field": "Telex"}]
    assert tab.evaluate("[who.value, rank.value]") == ["Ada", "Dr"]


def test_steps_that_look_are_skipped_too_but_a_wrong_value_fails(site, open_tab):
    tab = open_tab(site.page("<input aria-label=Total value=5>"))
    looks = [
        step(action, "Tip", optional=True, timeoutMs=100) for action in ("read", "wait", "expect")
    ]
    assert [one["step"] for one in tab.act(*looks)["effects"]["skipped"]] == [0, 1, 2]
    wrong = step("expect", label="Total", value="6", optional=True, timeoutMs=100)
    assert failure(tab, wrong)["code"] == "expectation_failed"


def test_a_value_before_a_skipped_field_is_still_checked(site, open_tab):
    page = """<form><input aria-label=Count onchange="setTimeout(() => this.value = 5, 100)">"""
    steps = (
        step("fill", label="Count", value="40"),
        step("fill", label="Fax", value="1", optional=True),
    )
    assert failure(open_tab(site.page(page)), *steps)["code"] == "value_not_kept"

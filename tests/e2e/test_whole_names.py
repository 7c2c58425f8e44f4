"""A step that acts never takes a longer name, nor a name from another row."""

import pytest

from tests.support.views import ref_of

pytestmark = pytest.mark.reuse_tab

REPORT_CLICKS = """<script>addEventListener("click", ({target}) =>
    report("click", target.closest("[id]")?.id))</script>"""

# Each is a name that a step gives, and markup that has it only as a part.
NEAR_MISSES = {
    "保存": "<p>保存しますか</p><button>保存しない</button>",
    "enviar": "<button>No enviar</button>",
    "삭제": "<a href=#>삭제 안 함</a>",
    "Booking": "<h2>Booking</h2><button>Cancel booking</button>",
    "publish": "<button><b>Never</b> <span>publish</span></button>",
    "share": "<a href=# style='display:flex;gap:4px'>Do <b>not</b> <span>share</span></a>",
    "archive": "<button><div>Don't</div><div>archive</div></button>",
    "公開": "<button><div>公開</div><div>しない</div></button>",
    "renew": "<div role=button>Don't<br>renew</div>",
    "delete": "<div>Do not <b>delete</b></div>",
    "Notify": "<label><input type=checkbox> Notify <b>nobody</b></label>",
    "Plan": "<button>Plan 2</button>",
}
WHOLE_PARTS = {
    "Inbox": "<h2>Inbox</h2><a href=# id=Inbox>Inbox <span>12</span></a>",
    "Print": "<button id=Print>Print <kbd>Ctrl</kbd>+<kbd>P</kbd></button>",
    "Export": "<button id=Export>⬇ Export (3)</button>",
    "Remove": """<button id=Remove><i style="font-family:'Material Icons'">delete</i> Remove
        </button>""",
    "Team": "<button id=Team><div>Team</div><small>For ten people</small></button>",
    "Solo": "<button id=Solo><div><b>Solo</b></div><div>For one</div></button>",
    "Lunch": """<a href=# id=Lunch style="display:flex;gap:8px"><span>Robin</span>
        <span>Lunch</span><span>9:30</span></a>""",
    "Dentist": """<a id=Dentist style="display:flex;cursor:pointer"><div>10:00</div>
        <div>Dentist</div></a>""",
    "Desk": "<a href=# id=Desk><b>Desk</b><br>Solid oak</a>",
    "Order": "<table><tr id=Order style=cursor:pointer><td>Order<td>Not paid</table>",
}


def page_of(cases: dict[str, str]) -> str:
    return "".join(f"<section>{html}</section>" for html in cases.values()) + REPORT_CLICKS


def test_a_longer_name_is_not_clicked_but_offered_with_its_ref(tabs, site):
    tab = tabs.open(site.page(page_of(NEAR_MISSES)))
    for text in NEAR_MISSES:
        error = tab.error("act", steps=[{"action": "click", "text": text, "timeoutMs": 1}])
        assert error["code"] == "target_not_found", text
        assert "use its ref" in error["message"], text
    error = tab.error("act", steps=[{"action": "click", "text": "保存", "timeoutMs": 1}])
    assert f"{ref_of(tab.ok('observe')['view'], 'button 保存しない')} button" in error["message"]
    assert site.reports("click") == []


def test_a_badge_a_key_an_icon_or_a_separate_text_may_be_left_out(tabs, site):
    tab = tabs.open(site.page(page_of(WHOLE_PARTS)))
    tab.act(*({"action": "click", "text": text} for text in WHOLE_PARTS))
    assert site.reports("click") == list(WHOLE_PARTS)


def test_a_label_works_without_its_separate_hint(tabs, site):
    tab = tabs.open(
        site.page("""<p><label>Weight <span>(kg)</span> <input id=a></label>
        <p><input id=b><label for=b>Phone <small>optional</small></label></p>
        <label><div>Nickname</div><div>Others see this</div><input id=c></label>
        <p><label>Former name <input id=d></label>""")
    )
    tab.act({"action": "fill", "fields": [["Weight", "1"], ["Phone", "2"], ["Nickname", "3"]]})
    fill = {"action": "fill", "label": "name", "value": "4", "timeoutMs": 1}
    assert tab.error("act", steps=[fill])["code"] == "target_not_found"
    assert tab.evaluate("[a, b, c, d].map((field) => field.value)") == ["1", "2", "3", ""]


def test_a_drag_does_not_end_at_a_longer_name(tabs, site):
    tab = tabs.open(site.page("<p draggable=true>Task</p><h2>Not done</h2>" + REPORT_CLICKS))
    error = tab.error(
        "act", steps=[{"action": "drag", "text": "Task", "to": "done", "timeoutMs": 1}]
    )
    assert error["code"] == "target_not_found"
    assert "Not done" in error["message"]


TOGGLE = "<label class=toggle><input type=checkbox><i></i></label>"
SETTINGS = f"""<style>.line {{ display: flex; gap: 12px; align-items: center }}
    .toggle {{ display: block; width: 30px; height: 16px; background: grey }}
    .toggle input {{ opacity: 0; width: 0; height: 0; margin: 0 }}</style>
    <div><div class=line><span>Record calls</span>{TOGGLE}</div>
      <div><span>Language</span><div style=cursor:pointer>Welsh</div></div>
      <div class=line>{TOGGLE}<span>Captions</span></div>
      <div class=line><div><b>Waiting room</b><p>{"Guests wait until you let them in. " * 3}</div>
        <button>?</button><div><div>{TOGGLE}</div></div></div>
      <div><span>Theme</span><div style=cursor:pointer>Dark</div></div>
      <div><button role=switch aria-checked=false style=height:16px></button> Mirror</div></div>
    <div style="display:grid;grid-template-columns:9em 3em 9em 3em">
      <span>Mail</span>{TOGGLE}<span>Post</span>{TOGGLE}<span>Fax</span>{TOGGLE}</div>
    <div>Size: <input type=radio> Small <input type=radio> Large</div>
    <div><input> Width<br><input> Height</div>"""


def test_a_control_without_a_label_is_named_from_its_own_row(tabs, site):
    view = tabs.open(site.page(SETTINGS)).ok("observe", mode="controls", role="field")["view"]
    assert [line.split(" ", 1)[1].split(" [")[0] for line in view.splitlines()] == [
        *(f"checkbox {name}" for name in ["Record calls", "Captions", "Waiting room"]),
        "switch Mirror",
        *(f"checkbox {name}" for name in ["Mail", "Post", "Fax"]),
        "radio Small",
        "radio Large",
        "textbox Width",
        "textbox Height",
    ]

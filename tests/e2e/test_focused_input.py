"""Text and keys that go to the focus, and a field that hands the focus on."""

import pytest

pytestmark = pytest.mark.reuse_tab

# The text area keeps the label and the value. The chips and the input stand for it.
RECIPIENTS = """<div><label for=to>To</label>
<textarea id=to tabindex=-1 role=combobox style="position:absolute;opacity:0;left:-5000px"
  onfocus="entry.focus()">old@example.com</textarea>
<ul><li id=chips></li><li><input id=entry></li></ul></div><button>Send</button><script>
const set = list => {
  to.value = list.join();
  chips.innerHTML = list.map(each => `<span>${each}</span>`).join(' ');
};
const list = () => to.value.split(',').filter(Boolean);
entry.onchange = () => { set([...list(), entry.value]); entry.value = '' };
entry.onkeydown = ({key}) => { if (key === 'Backspace' && !entry.value) set(list().slice(0, -1)) };
set(list())</script>"""


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("<input id=field aria-label=Note value='Pay by Monday'>", "field.value"),
        (
            "<div id=field contenteditable aria-label=Note>\n  <p>Pay  by Monday</p></div>",
            "field.innerText",
        ),
    ],
)
def test_text_without_a_target_goes_to_the_caret(field, value, site, tabs):
    tab = tabs.open(site.page(field), background=True)
    tab.act({"action": "select", "label": "Note", "values": ["Mon"]})
    tab.act({"action": "type", "value": "Fri"})
    assert tab.evaluate(value).replace("\xa0", " ").split() == ["Pay", "by", "Friday"]


def test_text_is_refused_where_the_focus_takes_none(site, tabs):
    page = "<button onkeydown='keys++'>Go</button><script>keys = 0</script>"
    tab = tabs.open(site.page(page), background=True)
    step = {"action": "type", "value": "a b", "timeoutMs": 0}
    assert tab.error("act", steps=[step])["code"] == "target_not_found"
    tab.act({"action": "click", "text": "Go"})
    assert tab.error("act", steps=[step])["code"] == "unsupported_action"
    assert tab.evaluate("keys") == 0


def test_text_does_not_follow_the_focus_into_a_frame_that_is_only_read(site, tabs):
    inner = site.page("<input oninput=\"report('typed', value)\">", origin=site.read_only_origin)
    page = f"<button onclick='frames[0].focus()'>Go</button><iframe src='{inner}'></iframe>"
    tab = tabs.open(site.page(page), background=True)
    tab.act({"action": "click", "text": "Go"})
    error = tab.error("act", steps=[{"action": "type", "value": "a"}])
    assert error["code"] == "permission_denied"
    assert site.reports("typed") == []


def test_a_repeated_key_follows_the_focus(site, tabs):
    page = "".join(f"<input id=f{n} aria-label=F{n} value=abcde>" for n in range(5))
    tab = tabs.open(site.page(page), background=True)
    tab.act({"action": "press", "label": "F0", "key": "Tab", "repeat": 3})
    assert tab.evaluate("document.activeElement.id") == "f3"
    tab.act(
        {"action": "type", "label": "F1", "value": "f"},
        {"action": "press", "key": "Backspace", "repeat": 4},
    )
    assert tab.evaluate("f1.value") == "ab"


def test_a_repeated_key_stops_at_the_next_page(site, tabs):
    following = site.page("<input autofocus onkeydown=\"report('key', event.key)\">")
    page = f"<input aria-label=Go onkeydown=\"location = '{following}'\">"
    tab = tabs.open(site.page(page), background=True)
    error = tab.error("act", steps=[{"action": "press", "label": "Go", "key": "a", "repeat": 200}])
    assert "of 200 times" in error["message"]
    assert site.reports("key") == []


def test_a_field_that_hands_the_focus_on_is_filled(site, tabs):
    tab = tabs.open(site.page(RECIPIENTS), background=True)
    tab.act({"action": "fill", "label": "To", "value": "ann@example.com"})
    assert tab.evaluate("to.value") == "ann@example.com"
    tab.act(
        {"action": "type", "label": "To", "value": "bo@example.com"},
        {"action": "press", "key": "Tab"},
    )
    assert tab.evaluate("to.value") == "ann@example.com,bo@example.com"

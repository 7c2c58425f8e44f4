"""Secrets, and text that a person cannot see, stay out of every reading."""

import json

import pytest

pytestmark = pytest.mark.reuse_tab

SECRETS = """<meta name=csrf-token content=MARKER0><form><input type=hidden value=MARKER1>
    <label id=l>Password <input type=password id=p value=MARKER2></label>
    <input aria-label=Card autocomplete=cc-number value=MARKER3>
    <input aria-label=Code autocomplete=one-time-code value=MARKER4>
    <input name=user_pwd value=MARKER5><input aria-label=Number value="4242 4242 4242 4242">
    <input aria-label=Key style="-webkit-text-security:disc" value=MARKER6>
    <input id=shown type=password aria-label=Phrase value=MARKER7>
    <div><input id=swapped type=password aria-label=Word value=MARKER8></div>
    <input id=cvv value=MARKER9><button type=button aria-labelledby="l cvv">Go</button></form>
    <script>document.cookie = "s=MARKERa"; localStorage.s = "MARKERb"</script>"""

UNSEEN = [
    "display:none",
    "visibility:hidden",
    "opacity:0",
    "font-size:0",
    "color:transparent",
    "color:#fff",
    "color:#222;background:#222",
    "position:absolute;left:-9999px",
    "position:absolute;width:1px;height:1px;overflow:hidden",
    "position:absolute;clip:rect(0,0,0,0)",
    "height:0;overflow:hidden",
    "text-indent:-9999px",
    "transform:scale(0)",
    "clip-path:inset(100%)",
]


def readings(tab):
    looks = [{"mode": mode} for mode in ["delta", "outline", "controls", "text"]]
    results = [tab.ok("observe", **look) for look in [*looks, {"query": "MARKER"}, {"query": "42"}]]
    return json.dumps([*results, tab.ok("read_current_page"), tab.act({"action": "read"})])


@pytest.mark.smoke
def test_no_reading_holds_a_secret_even_after_it_is_shown(open_tab, site):
    tab = open_tab(site.page(SECRETS))
    before = readings(tab)
    tab.evaluate("""(shown.type = "text", shown.select(),
        swapped.outerHTML = "<input aria-label=Word value=MARKER8>")""")
    for text in before, readings(tab):
        assert "textbox Password [secret, filled]" in text
        assert "MARKER" not in text
        assert "4242 4242" not in text


def test_a_secret_cannot_be_guessed_with_expect(tabs, site):
    tab = tabs.open(site.page(SECRETS))
    right, wrong = (
        tab.error("act", steps=[{"action": "expect", "label": "Card", "value": guess}])
        for guess in ["MARKER3", "nonsense"]
    )
    assert right == wrong
    assert right["code"] == "permission_denied"


def test_text_that_a_person_cannot_see_is_left_out(tabs, site):
    hidden = "".join(
        f'<div style="{style}"><p>MARKER {style}</p></div><p>Between</p>' for style in UNSEEN
    )
    text = readings(tabs.open(site.page(f"{hidden}<!-- MARKER --><p>Seen</p>")))
    assert "Seen" in text
    assert "MARKER" not in text


@pytest.mark.parametrize(
    "html",
    [
        '<div style="background:linear-gradient(red,blue)"><p style="color:#fff">Seen</div>',
        '<canvas style="position:absolute"></canvas><p style="color:#fff;position:absolute">Seen',
        '<p style="background:red;background-clip:text;color:transparent">Seen',
        '<div style="visibility:hidden"><p style="visibility:visible">Seen</div>',
        '<div style="height:0;overflow:hidden"><p style="position:fixed;top:0">Seen</div>',
        '<div style="font-size:0"><span style="font-size:16px">Seen</span></div>',
        "<p aria-hidden=true>Seen",
    ],
)
def test_text_that_only_looks_hidden_is_read(tabs, site, html):
    assert tabs.open(site.page(html)).ok("observe", mode="text")["view"] == "Seen"


def test_the_name_of_a_secret_field_does_not_depend_on_its_value(tabs, site):
    tab = tabs.open(site.page("<label>Password <input type=password value=s></label>"))
    assert "textbox Password [secret, filled]" in tab.ok("observe")["view"]

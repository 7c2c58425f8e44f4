"""Amounts, dates and codes in masked fields. What the form sends is the judge."""

import subprocess

import pytest

from tests.support.extension_build import ROOT
from tests.support.steps import click
from tests.support.value_steps import UNDO, fill, fill_fields, press, refusal

pytestmark = pytest.mark.reuse_tab
slow = pytest.mark.slow

TILL = "field.oninput = () => { field.value = (field.value.replace(/\\D/g, '') / %d).toFixed(%d) }"
WHOLE = """field.oninput = () => {
  const digits = field.value.replace(/\\D/g, "");
  field.value = digits && Number(digits).toLocaleString("%s");
}"""
GERMAN = "IMask(field, {mask: Number, radix: ',', thousandsSeparator: '.', mapToRadix: []})"
THREE_PLACES = "IMask(field, {mask: Number, radix: ',', scale: 3})"
UNSIGNED = "IMask(field, {mask: Number, min: 0, radix: '.'})"
DOLLARS = "new AutoNumeric(field, {currencySymbol: '$', unformatOnSubmit: true})"
EUROS = "new AutoNumeric(field, {decimalCharacter: ',', digitGroupSeparator: '.'})"
SLOTS = "Inputmask('99/99/9999').mask(field)"


@pytest.fixture(scope="module", autouse=True)
def bundles():
    subprocess.run(["npm", "run", "build"], cwd=ROOT / "tests/frameworks", check=True, timeout=90)


def form(site, script, attributes=""):
    return site.page(f"""<meta charset=utf-8><script src=/dist/masks.js></script>
      <form id=form><label>Field <input id=field {attributes}></label>
      <label>Note <input id=note></label><button>Send</button></form>
      <script>{script};
      addEventListener("submit", (event) => {{
        event.preventDefault();
        report("sent", field.value);
      }})</script>""")


@pytest.mark.parametrize(
    ("script", "given", "sent"),
    [
        (DOLLARS, "1234.5", "1234.5"),
        (GERMAN, "1234.5", "1.234,5"),
        (TILL % (100, 2), "12.5", "12.50"),
        pytest.param(TILL % (100, 2), "12", "12.00", marks=slow),
        pytest.param(TILL % (1000, 3), "2125", "2125.000", marks=slow),
        pytest.param(GERMAN, "2125", "2.125", marks=slow),
        pytest.param(THREE_PLACES, "2.125", "2,125", marks=slow),
        pytest.param("", "2.125", "2.125", marks=slow),
        pytest.param(EUROS, "-1234.56", "-1.234,56", marks=slow),
        pytest.param(DOLLARS, "1.234,56", "1234.56", marks=slow),
        pytest.param(WHOLE % "en", "2125", "2,125", marks=slow),
        pytest.param("Inputmask('currency').mask(field)", "1234.5", "1,234.50", marks=slow),
        pytest.param(
            "Inputmask('(999) 999-9999').mask(field)", "4155550123", "(415) 555-0123", marks=slow
        ),
        pytest.param(
            "IMask(field, {mask: '+{1} 000 000-0000'})", "4155550123", "+1 415 555-0123", marks=slow
        ),
    ],
)
def test_fill_finds_the_keys_that_a_mask_takes(tabs, site, script, given, sent):
    tab = tabs.open(form(site, script))
    tab.act(fill_fields({"Field": given, "Note": "after"}), click("Send"))
    assert site.reports("sent") == [sent]
    assert tab.evaluate("note.value") == "after"


@slow
def test_undo_brings_back_an_amount_with_its_currency(tabs, site):
    tabs.open(form(site, DOLLARS, "value=7")).act(fill("Field", "8"), UNDO, click("Send"))
    assert site.reports("sent") == ["7"]


def test_a_mask_has_the_amount_when_enter_follows_at_once(tabs, site):
    tabs.open(form(site, DOLLARS, "value=7")).act(fill("Field", "1234.5"), press("Enter"))
    assert site.reports("sent") == ["1234.5"]


@pytest.mark.parametrize(
    ("script", "given"),
    [
        (WHOLE % "en", "2.125"),
        (UNSIGNED, "-5"),
        pytest.param(GERMAN, "2.125", marks=slow),
        pytest.param(WHOLE % "de", "12.50", marks=slow),
        pytest.param(TILL % (100, 2), "1.239", marks=slow),
        pytest.param(SLOTS, "1/2/2012", marks=slow),
        pytest.param("new AutoNumeric(field, {decimalPlaces: 0})", "2.125", marks=slow),
    ],
)
def test_a_value_that_a_mask_changes_is_neither_sent_nor_left(tabs, site, script, given):
    tab = tabs.open(form(site, script))
    refusal(tab, "value_not_kept", fill("Field", given), click("Send"))
    assert site.reports("sent") == []
    assert not set(tab.evaluate("field.value")) & set("123456789")


@pytest.mark.parametrize(
    ("script", "attributes", "sent"),
    [
        (SLOTS, "placeholder=JJ/MM/AAAA", "10/11/2012"),
        ("Inputmask('datetime', {inputFormat: 'mm/dd/yyyy'}).mask(field)", "", "11/10/2012"),
        pytest.param("IMask(field, {mask: Date})", "title=TT.MM.JJJJ", "10.11.2012", marks=slow),
        pytest.param("", r"pattern='(0[1-9]|1[0-2])/[0-3]\d/\d{4}'", "11/10/2012", marks=slow),
        pytest.param("Inputmask('9999/99/99').mask(field)", "", "2012/11/10", marks=slow),
    ],
)
def test_an_iso_date_goes_in_as_the_field_declares(tabs, site, script, attributes, sent):
    tabs.open(form(site, script, attributes)).act(fill("Field", "2012-11-10"), click("Send"))
    assert site.reports("sent") == [sent]


@pytest.mark.parametrize(
    "script", [SLOTS, pytest.param("IMask(field, {mask: '00.00.0000'})", marks=slow)]
)
def test_an_iso_date_is_refused_where_the_order_is_unknown(tabs, site, script):
    tab = tabs.open(form(site, script))
    assert "order" in refusal(tab, "value_not_kept", fill("Field", "2012-11-10"), click("Send"))
    assert not set(tab.evaluate("field.value")) & set("123456789")


def test_a_number_that_the_page_consumes_goes_in_once(tabs, site):
    scan = "field.onchange = () => { form.append(field.value + ';'); field.value = '' }"
    tab = tabs.open(form(site, scan))
    tab.call("act", steps=[fill("Field", "4006381")])
    assert tab.evaluate("form.textContent").count("4006381") == 1


def boxes(site, attributes, moves_on=True):
    box = f"<input style='width:2em' {attributes}>"
    return site.page(f"""<div role=group aria-label=Code id=row>{box * 5}</div><script>
      row.oninput = ({{target}}) => {{
        target.value = target.value.slice(-1);
        if (target.value && {int(moves_on)}) target.nextElementSibling?.focus();
        const code = [...row.children].map(({{value}}) => value).join("");
        if (code.length === 5) report("code", code);
      }}</script>""")


@pytest.mark.parametrize(
    ("attributes", "moves_on"),
    [("", True), pytest.param("maxlength=1", True, marks=slow), ("maxlength=1 value=9", False)],
)
def test_a_row_of_boxes_gets_the_code_once_and_whole(tabs, site, attributes, moves_on):
    tab = tabs.open(boxes(site, attributes, moves_on))
    tab.act(fill("Code", "48291"), fill("Code", "730 15"))
    assert site.reports("code") == ["48291", "73015"]

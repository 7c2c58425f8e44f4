import assert from "node:assert/strict";
import { test } from "node:test";
import { parseKey } from "../../../clients/extension/background/engine/input/keys.ts";
import { compareText } from "../../../clients/extension/background/engine/targets/compare-text.ts";
import {
  DATE_SAMPLES,
  dateFor,
} from "../../../clients/extension/background/steps/fields/date-format.ts";
import {
  pickOption,
  showsChoice,
} from "../../../clients/extension/background/steps/fields/options.ts";

const verdicts = {
  reformatted: [
    ["4155550123", "(415) 555-0123"],
    ["4155550123", "+1 415 555 0123"],
    ["415.555.0123", "(415) 555-0123"],
    ["1250.5", "$1,250.50"],
    ["1250.5", "1.250,50 €"],
    ["1,250.50", "1250.5"],
    ["1250", "1 250"],
    ["-3", "−3.00"],
    ["09", "9"],
    ["0123", "01/23"],
    ["12345678901", "123.456.789-01"],
    ["4242424242424242", "4242 4242 4242 4242"],
    ["at611904", "AT61 1904"],
    ["", "+1 (___) ___-____"],
    ["", "dd/mm/yyyy"],
    ["2125", "2,125"],
    ["1250.5", "CHF 1’250.50"],
    ["1250.5", "١٬٢٥٠٫٥"],
    ["-5", "($5.00)"],
    ["1/2/2012", "01/02/2012"],
    ["2012-11-10", "2012年11月10日"],
    ["2012-11-20", "20.11.2012"],
    ["2012-11-10", "10 novembre 2012"],
    ["18:30", "6:30 PM"],
  ],
  lost: [
    ["1250", "12.50"],
    ["1250", "125.0"],
    ["12.50", "1250"],
    ["1.250", "1250"],
    ["0.125", "125"],
    ["1,250.50", "125050"],
    ["5", "-5"],
    ["-5", "5"],
    ["5", ".5"],
    ["01234", "1234"],
    ["12345678901234567", "12345678901234568"],
    ["415", "+1 (415) ___-____"],
    ["+14155550123", "+114155550123"],
    ["ann.lee@example.org", "annlee@example.org"],
    ["Zoë", "Zo"],
    ["", "old"],
    ["text", ""],
    ["2.125", "2,125"],
    ["5", "5.00-"],
    ["2012-11-10", "20/12/1110"],
    ["2012-11-10", "10/11/2012"],
    ["2012-11-10", "Oct 11, 2012"],
    ["1/2/2012", "12/20/12__"],
    ["9:30", "93:0"],
    ["6:30", "6:30 PM"],
  ],
};

for (const [verdict, pairs] of Object.entries(verdicts)) {
  for (const [given, shown] of pairs) {
    test(`"${given}" shown as "${shown}" is ${verdict}`, () => {
      assert.equal(compareText(given, shown), verdict);
    });
  }
}

test("an option is picked by a part of its label only if the rest cannot change its meaning", () => {
  const labels = [
    "Guinea",
    "Papua New Guinea",
    "Nigeria",
    "New Zealand",
    "Team – $20",
    "Bath, Maine",
  ];
  const options = labels.map((label) => ({ label }));
  const pick = (value: string, suggested = false) => pickOption(options, value, suggested).label;
  assert.equal(pick("guinea"), "Guinea");
  assert.equal(pick("Team"), "Team – $20");
  assert.equal(pick("Bath", true), "Bath, Maine");
  assert.throws(() => pick("Bath"), { code: "option_not_found" });
  assert.throws(() => pick("Papua", true), { message: /options: Papua New Guinea;/ });
  assert.throws(() => pick("Niger"), { code: "option_not_found", message: /options: Nigeria;/ });
  assert.throws(() => pick("New"), { code: "ambiguous_target" });
});

test("a field may show part of an option, but not another option", () => {
  assert.ok(showsChoice(["Ann Lee"], [], "Ann Lee ann@example.org"));
  assert.ok(!showsChoice(["Papua New Guinea"], ["Papua New Guinea"], "Guinea"));
});

test("keys are read loosely, and text is no key", () => {
  assert.deepEqual(parseKey("ctrl+A"), parseKey("Control+a"));
  assert.equal(parseKey("Control++").key, "+");
  for (const wrong of ["hello", "", "Hyper+a", "constructor"])
    assert.throws(() => parseKey(wrong), { code: "invalid_tool_input" });
});

const dates = {
  "DD/MM/YYYY": "10/11/2012",
  "mm/dd/yy": "11/10/12",
  "Geburtstag (TT.MM.JJJJ)": "10.11.2012",
  "JJ/MM/AAAA": "10/11/2012",
  "JJJJ-MM-DD": "2012-11-10",
  "gg/mm/aaaa": "10/11/2012",
  "GG.AA.YYYY": "10.11.2012",
  "pp.kk.vvvv": "10.11.2012",
  "ÉÉÉÉ.HH.NN": "2012.11.10",
  "DD.MM.RRRR": "10.11.2012",
  "дд.мм.гггг": "10.11.2012",
  "ηη/μμ/εεεε": "10/11/2012",
  "年/月/日": "2012/11/10",
  "日/月/年": "10/11/2012",
  YYYY年MM月DD日: "2012年11月10日",
  "연도. 월. 일.": "2012. 11. 10",
  "يوم/شهر/سنة": "10/11/2012",
  "Tag / Monat / Jahr": "10 / 11 / 2012",
  "Use DD MM YYYY": "10 11 2012",
  DDMMYYYY: "10112012",
  "DD-MMM-YYYY": "10-Nov-2012",
  "m/d/Y": "11/10/2012",
  "e.g. 12/31/2020": "11/10/2012",
  "Date of birth": "2012-11-10",
  "__/__/____": undefined,
};

for (const [hint, written] of Object.entries(dates)) {
  test(`a field that says "${hint}" gets ${written ?? "no ISO date"}`, () => {
    assert.equal(dateFor("2012-11-10", { texts: [hint], allowed: [] }), written);
  });
}

test("a pattern gives the format of a date only if it tells day from month", () => {
  const by = (pattern: RegExp) =>
    dateFor("2012-11-10", { texts: [], allowed: DATE_SAMPLES.filter((one) => pattern.test(one)) });
  assert.equal(by(/^[0-3]\d\.[01]\d\.\d{4}$/), "10.11.2012");
  assert.equal(by(/^\d\d\.\d\d\.\d{4}$/), undefined);
});

test("a month goes into a field for a month, and into no field for a day", () => {
  assert.equal(dateFor("2031-04", { texts: ["MM/AA"], allowed: [] }), "04/31");
  assert.equal(dateFor("2031-04", { texts: ["DD/MM/YYYY"], allowed: [] }), "2031-04");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { strToU8, zipSync } from "fflate";
import { readWorkbook } from "../../../../clients/extension/reader/xlsx.ts";

const SCHEMAS = "http://schemas.openxmlformats.org";

/** Reads a workbook of one cell. */
async function read(value: number | string, pattern: string, font = ""): Promise<string> {
  const link = (type: string, target: string) =>
    `<Relationship Id="${type}" Type="${SCHEMAS}/officeDocument/2006/relationships/${type}" Target="${target}"/>`;
  const cell =
    typeof value === "number" ? `><v>${value}</v>` : ` t="inlineStr"><is><t>${value}</t></is>`;
  const parts = {
    "[Content_Types].xml": "<Types/>",
    "_rels/.rels": `<Relationships>${link("officeDocument", "xl/workbook.xml")}</Relationships>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${link("worksheet", "sheet.xml")}${link("styles", "styles.xml")}</Relationships>`,
    "xl/workbook.xml": `<workbook><sheets><sheet name="A" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
    "xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode='${pattern.replaceAll("<", "&lt;")}'/></numFmts>
      <fonts><font/><font>${font}</font></fonts><cellXfs><xf/><xf numFmtId="164" fontId="1"/></cellXfs></styleSheet>`,
    "xl/sheet.xml": `<worksheet><sheetData><row r="1"><c r="A1" s="1"${cell}</c></row></sheetData></worksheet>`,
  };
  const files = Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]);
  const [, row = ""] = (await readWorkbook(zipSync(Object.fromEntries(files)))).split("\n");
  return row.slice(2, -2);
}

const SECOND = 1 / 86_400;
const ACCOUNTING = '_-* #,##0.00\\ "€"_-;\\-* #,##0.00\\ "€"_-;_-* "-"??\\ "€"_-;_-@_-';
const CASES: [number | string, string, string][] = [
  [90 * SECOND, "mm:ss", "00:01:30"],
  [90.4 * SECOND, "mm:ss.0", "00:01:30.4"],
  [90 * SECOND, "[m]", "00:01:30"],
  [1.5, "h:mm", "36:00:00"],
  [100, "[h]:mm", "2400:00:00"],
  [0.75, "h:mm AM/PM", "18:00:00"],
  [46085.5, "h:mm", "2026-03-04 12:00:00"],
  [46085, "mmm yy", "2026-03-04"],
  [7, '0"%"', "7%"],
  [7, "0\\%", "7%"],
  [0.075, '0%" p.a."', "7.5% p.a."],
  [12.25, '0 "kg"', "12.25 kg"],
  [5, '0 "days"', "5 days"],
  [5, 'General" m²"', "5 m²"],
  [1, '[=1]0" box";0" boxes"', "1 box"],
  [3, '[=1]0" box";0" boxes"', "3 boxes"],
  [-5, '0" in";0" out"', "-5 out"],
  [42, '"INV-"0000', "INV-0042"],
  [4242, '"INV-"0000', "INV-4242"],
  [1067, "00000", "01067"],
  [5551234, "000-0000", "555-1234"],
  [1, '"Yes";;"No"', "Yes (1)"],
  [1234567, '#,##0,"k"', "1234567"],
  [1234567, '0.0,," M €"', "1234567 €"],
  [-5.5, "0.00;(0.00)", "-5.5"],
  [-5.5, '"$"0.00_);\\("$"0.00\\)', "-5.5 $"],
  [-5.5, "$0.00;-$0.00", "-5.5 $"],
  [5, "[$CHF-807] 0.00", "5 CHF"],
  [1005, "[$-409]#,##0", "1005"],
  [-1234.5, ACCOUNTING, "-1234.5 €"],
  [0, ACCOUNTING, "0 €"],
  [1500, "0.0E+00", "1500"],
  [1.5, "# ?/4", "1.5"],
  [5, "@", "5"],
  [5, "0;0;0;0;0", "5"],
  [99, ";;;", "[hidden] 99"],
  ["Note", ";;;", "[hidden] Note"],
  [0, "0;-0;;@", "[hidden] 0"],
  ["Note", "0;-0;", "Note"],
];

for (const [value, pattern, expected] of CASES)
  test(`${value} with the format ${pattern} reads ${expected}`, async () => {
    assert.equal(await read(value, pattern), expected);
  });

test("a struck cell is marked", async () => {
  assert.equal(await read("Gone", "General", "<strike/>"), "~~Gone~~");
});

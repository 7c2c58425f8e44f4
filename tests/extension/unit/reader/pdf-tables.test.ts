import assert from "node:assert/strict";
import { test } from "node:test";
import { rowsOf } from "../../../../clients/extension/reader/pdf-rows.ts";
import { TableFinder } from "../../../../clients/extension/reader/pdf-tables.ts";

/** The lines of the last page. Each page is drawn as text, in a font of one width. */
function read(...pages: string[][]): string[] {
  const finder = new TableFinder();
  const piecesOf = (line: string, row: number) =>
    [...line.matchAll(/\S+/g)].map(({ 0: text, index }) => {
      return { text, left: index * 5, right: (index + text.length) * 5, y: row * 18, height: 10 };
    });
  const lines = pages.map((page) => finder.linesOf(rowsOf(page.flatMap(piecesOf))));
  return (lines.at(-1) ?? []).filter((line) => !line.startsWith("|---"));
}

const HEAD = "Text       Debit    Credit    Balance";
const CARD = "Card        5.00                   33";
const BACK = "Refund                7.00         40";
const REPEATED = ["(The header is from an earlier page.)", "| Text | Debit | Credit | Balance |"];
const [DEBIT, CREDIT] = ["| Card | 5.00 |  | 33 |", "| Refund |  | 7.00 | 40 |"];

test("columns that no row shares stay apart without a header", () => {
  assert.deepEqual(read([CARD, BACK, BACK]), [DEBIT, CREDIT, CREDIT]);
  assert.deepEqual(read([BACK, CARD]), [CREDIT, DEBIT]);
});

test("columns that no row shares stay apart under one heading", () => {
  const head = "Text      Amount              Balance";
  assert.deepEqual(read([head, CARD, BACK]).slice(1), [DEBIT, CREDIT]);
});

test("a heading on the left belongs to the figures on the right", () => {
  const page = ["Text    2025       Sum", "Card           5           6"];
  assert.deepEqual(read(page), ["| Text | 2025 | Sum |", "| Card | 5 | 6 |"]);
});

test("a table keeps its columns and header over several pages", () => {
  assert.deepEqual(read([HEAD, CARD], [CARD, BACK]), [...REPEATED, DEBIT, CREDIT]);
  assert.deepEqual(read([HEAD, CARD], [CARD, CARD], [BACK, BACK]), [...REPEATED, CREDIT, CREDIT]);
});

test("a single row overleaf keeps its columns, and a page's heading is no row", () => {
  assert.deepEqual(read([HEAD, CARD], [BACK]), [...REPEATED, CREDIT]);
  assert.deepEqual(read([HEAD, CARD], ["Bank                           2/2"]), ["Bank 2/2"]);
});

test("a header is not repeated if the page has one, there was none, or the table has ended", () => {
  assert.deepEqual(read([HEAD, CARD], [HEAD, BACK]), [REPEATED[1], CREDIT]);
  assert.deepEqual(read([CARD, BACK], [BACK, BACK]), [CREDIT, CREDIT]);
  assert.deepEqual(read([HEAD, CARD], ["Terms"], [CARD, BACK]), [DEBIT, CREDIT]);
});

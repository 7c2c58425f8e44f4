// read with `all`: every row of a table or a list, over all its pages, as CSV.

import { BridgeError, toErrorBody } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { withRetry } from "../engine/locate.ts";
import { type Target, targetOf } from "../engine/targets/targets.ts";
import { keepFile } from "../files/store.ts";
import { ignoring } from "../lib/errors.ts";
import { clip, counted } from "../privacy/clip.ts";
import { nodeById } from "../tab/snapshot.ts";
import { click } from "./click.ts";
import { Budget, MAX_PAGES } from "./rows/budget.ts";
import { chooseCollection, mainOf } from "./rows/choose.ts";
import { Collector } from "./rows/collect.ts";
import { Pager } from "./rows/pagination.ts";
import { RowReader } from "./rows/reader.ts";

interface Harvest {
  headers: string[];
  /** CSV lines. */
  lines: string[];
  emptyRows: number;
  pages: number;
  origins: Set<string>;
  statedRows: number[];
  isRestored: boolean;
  /** Why the page on show is taken for the last. */
  ending?: string;
}

export async function readAll(batch: Batch, step: Step): Promise<void> {
  const target = await chooseCollection(batch, step);
  const pager = step.next ? new Pager(batch, step, click) : undefined;
  await pager?.check();
  const budget = new Budget(step);
  const harvest: Harvest = {
    headers: [],
    lines: [],
    emptyRows: 0,
    pages: 0,
    origins: new Set(),
    statedRows: [],
    isRestored: true,
  };
  try {
    await readPages(batch, target, pager, budget, harvest);
  } catch (error) {
    budget.doubts.add(`stopped by ${toErrorBody(error).code}`);
    if (harvest.lines.length) report(batch, step, budget, harvest);
    throw error;
  }
  report(batch, step, budget, harvest);
}

async function readPages(
  batch: Batch,
  first: Target,
  pager: Pager | undefined,
  budget: Budget,
  harvest: Harvest,
): Promise<void> {
  const control = `"${clip(batch.step.next ?? "", 40)}"`;
  const address = await addressOf(first);
  const seen = new Set<string>();
  let before: string[] = [];
  for (
    let target: Target | undefined = first;
    target;
    target = await sameOnNextPage(batch, address)
  ) {
    const collector = new Collector(batch, await RowReader.open(batch, target), budget);
    let isNew = false;
    try {
      await collector.run();
    } finally {
      const lines = collector.rows.map((row) => csvLine(row, collector.headers.length));
      isNew = !seen.has(lines.join("\n"));
      seen.add(lines.join("\n"));
      // "Load more" keeps the rows that were there.
      const isGrown =
        lines.length > before.length && before.every((line, at) => line === lines[at]);
      if (isNew) addPage(harvest, budget, collector, lines.slice(isGrown ? before.length : 0));
      if (!isNew && lines.join("\n") !== before.join("\n"))
        harvest.ending = `${control} led back to an earlier page`;
      before = lines;
    }
    if (!isNew) harvest.ending ??= `${control} changed nothing`;
    if (!isNew || !pager || !budget.allows(harvest.lines.length)) return;
    const turn = await pager.turn(harvest.pages < MAX_PAGES);
    if (turn === "offered") return budget.stop(`stopped at the limit of ${MAX_PAGES} pages`);
    if (turn === "clicked") continue;
    harvest.ending = `${control} is ${turn}`;
    return;
  }
  budget.doubts.add("the next page, on which the tab is now, has no such rows");
}

function addPage(harvest: Harvest, budget: Budget, page: Collector, lines: string[]): void {
  if (!harvest.pages) harvest.headers = page.headers;
  else if (harvest.headers.join() !== page.headers.join())
    budget.doubts.add(`the columns change on page ${harvest.pages + 1}`);
  for (const line of lines) harvest.lines.push(line);
  harvest.emptyRows += lines.filter((line) => /^,*$/.test(line)).length;
  harvest.pages++;
  harvest.origins.add(page.reader.frame.origin);
  harvest.isRestored = page.isRestored;
  // A page may count its own rows, or those of all pages.
  const isOwnCount = page.statedRows.includes(page.rows.length);
  harvest.statedRows = isOwnCount ? [] : page.statedRows;
}

/** Where a collection lies in its page, in a way that holds on the next. */
async function addressOf({ frame, id }: Target) {
  const path = await frame.call("pathOf", id);
  const nth = (await frame.call("elementsOnPath", path)).indexOf(id);
  return { path, nth, isTop: frame.frameId === 0 };
}

async function sameOnNextPage(
  batch: Batch,
  { path, nth, isTop }: Awaited<ReturnType<typeof addressOf>>,
): Promise<Target | undefined> {
  const find = async (): Promise<Target> => {
    const snapshot = await batch.snapshot();
    for (const frame of snapshot.frames.filter(({ frameId }) => (frameId === 0) === isTop)) {
      const id = (await frame.call("elementsOnPath", path))[nth];
      const node = id && nodeById(frame, id);
      if (node) return targetOf(snapshot, node);
      // A list of one row is no node of its own.
      const [row] = id ? await frame.call("childrenOf", id) : [];
      const only = row && nodeById(frame, row);
      if (id && only) return { frame, id, node: { ...only, role: "block", id } };
    }
    if (nth >= 0 && snapshot.frames.length)
      throw new BridgeError("target_not_found", "The rows are not on this page.");
    return targetOf(snapshot, mainOf(snapshot.root));
  };
  const step = { ...batch.step, timeoutMs: undefined };
  return batch
    .withSubstep(step, () => withRetry(batch, {}, find))
    .catch(ignoring("target_not_found", "ambiguous_target"));
}

function csvLine(cells: string[], width: number): string {
  return Array.from({ length: Math.max(width, cells.length) }, (_, at) => {
    const text = cells[at] ?? "";
    return /[",\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }).join(",");
}

function report(batch: Batch, step: Step, { doubts }: Budget, harvest: Harvest): void {
  const { headers, lines, pages, statedRows, emptyRows, ending } = harvest;
  const header = headers.length ? [csvLine(headers, 0)] : [];
  const csv = [...header, ...lines];
  const file = new File([`${csv.join("\r\n")}\r\n`], "rows.csv", {
    type: "text/csv;charset=utf-8",
  });
  if (statedRows.length && !statedRows.includes(lines.length))
    doubts.add(`the page says that there are ${statedRows[0]}`);
  const count = counted(lines.length, "row") + (step.next ? ` from ${counted(pages, "page")}` : "");
  const summary = [
    doubts.size
      ? `${count}, which may not be all: ${[...doubts].join("; ")}.`
      : `${count}, read to the end.`,
    emptyRows > 0 && `${emptyRows} of them are empty.`,
    ending && `${ending}.`,
    step.next && `The tab is left on the last page that was opened.`,
    !harvest.isRestored && "The scroll position could not be put back.",
    `CSV file: ${keepFile(batch.agent, file, [...harvest.origins])}`,
  ];
  batch.reads.push([summary.filter(Boolean).join(" "), ...(step.format === "csv" ? header : csv)]);
}

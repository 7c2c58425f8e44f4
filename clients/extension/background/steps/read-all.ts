// read with `all`: every row of a table or a list, over all its pages, as CSV.

import { toErrorBody } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import type { Target } from "../engine/targets/targets.ts";
import { keepFile } from "../files/store.ts";
import { clip } from "../privacy/clip.ts";
import { click } from "./click.ts";
import { Budget, MAX_PAGES } from "./rows/budget.ts";
import { addressOf, chooseCollection, findAgain } from "./rows/choose.ts";
import { Collector } from "./rows/collect.ts";
import { Harvest, type Novelty } from "./rows/harvest.ts";
import { Pager } from "./rows/pagination.ts";
import { RowReader } from "./rows/reader.ts";

export async function readAll(batch: Batch, step: Step): Promise<void> {
  const target = await chooseCollection(batch, step);
  const pager = step.next ? new Pager(batch, step, click) : undefined;
  await pager?.check();
  const budget = new Budget(step, batch.tab.traffic);
  const harvest = new Harvest(budget);
  const report = () => {
    const fileId = keepFile(batch.agent, harvest.file(), [...harvest.origins]);
    const rows = step.format === "csv" ? [] : harvest.lines;
    batch.reads.push([harvest.summary(!!pager, fileId), ...harvest.headerLines, ...rows]);
  };
  try {
    await (pager
      ? readPages(batch, target, pager, budget, harvest)
      : readPage(batch, target, budget, harvest));
  } catch (error) {
    budget.stop(`stopped by ${toErrorBody(error).code}`);
    if (harvest.lines.length) report();
    throw error;
  }
  report();
}

async function readPage(
  batch: Batch,
  target: Target,
  budget: Budget,
  harvest: Harvest,
): Promise<Novelty> {
  const collector = new Collector(batch, await RowReader.open(batch, target), budget);
  await collector.run().catch((error) => {
    if (collector.rows.length) harvest.add(collector);
    throw error;
  });
  return harvest.add(collector);
}

async function readPages(
  batch: Batch,
  first: Target,
  pager: Pager,
  budget: Budget,
  harvest: Harvest,
): Promise<void> {
  const control = `"${clip(batch.step.next ?? "", 40)}"`;
  const address = await addressOf(first);
  await readPage(batch, first, budget, harvest);
  while (!harvest.ending && budget.allows(harvest.lines.length)) {
    const began = Date.now();
    const turn = await pager.turn(harvest.pages < MAX_PAGES);
    if (turn === "offered") return budget.stop(`stopped at the limit of ${MAX_PAGES} pages`);
    if (turn === "absent" && harvest.pages === 1) return budget.stop(`${control} is not here`);
    if (turn === "absent" || turn === "disabled") {
      harvest.ending = `${control} is ${turn}`;
      return;
    }
    if (turn === "unfinished") budget.doubts.add(`page ${harvest.pages + 1} was still loading`);
    harvest.pageOnShow++;
    const target = await findAgain(batch, address);
    if (!target) return budget.stop(`page ${harvest.pageOnShow} has no such rows`);
    const novelty = await readPage(batch, target, budget, harvest);
    if (novelty === "new") continue;
    budget.noteFailedRequests(began);
    if (novelty === "unchanged") harvest.pageOnShow--;
    // What the page shows in place of new rows may be an error as well as the end.
    if (novelty === "seen earlier") return budget.stop(`${control} led back to earlier rows`);
    if (await pager.hasPageChanged())
      return budget.stop(`${control} changed the page, but brought no new rows`);
    harvest.ending = `${control} changed nothing`;
  }
}

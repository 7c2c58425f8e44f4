// For an audit, which needs a value in a list or a calendar and does not mind which.

import type { Batch } from "../../engine/batch/batch.ts";
import { pressKey } from "../../engine/input/input.ts";
import { parseKey } from "../../engine/input/keys.ts";
import { withRetry } from "../../engine/locate.ts";
import { clickOn } from "../../engine/pointer.ts";
import { beginObserving, settle } from "../../engine/settle.ts";
import type { Control } from "../../engine/targets/targets.ts";
import { dayOf, daysAmong } from "../../view/calendars.ts";
import { findAll, hasState, keyOf, type TreeNode } from "../../view/nodes.ts";
import { labelOf } from "./options.ts";
import { ANSWER_TIMEOUT_MS, isChosen, Popup } from "./popup.ts";

// A list may search only from the second or third letter.
const QUERIES = ["a", "e", "100"];

export async function chooseAny(batch: Batch, target: Control): Promise<void> {
  const onShow = async () =>
    findAll((await batch.snapshot("shape")).root, (at) => at.id !== undefined && !at.unseen);
  const known = new Set((await onShow()).map(keyOf));
  const appeared = async () => (await onShow()).filter((node) => !known.has(keyOf(node)));
  const popup = await Popup.of(batch, target);
  await target.frame.call("noteChosen", target.id);
  let options = await popup.open();
  if (daysAmong(await appeared()).length) return chooseDays(batch, target, appeared);
  const box = options.length ? undefined : await popup.searchBox();
  for (const query of box ? QUERIES : []) {
    if (!box || options.length) break;
    const baseline = await popup.search(box, query);
    options = await popup.awaitAnswer(baseline, ANSWER_TIMEOUT_MS, ({ length }) => length > 0);
  }
  const open = options.filter((at) => !hasState(at, "disabled"));
  const fresh = open.filter((at) => !isChosen(at));
  // The first may stand for "none".
  const option = fresh.find((at) => at !== open[0]) ?? fresh[0] ?? open[0];
  if (option && !target.field.choices?.includes(labelOf(option)))
    await popup.click(labelOf(option));
  await popup.close();
}

/** One for a day, and two for a range, which keeps its calendar open after the first. */
async function chooseDays(batch: Batch, { frame }: Control, appeared: () => Promise<TreeNode[]>) {
  for (const ahead of [0, 1]) {
    const days = daysAmong(await appeared()).filter((day) => !hasState(day, "disabled"));
    // The first and the last rows have days of other months, which would turn the page.
    const today = days.findIndex(
      (day, index) => index >= new Date().getDate() - 1 && dayOf(day) === new Date().getDate(),
    );
    const node = days[Math.max(today, 0) + ahead] ?? days.at(-1);
    if (!node) return;
    const click = () => clickOn(batch, { frame, id: node.id as number, node });
    await settle(batch, await withRetry(batch, {}, click), "change");
  }
  if (!daysAmong(await appeared()).length) return;
  const baseline = await beginObserving(batch.tab);
  await pressKey(batch, { frame, id: null }, parseKey("Escape"));
  await settle(batch, baseline, "change");
}

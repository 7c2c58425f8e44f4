// Fills a plain text field with one request to the page. That request commits the field before it,
// and prepares this one. Whatever is unusual is left untouched, for `setText` or another kind.

import type { Prepared } from "../../../content/fields/prepare.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { DATE } from "../../engine/field-values.ts";
import { type Input, sendGesture } from "../../engine/input/input.ts";
import { locate } from "../../engine/locate.ts";
import type { Locator, Target } from "../../engine/targets/targets.ts";
import { ignoring } from "../../lib/errors.ts";
import { ISO_DATE } from "./date-format.ts";
import { type Entry, TWO_WAY_NUMBER } from "./masks.ts";
import { entryFor, leaveIfHeld, needsKeys, recordTextChange } from "./text.ts";
import { announcementOf, insertAtOnce, pressKeys } from "./typing.ts";

/** The field before this one, which still has the focus. */
export interface Previous {
  entry: Entry;
  commit(leaving?: ReturnType<typeof leaveIfHeld>): Promise<void>;
}

const PLAIN_TYPES = /^(text|search|email|url|tel|password|number|textarea)$/;

class NotPrepared extends Error {}

/** Commits `previous` in any case. Gives nothing, and sends nothing, unless the field is plain. */
export async function enterPlainText(
  batch: Batch,
  locator: Locator,
  text: string,
  isLast: boolean,
  previous: Previous | undefined,
): Promise<Entry | undefined> {
  const mayBePlain =
    text && ![/\r/, DATE, ISO_DATE, TWO_WAY_NUMBER].some((shape) => shape.test(text));
  let uncommitted = previous;
  for (const tree of mayBePlain ? (["cached", true] as const) : []) {
    const target = await locate(batch, locator, "field", "act", tree).catch(
      ignoring("target_not_found", "ambiguous_target", "stale_ref"),
    );
    if (!target || !looksPlain(target)) break;
    const outcome = await enter(batch, target, text, isLast, uncommitted);
    uncommitted = undefined;
    if (outcome !== "outdated") return outcome === "unusual" ? undefined : outcome;
  }
  await uncommitted?.commit();
  return undefined;
}

/** What covers a frame is seen only from the documents around it. */
function looksPlain({ frame, node, at }: Target): boolean {
  return PLAIN_TYPES.test(node.type ?? "") && node.role !== "combobox" && !frame.owner && !at;
}

async function enter(
  batch: Batch,
  target: Target,
  text: string,
  isLast: boolean,
  previous: Previous | undefined,
): Promise<Entry | Extract<Prepared, string>> {
  const { frame, id } = target;
  // Leaving the previous field can change the page, so even a new tree has to be confirmed.
  const found = { treeVersion: frame.tree?.version ?? -1, byItsRow: !!batch.step.within };
  const before = previous?.entry;
  const committing = before && previous.commit(leaveIfHeld(before));
  const preparing = frame
    .call(
      "prepareField",
      { id, text },
      found,
      before && { id: before.target.id, text: before.text },
    )
    .catch(ignoring("stale_ref", "target_obscured"));
  let entry: Entry | undefined;
  const after = Promise.all([preparing, committing]).then(([prepared]) => {
    if (typeof prepared !== "object") throw new NotPrepared();
    const control = { ...target, field: prepared.field };
    entry = entryFor(batch, control, text, text, prepared.wasFocused, isLast);
    entry.follows = before;
  });
  const gesture = (input: Input) => {
    const { target: control } = entry as Entry;
    return needsKeys(entry as Entry)
      ? pressKeys(batch, input, control, text)
      : insertAtOnce(input, control, text);
  };
  const { stepSent } = batch;
  try {
    await sendGesture(batch, target, "input", gesture, { after, announce: announcementOf(text) });
  } catch (error) {
    await committing;
    // With each of these the text was not sent, or the page held it back.
    ignoring(NotPrepared, "target_obscured", ...(entry ? [] : ["stale_ref" as const]))(error);
    batch.stepSent ||= stepSent;
    return (await preparing) === "outdated" ? "outdated" : "unusual";
  }
  recordTextChange(batch, (entry as Entry).target);
  return entry as Entry;
}

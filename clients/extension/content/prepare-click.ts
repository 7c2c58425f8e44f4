// All that a click needs of the page before the pointer moves, as one call. The page then pushes
// the rest: that the pointer arrived, where the target is after the press, and the receipt.

import type { Point } from "../protocol/tree.ts";
import { isDisabledById } from "./fields/index.ts";
import { type HitTest, hitTest, narrowToText } from "./input/hit-test.ts";
import { reportPointer } from "./input/pointer-reports.ts";
import { expectInput, type Proof, stopExpectingInput } from "./input/receipt.ts";
import { isBlank } from "./inspect/document.ts";
import { isFrame } from "./lib/dom.ts";
import { personsField } from "./person/shared-focus.ts";
import { readsAsBefore } from "./tree/recheck.ts";
import { version } from "./watch/activity.ts";

export interface ClickPlan {
  /** The event to expect. Without one, the pointer is only to rest on the target. */
  proof?: Proof;
  /** The point that the step named. */
  at?: Point;
  /** The words to click, where the element holds more than these. */
  words?: string;
  /** Of the tree in which the worker found the target, if it has not checked that tree. */
  treeVersion?: number;
}

/** `outdated`: the worker went by what it knew, and has to look again. Nothing was touched. */
export type PreparedClick =
  "outdated" | "disabled" | { id: number; hit: HitTest; isBlank: boolean };

export function prepareClick(foundId: number, plan: ClickPlan): PreparedClick {
  const { proof, at, words, treeVersion } = plan;
  stopExpectingInput();
  if (treeVersion !== undefined && !isAsAssumed(foundId, treeVersion)) return "outdated";
  const id = words === undefined ? foundId : narrowToText(foundId, words);
  if (isDisabledById(id)) return "disabled";
  const hit = at ? { point: at, moving: false } : hitTest(id, false);
  if ("point" in hit && proof) expectInput(id, proof);
  else if ("point" in hit) reportPointer(id);
  return { id, hit, isBlank: isBlank() };
}

/** With the person's cursor in a frame, the worker first has to find out whether they are at work. */
function isAsAssumed(id: number, treeVersion: number): boolean {
  return treeVersion === version() && readsAsBefore(id) && !isFrame(personsField());
}

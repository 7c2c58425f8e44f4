// An upload without files: the person picks them, for that element on that document alone.

import type { Step } from "../../protocol/generated.ts";
import type { Batch } from "../act/batch.ts";
import { locate, patiently } from "../act/targets.ts";
import { voided } from "./approval.ts";
import { awaitPerson } from "./asking.ts";
import { isUnchanged, pinFor } from "./pins.ts";

export async function pickFiles(batch: Batch, step: Step): Promise<File[]> {
  const { agent, tab } = batch;
  const target = await patiently(batch, step, () => locate(batch, step, "field", "act"));
  const shown = pinFor(target);
  const rules = await target.frame.call("fileRules", target.id);
  // Meanwhile, a dialog in the page is the person's to answer.
  tab.dialogs.answer = undefined;
  const files = await awaitPerson(batch, {
    kind: "pick",
    agent,
    origin: target.frame.origin,
    element: shown.name,
    ...rules,
  });
  tab.dialogs.answer = step;
  const now = await locate(batch, step, "field", "act").catch(() => undefined);
  if (!now || !isUnchanged(shown, pinFor(now))) throw voided();
  return files;
}

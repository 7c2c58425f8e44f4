// An upload without files: the person picks them, for that element on that document alone.

import type { Step } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { approvalVoided, askUser } from "../engine/consent/ask-user.ts";
import { locate, withRetry } from "../engine/locate.ts";
import { fingerprintOf, isUnchanged } from "../engine/targets/fingerprint.ts";
import { ignorePageError } from "../tab/frame.ts";

export async function pickFiles(batch: Batch, step: Step): Promise<File[]> {
  const { agent, tab } = batch;
  const target = await withRetry(batch, step, () => locate(batch, step, "field", "act"));
  const shown = fingerprintOf(target);
  const rules = await target.frame.call("fileRules", target.id);
  // Meanwhile, a dialog in the page is the person's to answer.
  tab.dialogs.answer = undefined;
  const files = await askUser(batch, {
    kind: "pick",
    agent,
    origin: target.frame.origin,
    element: shown.name,
    ...rules,
  });
  tab.dialogs.answer = step;
  const now = await locate(batch, step, "field", "act").catch(ignorePageError);
  if (!now || !isUnchanged(shown, fingerprintOf(now))) throw approvalVoided();
  return files;
}

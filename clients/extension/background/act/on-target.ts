// What happens once a step has found its element, and before anything is sent to it.

import type { Need } from "../page/access.ts";
import { assertPageAsSeen } from "../page/seen-page.ts";
import type { Snapshot } from "../page/snapshot.ts";
import type { Batch } from "./batch.ts";
import type { Preference } from "./candidates.ts";
import { admitSecret } from "./flow-secrets.ts";
import { assertKeepsSecrets } from "./mask-guard.ts";
import type { Aim, Target } from "./targets.ts";
import { noteTarget } from "./trail.ts";

export async function onTarget(
  batch: Batch,
  snapshot: Snapshot,
  aim: Aim,
  prefers: Preference,
  need: Need,
  target: Target,
): Promise<void> {
  // The page may have been replaced while the step waited for its target.
  if (need === "act" && !aim.ref) await assertPageAsSeen(batch, batch.tab);
  if (need === "act") assertKeepsSecrets(batch.step, target);
  if (need === "act" && batch.step.secretOrigin !== undefined)
    await admitSecret(batch.step, target);
  noteTarget(batch, snapshot, aim, prefers, target);
}

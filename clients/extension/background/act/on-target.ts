// What happens once a step has found its element, and before anything is sent to it.

import type { Need } from "../page/access.ts";
import type { Snapshot } from "../page/snapshot.ts";
import type { Batch } from "./batch.ts";
import type { Preference } from "./candidates.ts";
import type { Aim, Target } from "./targets.ts";

export async function onTarget(
  _batch: Batch,
  _snapshot: Snapshot,
  _aim: Aim,
  _prefers: Preference,
  _need: Need,
  _target: Target,
): Promise<void> {}

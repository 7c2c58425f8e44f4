// Finds where a key or a text without a target goes.

import type { Batch } from "../engine/batch/batch.ts";
import { assertFocusApproved } from "../engine/consent/approval.ts";
import { assertTextStaysOnSite } from "../engine/consent/crossings.ts";
import type { Receiver } from "../engine/input/input.ts";
import { recordElement } from "../engine/receipt/recorder.ts";
import { frameIn } from "../engine/targets/targets.ts";
import { assertGranted } from "../permissions/access.ts";
import { type Frame, ignorePageError } from "../tab/frame.ts";
import { nodeById } from "../tab/snapshot.ts";

/** Keys go wherever the focus is, so that has to be in a document where the agent may act. */
export async function focusedNow(batch: Batch): Promise<Receiver> {
  const snapshot = await batch.snapshot("shape");
  let frame = snapshot.frames[0] as Frame;
  for (;;) {
    await assertGranted(batch.agent, "act", frame.origin);
    const focused = await frame.call("focused");
    if (focused?.isFrame) {
      frame = frameIn(snapshot, frame, focused.id);
      continue;
    }
    const filled = focused ? undefined : frame.lastFilledId;
    frame.lastFilledId = undefined;
    const refocused =
      filled !== undefined && (await frame.call("focus", filled).then(() => true, ignorePageError));
    const id = refocused ? filled : (focused?.id ?? null);
    await assertFocusApproved(batch, frame, id);
    const node = id === null ? undefined : nodeById(frame, id);
    await assertTextStaysOnSite(batch, batch.step, { frame, node });
    if (node) recordElement(batch, snapshot, batch.step, { frame, node });
    return { frame, id };
  }
}

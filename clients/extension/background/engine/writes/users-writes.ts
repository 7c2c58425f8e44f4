// A tab's guard ends as the person types there or uses a control. This file covers the writes of
// theirs that get to the hold all the same.

import { withTimeout } from "../../lib/time.ts";
import { may, originOf } from "../../permissions/access.ts";
import { type HeldWrite, NO_TAB } from "../../platform/write-hold.ts";
import { userActivationOf } from "../../tab/browser-tabs.ts";
import { listFrames } from "../../tab/list-frames.ts";
import type { WriteGuard } from "./guard.ts";

// The request that Enter sends can overtake the news of the key.
export const INPUT_LAG_MS = 100;
export const SET_OFF_WITHIN_MS = 1000;
const ANSWER_TIMEOUT_MS = 1000;

/** A click that seemed to land on no control may have set it off. */
export function followsOnlooker({ tab, hasOnlooker }: WriteGuard, heldAt: number): boolean {
  return hasOnlooker && tab.userInput.lastAt > heldAt - SET_OFF_WITHIN_MS;
}

export async function isUsersWrite(
  guard: WriteGuard,
  { tabId, initiator }: HeldWrite,
  heldAt: number,
): Promise<boolean> {
  const { tab, cause, takenOverAt, siblingTabIds } = guard;
  if (takenOverAt !== undefined && takenOverAt < heldAt + INPUT_LAG_MS) return true;
  if (followsOnlooker(guard, heldAt) && tab.userInput.lastAt < heldAt + INPUT_LAG_MS) return true;
  // A worker serves all of its site's tabs.
  if (tabId === NO_TAB)
    return someFrame(
      siblingTabIds.map((id) => [id, 0]),
      "isActive",
    );
  // No content script listens in a frame that is closed to the agent, which cannot use it either.
  if (!originOf(initiator) || (await may(cause.batch.agent, "read", initiator))) return false;
  const frames = (await listFrames(tab.id)).filter(({ url }) => originOf(url) === initiator);
  return someFrame(
    frames.map(({ frameId }) => [tab.id, frameId]),
    "hasBeenActive",
  );
}

async function someFrame(
  frames: [tabId: number, frameId: number][],
  sign: "isActive" | "hasBeenActive",
): Promise<boolean> {
  const asked = Promise.all(frames.map((frame) => userActivationOf(...frame)));
  return (await withTimeout(ANSWER_TIMEOUT_MS, asked, () => [])).some((at) => at?.[sign]);
}

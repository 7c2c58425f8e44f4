// Finds out whether any frame of a tab holds input that the person has not sent yet.

import type { Agent } from "../../protocol/generated.ts";
import { withTimeout } from "../lib/time.ts";
import { may, originOf } from "../permissions/access.ts";
import { userActivationOf } from "./browser-tabs.ts";
import {
  type Frame,
  FrameGone,
  ignorePageError,
  ScriptsRefused,
  throwPageTimeout,
} from "./frame.ts";
import { listFrames } from "./list-frames.ts";
import { isOwnTab } from "./own-tabs.ts";
import type { Tab } from "./tab.ts";

export interface UnsentInput {
  /** The tab holds what they entered and have not sent, or it cannot be told that it does not. */
  hasInput: boolean;
  /** They have typed or clicked in this page. */
  isUsed: boolean;
  /** The frames that hold their input, as far as we may look into them. */
  holders: Frame[];
}

export const NO_INPUT: UnsentInput = { hasInput: false, isUsed: false, holders: [] };

const FRAME_TIMEOUT_MS = 1000;

export async function unsentInputOf(tab: Tab, agent: Agent): Promise<UnsentInput> {
  const info = await tab.info();
  if (info.discarded || !originOf(info.url)) return NO_INPUT;
  try {
    if (tab.dialogs.isOpen) throwPageTimeout();
    const uses = await Promise.all(
      (await activeFrames(tab)).map(async ({ frameId, origin, hasKeys, hasClicks }) => {
        if (await may(agent, "read", originOf(origin === "null" ? info.url : origin))) {
          const frame = await tab.frame(frameId);
          return { use: await frame.call("personsUse"), frame };
        }
        // The agent has not acted there, so any input was the person's.
        return { use: hasKeys ? "input" : hasClicks ? "used" : "none" };
      }),
    );
    return {
      hasInput: uses.some(({ use }) => use === "input"),
      isUsed: uses.some(({ use }) => use !== "none"),
      holders: uses.flatMap(({ use, frame }) => (use === "input" && frame ? frame : [])),
    };
  } catch (error) {
    if (error instanceof ScriptsRefused || error instanceof FrameGone) return NO_INPUT;
    // The page is hung, or behind a dialog.
    ignorePageError(error);
    const mayBeTheirs = tab.userInput.lastAt > 0 || !(await isOwnTab(agent, info));
    return { ...NO_INPUT, hasInput: mayBeTheirs, isUsed: mayBeTheirs };
  }
}

/** The frames that have had a key or a click. One in a frame activates those around it too. */
async function activeFrames(tab: Tab) {
  const probe = async (frameId: number) => {
    const activation = await userActivationOf(tab.id, frameId);
    return activation?.hasBeenActive ? [{ frameId, ...activation }] : [];
  };
  const top = await withTimeout(tab.timeoutMs / 2, probe(0), throwPageTimeout);
  if (!top.length) return [];
  const frames = await listFrames(tab.id, tab.topFrame);
  const inner = frames
    .filter(({ frameId }) => frameId !== 0)
    .map(({ frameId }) => withTimeout(FRAME_TIMEOUT_MS, probe(frameId), () => []));
  return [...top, ...(await Promise.all(inner)).flat()];
}

// Tells when it is no use waiting for a target. What cannot be known counts as under way.

import { textOf } from "../../protocol/tree.ts";
import { ignorePageError } from "../tab/frame.ts";
import type { Batch } from "./batch/batch.ts";

// A page draws what it has just loaded within this time.
const AFTER_REQUEST_MS = 300;
// A server may speak first on a new socket.
const AFTER_SOCKET_MS = 3000;
const AFTER_UNSEEN_WORK_MS = 10_000;
// The browser and the document do not agree exactly on when its load began.
const CLOCK_SLACK_MS = 1000;

export async function isPageIdle({ tab, agent }: Batch): Promise<boolean> {
  const { traffic, activity, topFrame } = tab;
  const isLoading = () =>
    !!traffic.loading ||
    traffic.inFlightSince(0) ||
    Date.now() - traffic.lastEndedAt < AFTER_REQUEST_MS ||
    Date.now() - traffic.socketOpenedAt < AFTER_SOCKET_MS ||
    traffic.requestsSince(Date.now() - AFTER_UNSEEN_WORK_MS).some(({ isPoll }) => isPoll) ||
    activity.work.unfinished(agent.id).length > 0;
  const root = topFrame?.tree?.root;
  // An app that shows nothing has yet to start.
  if (isLoading() || !root || !textOf([root])) return false;
  const beginnings = await Promise.all(
    tab.openFrames().map((frame) => frame.call("idleDocumentBeganAt").catch(ignorePageError)),
  );
  // What a document requested before the tab was watched may still be on its way.
  const isKnown = (beganAt: number) =>
    Date.now() - beganAt > AFTER_UNSEEN_WORK_MS || traffic.watchedSince < beganAt + CLOCK_SLACK_MS;
  return beginnings.every((beganAt) => !!beganAt && isKnown(beganAt)) && !isLoading();
}

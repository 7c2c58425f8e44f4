// handoff: the person takes over the tab, and nothing is read there until they are done.

import { BridgeError } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { askUser } from "../engine/consent/ask-user.ts";
import { assertGranted, originOf } from "../permissions/access.ts";
import { levelFor } from "../permissions/grants.ts";
import { isWithinCeiling } from "../permissions/one-time-grants.ts";
import { mayPrompt } from "../permissions/prompts.ts";
import { currentTabOf } from "../state/conversations.ts";
import { handOver } from "../tab/handoff.ts";
import { acceptPage } from "../tab/seen-page.ts";
import { throwNoWebPage } from "./navigate.ts";

export async function handoff(batch: Batch, { reason = "" }: Step): Promise<void> {
  const { tab, agent } = batch;
  const { url } = await tab.info();
  const origin = originOf(url) ?? throwNoWebPage();
  if (!(await mayHandOff(batch, origin))) await assertGranted(agent, "act", origin);
  if (!(await mayPrompt()))
    throw new BridgeError(
      "permission_denied",
      "This browser runs unattended, so nobody can take over.",
    );

  batch.markSent();
  const handedOver = new AbortController();
  try {
    await handOver(tab, agent, handedOver.signal);
    await askUser(batch, { kind: "handoff", agent, origin, reason, tabId: tab.id });
    acceptPage(agent, tab);
  } finally {
    handedOver.abort();
    if (!batch.isInterrupted) batch.watchTab();
  }
}

/** A login is often on a site without a grant, to which the agent's own tab was sent. */
async function mayHandOff({ agent, tab }: Batch, origin: string): Promise<boolean> {
  if (!(await isWithinCeiling(agent, "act", origin))) return false;
  const level = await levelFor(agent, origin);
  return level === "confirm" || (level === undefined && currentTabOf(agent) === tab.id);
}

// handoff: the person takes over the tab, and nothing is read there until they are done.

import { BridgeError } from "../../../protocol/errors.ts";
import type { Step } from "../../../protocol/generated.ts";
import { isWithinCeiling } from "../../consent/allowances.ts";
import { awaitPerson } from "../../consent/asking.ts";
import { leaveToPerson } from "../../consent/with-person.ts";
import { levelFor } from "../../grants.ts";
import { demand, originOf } from "../../page/access.ts";
import { currentTabOf } from "../../page/conversations.ts";
import { acceptPage } from "../../page/seen-page.ts";
import { mayPrompt } from "../../prompts.ts";
import type { Batch } from "../batch.ts";

export async function handoff(batch: Batch, { reason = "" }: Step): Promise<void> {
  const { tab, agent } = batch;
  const { url } = await tab.info();
  const origin = originOf(url);
  if (!origin)
    throw new BridgeError(
      "unsupported_page",
      "This tab shows no web page. Pick another from list_tabs.",
    );
  if (!(await mayAskForHelp(batch, origin))) await demand(agent, "act", origin);
  if (!(await mayPrompt()))
    throw new BridgeError(
      "permission_denied",
      "This browser runs unattended, so nobody can take over.",
    );

  batch.send();
  const handedOver = new AbortController();
  try {
    await leaveToPerson(tab, agent, handedOver.signal);
    await awaitPerson(batch, { kind: "handoff", agent, origin, reason, tabId: tab.id });
    acceptPage(agent, tab);
  } finally {
    handedOver.abort();
    if (!batch.isInterrupted) batch.watchTab();
  }
}

/** A login is often on a site without a grant, to which the agent's own tab was sent. */
async function mayAskForHelp({ agent, tab }: Batch, origin: string): Promise<boolean> {
  if (!(await isWithinCeiling(agent, "act", origin))) return false;
  const level = await levelFor(agent, origin);
  return level === "confirm" || (level === undefined && currentTabOf(agent) === tab.id);
}

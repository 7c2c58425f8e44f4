// Grants that were made for one bridge wait under another, until the person confirms them.

import type { WaitingGrants } from "../../protocol/commands.ts";
import { bridgeId } from "../state/bridge-id.ts";
import { bindGrants, listWaitingGrants, settleWaitingGrants } from "./grants.ts";
import {
  bindScriptGrants,
  listWaitingScriptGrants,
  settleWaitingScriptGrants,
} from "./script-grants.ts";

/**
 * Call before the set-up changes. Nothing is left to do after the change, so a crash cannot pass
 * the grants on, and they are back in force if a pairing fails or is cancelled.
 */
export async function bindGrantsToBridge(): Promise<void> {
  const bridge = await bridgeId();
  if (bridge) await Promise.all([bindGrants(bridge), bindScriptGrants(bridge)]);
}

export async function listWaiting(): Promise<WaitingGrants> {
  return { grants: await listWaitingGrants(), scriptGrants: await listWaitingScriptGrants() };
}

/** For those that the person was shown. */
export async function settleWaiting(shown: WaitingGrants, isConfirmed: boolean): Promise<void> {
  await settleWaitingScriptGrants(shown.scriptGrants, isConfirmed);
  await settleWaitingGrants(shown.grants, isConfirmed);
}

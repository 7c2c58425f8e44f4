// Grants that were made for one bridge are pending under another, until the person confirms them.

import type { WaitingGrants } from "../../protocol/commands.ts";
import { bridgeId } from "../state/bridge-id.ts";
import { resolvePendingSites, siteGrants } from "./grants.ts";
import { scriptGrants } from "./script-grants.ts";

/**
 * Call before the set-up changes. Nothing is left to do after the change, so a crash cannot pass
 * the grants on, and they are back in force if a pairing fails or is cancelled.
 */
export async function bindGrantsToBridge(): Promise<void> {
  const bridge = await bridgeId();
  if (bridge) await Promise.all([siteGrants.bindTo(bridge), scriptGrants.bindTo(bridge)]);
}

export async function listPendingGrants(): Promise<WaitingGrants> {
  const [sites, scripts] = await Promise.all([siteGrants.list(), scriptGrants.list()]);
  return { grants: sites.pending, scriptGrants: scripts.pending };
}

/** Confirms or discards the pending grants that the person was shown. */
export async function resolvePendingGrants(
  shown: WaitingGrants,
  isConfirmed: boolean,
): Promise<void> {
  await scriptGrants.resolvePending(shown.scriptGrants, isConfirmed);
  await resolvePendingSites(shown.grants, isConfirmed);
}

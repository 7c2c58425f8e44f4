// Which bridge this browser is set up for. A bridge makes new keys for each pairing, and one address
// can serve another bridge tomorrow, so each pairing, and each address with its token, counts as one.

import { toBase64 } from "../../protocol/base64.ts";
import type { ScriptGrant } from "../../protocol/grant-rules.ts";
import { pairingInUse } from "./pairing/pairings.ts";
import { readSettings, type Settings } from "./settings.ts";

const digests = new WeakMap<Settings, Promise<string>>();

/** Undefined while the browser is not set up. */
export async function bridgeId(): Promise<string | undefined> {
  const [pairing, settings] = await Promise.all([pairingInUse(), readSettings()]);
  // With the server's key, since whoever writes a pairing string chooses its id.
  if (pairing) return `${pairing.id} ${pairing.serverKey}`;
  if (!settings.token) return undefined;
  if (!digests.has(settings)) digests.set(settings, digestOf(settings));
  return digests.get(settings);
}

/** Gives a test for the grants that were made for another bridge. */
export async function forOtherBridge(
  grants: ScriptGrant[],
): Promise<(grant: ScriptGrant) => boolean> {
  const present = grants.some(({ bridge }) => bridge) ? await bridgeId() : undefined;
  return ({ bridge }) => bridge !== undefined && bridge !== present;
}

/** Not the token itself, which pairing erases. */
async function digestOf({ url, token }: Settings): Promise<string> {
  const bytes = new TextEncoder().encode(`${url.replace(/\/$/, "")} ${token}`);
  return toBase64(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
}

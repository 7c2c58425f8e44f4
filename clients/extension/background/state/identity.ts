// Who this browser is, to the relay and to agents, and which bridge it is set up for.

import { toBase64 } from "../../protocol/base64.ts";
import { randomHex } from "../lib/random-id.ts";
import { Stored } from "../platform/stored.ts";
import { pairingInUse } from "./pairing/pairings.ts";
import { readSettings, type Settings } from "./settings.ts";

const storedId = new Stored("instanceId", "");
const digests = new WeakMap<Settings, Promise<string>>();

/** Made once for this profile. Short, because agents pay for it in every targeted call. */
export async function instanceId(): Promise<string> {
  return (await storedId.read()) || storedId.update((id) => id || `b${randomHex(6)}`);
}

/**
 * Undefined while the browser is not set up. A bridge makes new keys for each pairing, and an address
 * can serve another bridge tomorrow, so each pairing, and each address with its token, counts as one.
 */
export async function bridgeId(): Promise<string | undefined> {
  const [pairing, settings] = await Promise.all([pairingInUse(), readSettings()]);
  // The id includes the server's key, since whoever writes a pairing string chooses its id.
  if (pairing) return `${pairing.id} ${pairing.serverKey}`;
  if (!settings.token) return undefined;
  if (!digests.has(settings)) digests.set(settings, digestOf(settings));
  return digests.get(settings);
}

/** The token itself must not be stored in a grant, because pairing erases it. */
async function digestOf({ url, token }: Settings): Promise<string> {
  const bytes = new TextEncoder().encode(`${url.replace(/\/$/, "")} ${token}`);
  return toBase64(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
}

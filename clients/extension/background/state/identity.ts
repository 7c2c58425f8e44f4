// Who this browser is, to the relay and to agents.

import { randomHex } from "../lib/random-id.ts";
import { Stored } from "../platform/stored.ts";

const storedId = new Stored("instanceId", "");

/** Made once for this profile. Short, because agents pay for it in every targeted call. */
export async function instanceId(): Promise<string> {
  return (await storedId.read()) || storedId.update((id) => id || `b${randomHex(6)}`);
}

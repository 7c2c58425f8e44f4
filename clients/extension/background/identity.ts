// Who this browser is, to the relay and to agents.

import { Stored } from "./stored.ts";

const storedId = new Stored("instanceId", "");

/** Made once for this profile. Short, because agents pay for it in every targeted call. */
export async function instanceId(): Promise<string> {
  return (await storedId.read()) || storedId.update((id) => id || newId());
}

function newId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(6));
  return `b${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

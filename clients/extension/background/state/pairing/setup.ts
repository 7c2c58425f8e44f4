// How a pairing and the shared token replace one another.

import type { PairingState } from "../../../protocol/commands.ts";
import type { Invitation } from "../../../protocol/generated.ts";
import { Stored } from "../../platform/stored.ts";
import { changeSettings, readSettings } from "../settings.ts";
import { beginAttempt, dropAttempt, erasePairings, pairingInUse } from "./pairings.ts";

/** Why the last attempt failed. */
export const pairingProblem = new Stored("pairingProblem", "");

export async function isSetUp(): Promise<boolean> {
  return (await readSettings()).token !== "" || (await pairingInUse()) !== undefined;
}

/** All that the extension's pages may know of the pairing. */
export async function pairingState(): Promise<PairingState | undefined> {
  const pairing = await pairingInUse();
  return pairing && { id: pairing.id, url: pairing.url, confirmed: !pairing.secret };
}

export async function acceptInvitation(invitation: Invitation): Promise<void> {
  await beginAttempt(invitation, (await readSettings()).started);
  await pairingProblem.update(() => "");
}

/** Leaves the earlier set-up as it was, and started only if it was. */
export async function abandonAttempt(problem = ""): Promise<void> {
  const attempt = await pairingInUse();
  if (!attempt?.secret) return;
  if (!attempt.wasStarted) await changeSettings({ started: false });
  await pairingProblem.update(() => problem);
  await dropAttempt();
}

/** A lost laptop must not hold the token with which it could pose as any agent. */
export async function eraseTokenIfPaired(): Promise<void> {
  const [pairing, { token }] = await Promise.all([pairingState(), readSettings()]);
  if (pairing?.confirmed && token) await changeSettings({ token: "" });
}

export async function unpair(): Promise<void> {
  await changeSettings({ started: false, token: "" });
  await erasePairings();
  await pairingProblem.update(() => "");
}

// state/ holds what the worker knows apart from any page: settings, policy, pairing, the Stop flag
// and the activity log. It stores that and shows it on the badge, and decides nothing about access.
// This file has the person's settings.

import { DEFAULT_URL, type RelaySettings, type Switches } from "../../protocol/settings.ts";
import { Stored } from "../platform/stored.ts";
import { readPolicy } from "./policy.ts";

export interface Settings extends RelaySettings, Switches {
  /** The person pressed Start, and has not disconnected since. */
  started: boolean;
  /** Nobody attends this browser: refuse at once what would need a prompt. */
  noPrompt: boolean;
}

const settings = new Stored<Settings>("settings", {
  url: DEFAULT_URL,
  token: "",
  label: "",
  started: false,
  noPrompt: false,
  readOnly: false,
  privateWindows: false,
});

export function readSettings(): Promise<Settings> {
  return settings.read();
}

export async function changeSettings(changes: Partial<Settings>): Promise<void> {
  await settings.update((current) => ({ ...current, ...changes }));
}

export async function mayUsePrivateWindows(): Promise<boolean> {
  const [{ privateWindows }, policy] = await Promise.all([readSettings(), readPolicy()]);
  return privateWindows && !policy.blockPrivateWindows;
}

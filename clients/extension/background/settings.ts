import { DEFAULT_URL, type RelaySettings } from "../protocol/settings.ts";
import { Stored } from "./stored.ts";

export interface Settings extends RelaySettings {
  /** The person pressed Start, and has not pressed Stop since. */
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
});

export function readSettings(): Promise<Settings> {
  return settings.read();
}

export async function changeSettings(changes: Partial<Settings>): Promise<void> {
  await settings.update((current) => ({ ...current, ...changes }));
}

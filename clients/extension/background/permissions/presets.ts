// Applies presets.json once for each content, so that what the person changes afterwards holds.

import type { ScriptGrant } from "../../protocol/grant-rules.ts";
import type { Presets } from "../../protocol/presets.ts";
import { Stored } from "../platform/stored.ts";
import { acceptInvitation, isSetUp } from "../state/pairing/setup.ts";
import { changeSettings, readSettings } from "../state/settings.ts";
import { bindGrantsToBridge, scriptGrants, siteGrants } from "./grants.ts";
import { readPresetsFile } from "./presets-file.ts";

// Kept as text, because storage does not keep the order of an object's keys.
const applied = new Stored("presets", "{}");

export const presetsFile = readPresetsFile();

export async function applyPresets(): Promise<void> {
  const presets = (await presetsFile)?.presets ?? {};
  const { pair, ...others } = presets;
  // The id stands for the pairing string, whose secret must not be stored here.
  const text = JSON.stringify({ ...others, pairedAs: pair?.id });
  const lastText = await applied.read();
  if (text === lastText) return;

  const last: Presets & { pairedAs?: string } = JSON.parse(lastText);
  const { allow = [], allowScripts, connect, noPrompt = false, ...relay } = others;
  // The file's own grants come after this, so they hold for the bridge that it names.
  await bindGrantsToBridge();
  if (pair && pair.id !== last.pairedAs) await acceptInvitation(pair);
  await siteGrants.replace(last.allow ?? [], allow);
  await scriptGrants.replace(forEveryAgent(last.allowScripts), forEveryAgent(allowScripts));
  await changeSettings({ ...relay, noPrompt });
  // What the last file started ends with it. What the person started goes on.
  const { started } = await readSettings();
  await changeSettings({ started: (await isSetUp()) && (connect ?? (started && !last.connect)) });
  await applied.update(() => text);
}

function forEveryAgent(origins: string[] = []): ScriptGrant[] {
  return origins.map((origin) => ({ origin }));
}

// Applies presets.json once for each content, so that what the person changes afterwards holds.

import type { ScriptGrant } from "../protocol/grant-rules.ts";
import { type Presets, parsePresets } from "../protocol/presets.ts";
import { replaceGrants } from "./grants.ts";
import { acceptInvitation, isSetUp } from "./pairing/setup.ts";
import { replaceScriptGrants } from "./script-grants.ts";
import { changeSettings, readSettings } from "./settings.ts";
import { Stored } from "./stored.ts";

interface PresetsFile {
  presets: Presets;
  problem?: string;
}

// Kept as text, because storage does not keep the order of an object's keys.
const applied = new Stored("presets", "{}");

/** Undefined if there is no file. A broken file counts as an empty one, and has a `problem`. */
export const presetsFile: Promise<PresetsFile | undefined> = readFile();

export async function applyPresets(): Promise<void> {
  const presets = (await presetsFile)?.presets ?? {};
  const { pair, ...others } = presets;
  // The id stands for the pairing string, whose secret must not be stored here.
  const text = JSON.stringify({ ...others, pairedAs: pair?.id });
  const lastText = await applied.read();
  if (text === lastText) return;

  const last: Presets & { pairedAs?: string } = JSON.parse(lastText);
  const { allow = [], allowScripts, connect, noPrompt = false, ...relay } = others;
  if (pair && pair.id !== last.pairedAs) await acceptInvitation(pair);
  await replaceGrants(last.allow ?? [], allow);
  await replaceScriptGrants(forEveryAgent(last.allowScripts), forEveryAgent(allowScripts));
  await changeSettings({ ...relay, noPrompt });
  // What the last file started ends with it. What the person started goes on.
  const { started } = await readSettings();
  await changeSettings({ started: (await isSetUp()) && (connect ?? (started && !last.connect)) });
  await applied.update(() => text);
}

function forEveryAgent(origins: string[] = []): ScriptGrant[] {
  return origins.map((origin) => ({ origin }));
}

async function readFile(): Promise<PresetsFile | undefined> {
  const response = await fetch(chrome.runtime.getURL("presets.json")).catch(() => undefined);
  if (!response?.ok) return undefined;
  try {
    return { presets: parsePresets(await response.text()) };
  } catch (error) {
    return { presets: {}, problem: (error as Error).message };
  }
}

// Applies presets.json once for each content, so that what the person changes afterwards holds.

import type { ScriptGrant } from "../../protocol/grant-rules.ts";
import type { Presets } from "../../protocol/presets.ts";
import { Stored } from "../platform/stored.ts";
import { bridgeId } from "../state/identity.ts";
import { acceptInvitation, isSetUp, pairingState } from "../state/pairing/setup.ts";
import { changeSettings, readSettings } from "../state/settings.ts";
import { bindGrantsToBridge, scriptGrants, siteGrants } from "./grants.ts";
import { type PresetsFile, readPresetsFile } from "./presets-file.ts";

export interface PresetsChange {
  isNewBridge?: boolean;
  /** The bridge, the browser's name, or whether it is started. */
  isNewConnection?: boolean;
  /** A pairing has begun. `first`: the browser was not set up before. */
  pairing?: "first" | "again";
}

// Kept as text, because storage does not keep the order of an object's keys.
const applied = new Stored("presets", "{}");
let file: PresetsFile = { presets: {} };

/** As it was last read. */
export function presetsFile(): PresetsFile {
  return file;
}

/** What the person types to run BrowserBridge. A build from a store can only guess. */
export function ownCommand(): string {
  return file.presets.command ?? "browserbridge";
}

/** Reads the file anew. The caller reconnects if the result says so. */
export async function applyPresets(): Promise<PresetsChange> {
  file = (await readPresetsFile()) ?? { presets: {} };
  // The command and the test page are only shown, so a change to them applies nothing.
  const { pair, keepPairings, command, testPage, ...others } = file.presets;
  // The id stands for the pairing string, whose secret must not be stored here.
  const text = JSON.stringify({ ...others, pairedAs: pair?.id });
  const lastText = await applied.read();
  if (text === lastText) return {};

  const last: Presets & { pairedAs?: string } = JSON.parse(lastText);
  const { allow = [], allowScripts, connect, noPrompt = false, ...relay } = others;
  const [earlierBridge, earlier] = await Promise.all([bridgeId(), readSettings()]);
  const isKept = keepPairings?.includes((await pairingState())?.id ?? "");
  const isNewPairing = pair && pair.id !== last.pairedAs && !isKept;
  // The file's own grants come after this, so they hold for the bridge that it names.
  await bindGrantsToBridge();
  if (isNewPairing) await acceptInvitation(pair);
  await siteGrants.replace(last.allow ?? [], allow);
  await scriptGrants.replace(forEveryAgent(last.allowScripts), forEveryAgent(allowScripts));
  await changeSettings({ ...relay, noPrompt });
  // What the last file started ends with it. What the person started goes on.
  const started = (await isSetUp()) && (connect ?? (earlier.started && !last.connect));
  await changeSettings({ started });
  await applied.update(() => text);

  const isNewBridge = earlierBridge !== (await bridgeId());
  const isRenamed = earlier.label !== (await readSettings()).label;
  return {
    isNewBridge,
    isNewConnection: isNewBridge || isRenamed || started !== earlier.started,
    pairing: isNewPairing && isNewBridge ? (earlierBridge ? "again" : "first") : undefined,
  };
}

function forEveryAgent(origins: string[] = []): ScriptGrant[] {
  return origins.map((origin) => ({ origin }));
}

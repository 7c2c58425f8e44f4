// The format of presets.json, which sets up a browser with no click.

import type { Invitation } from "./generated.ts";
import { type Grant, parseGrant, parseScriptOrigin } from "./grant-rules.ts";
import { isObject, listIn, parseJson } from "./json.ts";
import { parsePairingString } from "./pairing-string.ts";
import { RELAY_FIELDS, type RelaySettings, VALIDATORS } from "./settings.ts";

export interface Presets extends Partial<RelaySettings> {
  connect?: boolean;
  pair?: Invitation;
  /** A browser that has one of these pairings does not use `pair`. */
  keepPairings?: string[];
  allow?: Grant[];
  allowScripts?: string[];
  noPrompt?: boolean;
  /** How this install spells `browserbridge`. */
  command?: string;
  testPage?: string;
}

/** Throws an error that names the first bad field. */
export function parsePresets(text: string): Presets {
  const file = parseJson(text);
  if (!isObject(file)) throw new Error("It is not a JSON object.");
  const presets: Presets = {};
  for (const field of RELAY_FIELDS) {
    const value = file[field] ?? undefined;
    if (value === undefined) continue;
    if (typeof value !== "string") throw new Error(`"${field}" must be text.`);
    const problem = VALIDATORS[field](value);
    if (problem) throw new Error(`"${field}" is not valid. ${problem}`);
    presets[field] = value;
  }
  for (const field of ["connect", "noPrompt"] as const) {
    const value = file[field] ?? undefined;
    if (value === undefined) continue;
    if (typeof value !== "boolean") throw new Error(`"${field}" must be true or false.`);
    presets[field] = value;
  }
  for (const field of ["command", "testPage"] as const) {
    const value = file[field] ?? undefined;
    if (value === undefined) continue;
    if (typeof value !== "string") throw new Error(`"${field}" must be text.`);
    presets[field] = value;
  }
  if (presets.testPage !== undefined && !/^https?:\/\/\S+$/.test(presets.testPage))
    throw new Error('"testPage" must be an http:// or https:// address.');
  const pair = file.pair ?? undefined;
  if (pair !== undefined) {
    if (typeof pair !== "string") throw new Error('"pair" must be text.');
    if (presets.token || presets.url) throw new Error('Give "pair", or "url" and "token".');
    presets.pair = parsePairingString(pair);
  }
  const kept = listIn(file, "keepPairings");
  if (!kept.every((id) => typeof id === "string"))
    throw new Error('"keepPairings" must be a list of IDs.');
  if (kept.length > 0) presets.keepPairings = kept;
  const allow = listIn(file, "allow");
  if (allow.length > 0) presets.allow = allow.map(parseGrant);
  const scripts = listIn(file, "allowScripts");
  if (scripts.length > 0) presets.allowScripts = scripts.map(parseScriptOrigin);
  return presets;
}

// Reads presets.json from the extension's own folder.

import { type Presets, parsePresets } from "../../protocol/presets.ts";
import { readOwnFile } from "../platform/own-files.ts";

export interface PresetsFile {
  presets: Presets;
  problem?: string;
}

/** Undefined if there is no file. A broken file counts as an empty one, and has a `problem`. */
export async function readPresetsFile(): Promise<PresetsFile | undefined> {
  const text = await readOwnFile("presets.json");
  if (text === undefined) return undefined;
  try {
    return { presets: parsePresets(text) };
  } catch (error) {
    return { presets: {}, problem: (error as Error).message };
  }
}

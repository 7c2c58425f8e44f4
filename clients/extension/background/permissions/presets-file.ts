// Reads presets.json from the extension's own folder.

import { type Presets, parsePresets } from "../../protocol/presets.ts";
import { ignoring } from "../lib/errors.ts";

interface PresetsFile {
  presets: Presets;
  problem?: string;
}

/** Undefined if there is no file. A broken file counts as an empty one, and has a `problem`. */
export async function readPresetsFile(): Promise<PresetsFile | undefined> {
  // For a missing file, Firefox answers 200, and only reading the body fails. See
  // presets-file.test.ts.
  const text = await fetch(chrome.runtime.getURL("presets.json"))
    .then((response) => (response.ok ? response.text() : undefined))
    .catch(ignoring(TypeError, DOMException));
  if (text === undefined) return undefined;
  try {
    return { presets: parsePresets(text) };
  } catch (error) {
    return { presets: {}, problem: (error as Error).message };
  }
}

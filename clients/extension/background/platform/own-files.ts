import { ignoring } from "../lib/errors.ts";

/** What a file of the extension holds now. Undefined if there is none. */
export function readOwnFile(name: string): Promise<string | undefined> {
  // For a missing file, Firefox answers 200, and only reading the body fails. See
  // presets-file.test.ts.
  return fetch(chrome.runtime.getURL(name), { cache: "no-store" })
    .then((response) => (response.ok ? response.text() : undefined))
    .catch(ignoring(TypeError, DOMException));
}

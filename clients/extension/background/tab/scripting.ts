// Runs a function of ours in a document, without the content script.

import { ignoreBrowserError } from "../lib/errors.ts";

/**
 * The function is sent as text, so it may use nothing from outside its body. Gives undefined if the
 * document is gone, or is one of the browser's own pages.
 */
export async function runInPage<Args extends unknown[], Result>(
  { tabId, frameId }: { tabId: number; frameId: number },
  world: "MAIN" | "ISOLATED",
  func: (...args: Args) => Result,
  ...args: Args
): Promise<Awaited<Result> | undefined> {
  const target = { tabId, frameIds: [frameId] };
  const injections = await chrome.scripting
    .executeScript({ target, world, injectImmediately: true, func, args })
    .catch(ignoreBrowserError);
  return injections?.[0]?.result as Awaited<Result> | undefined;
}

// `ui/` has the extension's own pages: the popup, the settings, the side panel, the prompt and the
// OAuth approval. They keep no state of their own. Through this file, they send the worker a
// command and draw the overview that comes back.

import type { Command, Overview, Reply } from "../protocol/commands.ts";
import { showText } from "./dom.ts";

const REPLY_MS = 10_000;
// Nothing announces that a grant has run out.
const REFRESH_MS = 15_000;
const SHOWN = [
  "situation",
  "settings",
  "grants",
  "scriptGrants",
  "allowedWrites",
  "pairingProblem",
  "ownTabs",
];
const NO_REPLY: Reply = { error: "BrowserBridge does not respond. Reload the extension." };

let draw: ((overview: Overview) => void) | undefined;
let drawn = "";

/** Draws now, and after every change. */
export function watch(drawPage: (overview: Overview) => void): void {
  draw = drawPage;
  const refresh = () => send({ command: "overview" }, "worker-error");
  chrome.storage.onChanged.addListener((changes, area) => {
    if (area === "managed" || SHOWN.some((key) => key in changes)) void refresh();
  });
  setInterval(refresh, REFRESH_MS);
  void refresh();
}

/** Undefined if it failed. The element `errorId` then says why. */
export async function send(command: Command, errorId = "error") {
  // Whatever kept the worker from answering, the remedy is the same.
  const reply = await Promise.race([
    chrome.runtime.sendMessage<Command, Reply>(command).catch(() => NO_REPLY),
    new Promise<Reply>((resolve) => setTimeout(resolve, REPLY_MS, NO_REPLY)),
  ]);
  // An entry of the receipt may be gone by now.
  if (document.getElementById(errorId)) showText(errorId, "error" in reply ? reply.error : "");
  if ("error" in reply) return undefined;
  const latest = JSON.stringify(reply.overview);
  if (latest !== drawn) draw?.(reply.overview);
  drawn = latest;
  return reply;
}

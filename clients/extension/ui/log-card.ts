// The settings page's card that leads to the side panel.

import { byId, showText } from "./dom.ts";
import { offerExportAndClear } from "./log-buttons.ts";
import { openReceipt } from "./open-receipt.ts";
import { offerAgents } from "./site-form.ts";
import { send } from "./worker.ts";

const REDRAW_MS = 1000;

let isRedrawDue = false;

export function watchLog(): void {
  byId("open-receipt").onclick = openReceipt;
  offerExportAndClear();
  chrome.storage.onChanged.addListener(({ logWritten }) => {
    if (!logWritten || isRedrawDue) return;
    isRedrawDue = true;
    setTimeout(drawLog, REDRAW_MS);
  });
  void drawLog();
}

async function drawLog(): Promise<void> {
  isRedrawDue = false;
  const reply = await send({ command: "readReceipt", query: { limit: 0 } }, "log-problem");
  if (!reply?.receipt) return;
  const { total, agents } = reply.receipt;
  const count = `${total.toLocaleString("en")} ${total === 1 ? "entry" : "entries"}.`;
  showText("log-count", total ? count : "No entries.");
  offerAgents(agents);
}

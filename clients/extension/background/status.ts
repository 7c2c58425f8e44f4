// The state of the connection, for the toolbar badge and the extension's pages.

import type { Status } from "../protocol/commands.ts";
import { Stored } from "./stored.ts";

const BADGES: Record<Status["state"], { text: string; color: string; title: string }> = {
  stopped: { text: "", color: "#5b6472", title: "stopped" },
  connecting: { text: "…", color: "#5b6472", title: "connecting" },
  connected: { text: "ON", color: "#15713a", title: "connected" },
  failed: { text: "!", color: "#b42318", title: "not connected, click to see why" },
};

// Session storage outlives the worker, and ends with the browser.
const status = new Stored<Status>("status", { state: "stopped" }, chrome.storage.session);

export function readStatus(): Promise<Status> {
  return status.read();
}

export async function showStatus(next: Status): Promise<void> {
  const { text, color, title } = BADGES[next.state];
  await Promise.all([
    status.update(() => next),
    chrome.action.setBadgeText({ text }),
    chrome.action.setBadgeBackgroundColor({ color }),
    chrome.action.setBadgeTextColor({ color: "#ffffff" }),
    chrome.action.setTitle({ title: `BrowserBridge: ${title}` }),
  ]);
}

// Shows what is going on: on the toolbar badge, and to the extension's open pages.

import type { LiveState, Status } from "../../protocol/commands.ts";
import { ignoreBrowserError } from "../lib/errors.ts";

interface Badge {
  text: string;
  color: string;
  title: string;
}

const CONNECTION: Record<Status["state"], Badge> = {
  disconnected: { text: "", color: "#5b6472", title: "disconnected" },
  connecting: { text: "…", color: "#5b6472", title: "connecting" },
  pairing: { text: "…", color: "#5b6472", title: "pairing" },
  connected: { text: "ON", color: "#15713a", title: "connected" },
  failed: { text: "!", color: "#b42318", title: "not connected, click to see why" },
};
// In a wide font, Chromium clips a fourth letter and Firefox a third. These signs are no emoji.
const STOPPED: Badge = { text: "■", color: "#b42318", title: "agents are stopped" };
const ASKING: Badge = { text: "?", color: "#9a5b00", title: "an agent waits for your answer" };
const WORKING: Badge = { text: "►", color: "#7e22ce", title: "an agent is working" };
const WORKING_IN_THIS_TAB = "▼";

let current: LiveState = {
  status: { state: "disconnected" },
  stopped: false,
  questions: 0,
  working: [],
};

export function readBadgeState(): LiveState {
  return current;
}

export async function updateBadge(changes: Partial<LiveState>): Promise<void> {
  const tabIds = new Set([...current.working, ...(changes.working ?? [])].map((w) => w.tabId));
  current = { ...current, ...changes };
  const { text, color, title } = badge();
  await Promise.all([
    // Open pages redraw when this changes.
    chrome.storage.session.set({ situation: current }),
    chrome.action.setBadgeText({ text }),
    chrome.action.setBadgeBackgroundColor({ color }),
    chrome.action.setBadgeTextColor?.({ color: "#ffffff" }),
    chrome.action.setTitle({ title: `BrowserBridge: ${title}` }),
    ...[...tabIds].map(drawTabBadge),
  ]);
}

/** Call it after a navigation too, because the browser then drops the tab's badge. */
export async function drawTabBadge(tabId: number): Promise<void> {
  const isHere = badge() === WORKING && current.working.some((work) => work.tabId === tabId);
  // Null gives the tab the common badge again. The tab may be closed by now.
  const text = isHere ? WORKING_IN_THIS_TAB : (null as unknown as string);
  await chrome.action.setBadgeText({ tabId, text }).catch(ignoreBrowserError);
}

/** For a new worker: the last one may have died in the middle of some work. */
export async function clearTabBadges(): Promise<void> {
  const tabs = await chrome.tabs.query({});
  await Promise.all(tabs.map(({ id }) => id !== undefined && drawTabBadge(id)));
}

function badge(): Badge {
  const { status, stopped, questions, working } = current;
  if (stopped && status.state !== "disconnected") return STOPPED;
  if (questions > 0) return ASKING;
  if (working.length > 0 && status.state !== "disconnected") return WORKING;
  return CONNECTION[status.state];
}

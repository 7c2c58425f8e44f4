// Tells the person that a question waits, by means that leave the keyboard where it is.

import { platform } from "../platform/index.ts";

const ID = "question";

/** It names no agent and no site, since the system may keep it or show it on a locked screen. */
export async function showNotification(signal: AbortSignal): Promise<void> {
  const commands = (await chrome.commands?.getAll()) ?? [];
  const keys = commands.find(({ name }) => name === "show-question")?.shortcut;
  if (signal.aborted) return;
  // Safari has no notifications.
  await chrome.notifications?.create(ID, {
    type: "basic",
    iconUrl: chrome.runtime.getURL("icons/128.png"),
    title: "An agent waits for your answer",
    message: `Click here to see its question${keys ? `, or press ${keys} in the browser` : ""}.`,
    // Firefox refuses this option. See tests/e2e/test_firefox_prompt.py.
    ...(platform.kind === "chromium" && { requireInteraction: true }),
  });
  if (signal.aborted) clearNotification();
}

export function clearNotification(): void {
  void chrome.notifications?.clear(ID);
}

/** Marks the window in the task bar or the dock. Without one, the window that was used last. */
export async function drawAttention(windowId: number | undefined): Promise<void> {
  const { id, focused } = await (windowId === undefined
    ? chrome.windows.getLastFocused()
    : chrome.windows.get(windowId));
  if (id !== undefined && !focused) await chrome.windows.update(id, { drawAttention: true });
}

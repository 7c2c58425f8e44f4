// Opens the receipt: in Chromium's side panel, in Firefox's sidebar, or else in a tab.

const { sidebarAction } = chrome as { sidebarAction?: { open(): Promise<void> } };

/** Call it straight from a click, since both browsers open a panel only during the person's gesture. */
export async function openReceipt(): Promise<void> {
  if (sidebarAction) await sidebarAction.open();
  else if (chrome.sidePanel)
    await chrome.sidePanel.open({ windowId: chrome.windows.WINDOW_ID_CURRENT });
  else await chrome.tabs.create({ url: chrome.runtime.getURL("receipt.html") });
}

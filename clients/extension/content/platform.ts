// What content scripts do differently from browser to browser.

export function closedShadowRootOf(element: HTMLElement): ShadowRoot | null {
  const inFirefox = element as { openOrClosedShadowRoot?: ShadowRoot | null };
  return chrome.dom?.openOrClosedShadowRoot(element) ?? inFirefox.openOrClosedShadowRoot ?? null;
}

/** Firefox fires `beforeinput` for an extension's `execCommand`, as it does for a key. */
export const commandsAnnounceInput = "wrappedJSObject" in window;

/**
 * For filling a DataTransfer. Firefox keeps from the page what an extension put there, so it has
 * to go in through the page's own view of the object.
 */
export function asPageSees(transfer: DataTransfer): DataTransfer {
  return (transfer as { wrappedJSObject?: DataTransfer }).wrappedJSObject ?? transfer;
}

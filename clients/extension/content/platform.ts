// What content scripts do differently from browser to browser.

export function closedShadowRootOf(element: HTMLElement): ShadowRoot | null {
  const inFirefox = element as { openOrClosedShadowRoot?: ShadowRoot | null };
  return chrome.dom?.openOrClosedShadowRoot(element) ?? inFirefox.openOrClosedShadowRoot ?? null;
}

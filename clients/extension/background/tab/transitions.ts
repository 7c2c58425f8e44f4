// What the browser tells of how a navigation began.

export type Transition = Pick<
  chrome.webNavigation.WebNavigationTransitionCallbackDetails,
  "transitionType" | "transitionQualifiers"
>;

/** From the address bar or a bookmark, which only the person can use. */
export function isFromBrowserUi({ transitionType, transitionQualifiers }: Transition): boolean {
  return /typed|auto_bookmark|generated|keyword|from_address_bar/.test(
    String([transitionType, transitionQualifiers]),
  );
}

/** Back, forward or reload, whether by the toolbar, a step or the page. */
export function isFromHistory({ transitionType, transitionQualifiers }: Transition): boolean {
  return /reload|forward_back/.test(String([transitionType, transitionQualifiers]));
}

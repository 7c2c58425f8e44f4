// Safari cannot hold a request, so the level `guard` has each batch confirmed there.

const isSafari = "safari" in (chrome.runtime.getManifest().browser_specific_settings ?? {});

/** Follows each description of that level. Empty in a browser that holds requests. */
export const GUARD_NOTE = isSafari
  ? " Safari cannot hold what a page sends, so here this works as Ask each time."
  : "";

// The navigation events that Chromium and Firefox have, and Safari lacks.

import { listen } from "../lib/listen.ts";
import type { Platform } from "./platform.ts";

export const navigationEvents: Pick<Platform, "onTabOpened" | "onSameDocumentNavigation"> = {
  onTabOpened(signal, listener) {
    listen(signal, chrome.webNavigation.onCreatedNavigationTarget, listener);
  },
  onSameDocumentNavigation(signal, listener) {
    listen(signal, chrome.webNavigation.onHistoryStateUpdated, listener);
    listen(signal, chrome.webNavigation.onReferenceFragmentUpdated, listener);
  },
};

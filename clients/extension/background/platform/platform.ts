// All that the engine needs and that browsers do differently, the debugger apart.

import type { BrowserKind } from "../../protocol/browsers.ts";
import type { Box } from "../../protocol/tree.ts";
import type { NavigationHolder } from "./hold-scope.ts";
import type { WriteHolder, WriteListener } from "./write-hold.ts";

interface OpenedTab {
  sourceTabId: number;
  tabId: number;
  url: string;
}

interface Navigation {
  tabId: number;
  frameId: number;
  url: string;
}

export interface FailedNavigation extends Navigation {
  error: string;
}

export interface Platform {
  kind: BrowserKind;
  name(): string;
  /** Content scripts share a process with the page, so they should get no token and no grants. */
  restrictStorageAccess(): Promise<void>;
  startReaderThread(): Promise<void>;
  endReaderThread(): Promise<void>;
  /** Any part of any tab, without the debugger. `area` counts from the document's corner. */
  captureTab?(tabId: number, area: Box, scale: number): Promise<string>;
  /** Has a hidden tab paint for a moment, without the debugger. */
  keepPainting?(tabId: number): Promise<void>;
  /** For a tab that refuses scripts: whether it shows a file in a viewer of the browser's own. */
  showsViewer?(tabId: number): Promise<boolean>;
  /** The address of the document that made a request. */
  initiatorOf(request: { initiator?: string }): string | undefined;
  /** Why a load failed. The name has ABORTED in it if the load was only cancelled. */
  errorName(error: string): string;
  /** What `webRequest.onBeforeRequest` needs in order to report a request without delay. */
  immediateRequestOptions: "blocking"[];
  /** What `webRequest` calls a beacon, if not `ping`. */
  beaconType?: string;
  /** `webRequest.onSendHeaders` has the cookies too. */
  showsAllHeaders?: boolean;
  /** Without the debugger. Call it as the headers arrive; a longer body is not reported. */
  readResponse?(requestId: string, maxLength: number, onBody: (text: string) => void): void;
  onNavigationFailed(signal: AbortSignal, listener: (failed: FailedNavigation) => void): void;
  onTabOpened(signal: AbortSignal, listener: (opened: OpenedTab) => void): void;
  /** The address changed and the document stayed. */
  onSameDocumentNavigation(signal: AbortSignal, listener: (navigation: Navigation) => void): void;
  /** Absent where no request can be held. Call it once, as the worker loads. */
  startHolder?(): NavigationHolder;
  /** Absent where no write can be held. Call it once, as the worker loads. */
  startWriteHolder?(listener: WriteListener): WriteHolder;
  /** The holder also sees a navigation that a service worker or a prefetched page answers. */
  holdsEveryNavigation: boolean;
  /** A `webRequest` listener can cancel the prompt for HTTP authentication. */
  cancelsSignIn: boolean;
  /** A script that hangs is stopped when its tab navigates, but runs on when its tab closes. */
  stopsScriptOnNavigation?: boolean;
  /** Absent where extensions are not told of downloads. */
  downloads?: {
    onCreated(signal: AbortSignal, listener: (item: chrome.downloads.DownloadItem) => void): void;
    find(id: number): Promise<chrome.downloads.DownloadItem | undefined>;
  };
}

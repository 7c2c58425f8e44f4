// `inspect/` answers the worker's questions about a document, for looks, screenshots and the
// inspecting tools. This file gives the document's whole tree, with the agent's focus and the
// overlays marked, and the facts that are not in the tree.

import type { SecretPlace } from "../../protocol/content-messages.ts";
import { withoutInvisible } from "../../protocol/hidden-text.ts";
import { type DocumentTree, normalizeSpace } from "../../protocol/tree.ts";
import { focusedElement, pageScroller, rootElement, whileReading } from "../lib/dom.ts";
import { documentKey, elementOf, forgetRemoved, idOf } from "../lib/element-ids.ts";
import { frameIndexOf } from "../lib/platform.ts";
import { agentsFocus } from "../person/shared-focus.ts";
import { isSecret } from "../privacy/secret-fields.ts";
import { maskedSelection } from "../privacy/secret-ranges.ts";
import { markSelection } from "../tree/index.ts";
import { readPage } from "../tree/kept/index.ts";
import { indexLabels } from "../tree/label-index.ts";
import { markOverlays } from "../tree/overlays.ts";
import { renewRecycledRows } from "../tree/recycling.ts";
import { inheritIds } from "../tree/redraws.ts";
import type { Palette } from "../visibility/colours.ts";
import { observeRoots, version } from "../watch/activity.ts";

// Only these: other meta tags carry CSRF tokens and the like.
const PUBLIC_METADATA = [
  "description",
  "author",
  "og:title",
  "og:description",
  "og:site_name",
  "og:type",
  "article:published_time",
];

indexLabels();

/** `backdrop` lies under this document, if it is in a frame. `held` is the worker's `serial`. */
export function tree(backdrop?: Palette | null, held?: number): DocumentTree {
  // Takes in the changes that the observer has yet to report.
  version();
  forgetRemoved();
  const page = rootElement();
  if (!page.isConnected) {
    const root = { role: "page", id: idOf(page), children: [] };
    return { root, url: location.href, title: "", version: version() };
  }
  const read = whileReading(() =>
    readPage(agentsFocus(), backdrop ?? undefined, held, (root, built) => {
      markOverlays(built);
      renewRecycledRows(root);
      inheritIds(root);
      observeRoots(built.shadowRoots);
    }),
  );
  return {
    ...read,
    url: location.href,
    title: withoutInvisible(document.title),
    version: version(),
  };
}

export function identity() {
  return {
    documentKey,
    // A sandboxed document has an opaque origin, and still came from its address.
    origin: self.origin === "null" ? location.origin : self.origin,
    frameIndex: frameIndexOf(window, parent),
    contentType: document.contentType,
    hasWebMcp: "modelContext" in Document.prototype,
  };
}

export function historyLength(): number {
  return history.length;
}

export function metadata(): Record<string, string> {
  const found: Record<string, string> = {};
  const add = (name: string, value?: string | null) => {
    if (value) found[name] = normalizeSpace(withoutInvisible(value));
  };
  add("language", rootElement().lang);
  add("canonical", document.querySelector<HTMLLinkElement>("link[rel=canonical]")?.href);
  for (const name of PUBLIC_METADATA) {
    const meta = document.querySelector(`meta[name="${name}"], meta[property="${name}"]`);
    add(name, meta?.getAttribute("content"));
  }
  return found;
}

export function selectedText(places: SecretPlace[]): string {
  const focused = focusedElement();
  return focused && isSecret(focused) ? "" : markSelection(maskedSelection(places, focused));
}

export function viewport() {
  return {
    view: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
    pageHeight: Math.max(pageScroller().scrollHeight, innerHeight),
    pixelRatio: devicePixelRatio,
  };
}

/** What the page believes of its screen and its reader. */
export function environment() {
  const { width = innerWidth } = visualViewport ?? {};
  return {
    width: innerWidth,
    height: innerHeight,
    isZoomedIn: width < innerWidth - 1,
    isTouch: matchMedia("(pointer: coarse)").matches,
    isDark: matchMedia("(prefers-color-scheme: dark)").matches,
    language: navigator.language,
  };
}

export function isVisibleById(id: number): boolean {
  const element = elementOf(id);
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && element.checkVisibility({ opacityProperty: true });
}

/** Nothing that the browser counts as content was drawn, as on a page that is one empty canvas. */
export function isBlank(): boolean {
  const hasPainted = performance.getEntriesByName("first-contentful-paint").length > 0;
  return !hasPainted && !document.body?.innerText.trim();
}

// Facts about the document that are not in its tree.

import type { SecretPlace } from "../../protocol/content-messages.ts";
import { withoutInvisible } from "../../protocol/hidden-text.ts";
import { normalizeSpace } from "../../protocol/tree.ts";
import { focusedElement, pageScroller } from "../lib/dom.ts";
import { documentKey, elementOf } from "../lib/element-ids.ts";
import { frameIndexOf } from "../lib/platform.ts";
import { isSecret } from "../privacy/secret-fields.ts";
import { maskedSelection } from "../privacy/secret-ranges.ts";
import { markSelection } from "../tree/index.ts";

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

export function identity() {
  return {
    documentKey,
    // A sandboxed document has an opaque origin, and still came from its address.
    origin: self.origin === "null" ? location.origin : self.origin,
    frameIndex: frameIndexOf(window, parent),
    contentType: document.contentType,
  };
}

export function historyLength(): number {
  return history.length;
}

export function metadata(): Record<string, string> {
  const found: Record<string, string | null | undefined> = {
    language: document.documentElement.lang,
    canonical: document.querySelector<HTMLLinkElement>("link[rel=canonical]")?.href,
  };
  for (const name of PUBLIC_METADATA) {
    found[name] = document
      .querySelector(`meta[name="${name}"], meta[property="${name}"]`)
      ?.getAttribute("content");
  }
  return Object.fromEntries(
    Object.entries(found).flatMap(([name, value]) =>
      value ? [[name, normalizeSpace(withoutInvisible(value))]] : [],
    ),
  );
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

// Facts about the document that are not in its tree.

import { type Box, squash } from "../protocol/tree.ts";
import { boxOf } from "./aim.ts";
import { focusedElement, shadowRootOf } from "./dom.ts";
import { documentKey, elementOf, findElement } from "./elements.ts";
import { isSecret } from "./secrets.ts";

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
  const siblings = Array.from({ length: parent.length }, (_, index) => parent[index]);
  return {
    documentKey,
    // A sandboxed document has an opaque origin, and still came from its address.
    origin: self.origin === "null" ? location.origin : self.origin,
    frameIndex: siblings.indexOf(window),
    contentType: document.contentType,
  };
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
    Object.entries(found).flatMap(([name, value]) => (value ? [[name, squash(value)]] : [])),
  );
}

export function selectedText(): string {
  const focused = focusedElement();
  return focused && isSecret(focused) ? "" : (getSelection()?.toString() ?? "");
}

export function viewport() {
  const page = document.scrollingElement ?? document.documentElement;
  return {
    view: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
    pageHeight: Math.max(page.scrollHeight, innerHeight),
    pixelRatio: devicePixelRatio,
  };
}

export function boxesOf(ids: number[]): (Box | null)[] {
  return ids.map((id) => (findElement(id) ? boxOf(id) : null));
}

/** The width in pixels of an image's or a canvas's own content. */
export function naturalWidth(id: number): number | undefined {
  const element = elementOf(id);
  if (element instanceof HTMLImageElement) return element.naturalWidth;
  return element instanceof HTMLCanvasElement ? element.width : undefined;
}

/** What a screenshot must not show: secret fields, and embedded documents other than these. */
export function privateBoxes(grantedFrames: number[]): Box[] {
  const granted = grantedFrames.map(findElement);
  const isPdfViewer = document.contentType === "application/pdf";
  const boxes: Box[] = [];
  const search = (root: ParentNode): void => {
    for (const element of root.querySelectorAll("*")) {
      const embeds =
        /^(iframe|frame|object|embed|fencedframe)$/.test(element.localName) && !isPdfViewer;
      const isPrivate = embeds
        ? !granted.includes(element)
        : isSecret(element) && (element as HTMLInputElement).value !== "";
      if (
        isPrivate &&
        element.checkVisibility({ opacityProperty: true, visibilityProperty: true })
      ) {
        const { x, y, width, height } = element.getBoundingClientRect();
        if (width && height) boxes.push({ x, y, width, height });
      }
      const shadowRoot = shadowRootOf(element);
      if (shadowRoot) search(shadowRoot);
    }
  };
  search(document);
  return boxes;
}

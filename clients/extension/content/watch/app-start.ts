// What a document shows while the app in it starts.

import { trailsOff } from "../../protocol/activity.ts";
import { isVisible, shadowRootOf } from "../lib/dom.ts";
import { overlaps, viewportRect } from "../visibility/rects.ts";
import { lastMutationAt } from "./activity.ts";
import { BUSY, isIndicator, targetOf } from "./indicators.ts";

const BUSY_AFTER_MS = 50;
const NO_CONTENT = "head, script, style, noscript, svg, a, button, header, nav";
const CONTENT = "input, textarea, select, canvas, video, iframe, [contenteditable]";

/**
 * Whether the document is an app that has yet to start: it loads scripts, and shows a busy indicator
 * or nothing but its menus.
 */
export function startState(): { isStarting: boolean; mutatedAt: number } {
  const isStarting = !!document.querySelector("script[src]") && (showsIndicator() || !hasContent());
  return { isStarting, mutatedAt: lastMutationAt() };
}

/** A task of the lowest priority waits behind all others, also those that hydrate in slices. */
export async function idleState(): Promise<{ beganAt: number; isIdle: boolean }> {
  const askedAt = performance.now();
  // A hidden page delays it anyway.
  if (!document.hidden) await self.scheduler?.postTask(() => {}, { priority: "background" });
  return { beganAt: performance.timeOrigin, isIdle: performance.now() - askedAt < BUSY_AFTER_MS };
}

function showsIndicator(): boolean {
  const marked = document.querySelectorAll(`${BUSY}, :is(img, svg, [role=img])[aria-label]`);
  return [...marked, ...document.getAnimations().flatMap(targetOf)].some(
    (element) => isIndicator(element) && overlaps(element.getBoundingClientRect(), viewportRect()),
  );
}

function hasContent(parent: ParentNode = document): boolean {
  for (const node of parent.childNodes) {
    if (node instanceof Text && node.data.trim() && !trailsOff(node.data)) {
      if (!node.parentElement || isVisible(node.parentElement)) return true;
    }
    if (!(node instanceof Element) || node.matches(NO_CONTENT)) continue;
    if (node.matches(CONTENT) && isVisible(node)) return true;
    const shadowRoot = shadowRootOf(node);
    if (hasContent(node) || (shadowRoot && hasContent(shadowRoot))) return true;
  }
  return false;
}

// A small picture that says what it means in a tooltip, such as the paperclip of a message.

import type { PageNode } from "../../protocol/tree.ts";
import type { ClipState } from "../visibility/clips.ts";
import type { Visibility } from "../visibility/index.ts";
import { heightOf, widthOf } from "../visibility/rects.ts";
import type { Surface } from "../visibility/surface.ts";

const MAX_ICON_SIZE = 48;
const MAX_PARTS = 4;
const SYMBOL = /^\s*\p{So}\ufe0f?\s*$/u;

/** The style of what a style sheet draws before or after the element's content. */
export function drawnPseudo(element: Element): CSSStyleDeclaration | undefined {
  return ["::before", "::after"]
    .map((part) => getComputedStyle(element, part))
    .find(({ content, display }) => content !== "none" && display !== "none");
}

export function tooltipOf(element: Element): string {
  const inner = element.localName === "svg" && element.querySelector(":scope > title");
  return (element.getAttribute("title") || (inner ? inner.textContent : "")).trim();
}

/** `stated` is its role, and `children` are the nodes that were found in it. */
export function isIcon(surface: Surface, stated: string | undefined, children: PageNode[]) {
  const { element } = surface;
  if ((stated && stated !== "img") || !tooltipOf(element)) return false;
  if (Math.max(widthOf(surface.box), heightOf(surface.box)) > MAX_ICON_SIZE) return false;
  const [only, other] = children.filter(({ role, name }) => role !== "text" || name?.trim());
  if (only) return !other && only.role === "text" && SYMBOL.test(only.name ?? "");
  // An icon font's character is no text, and so left no node.
  const parts = [element, ...element.querySelectorAll("*")].slice(0, MAX_PARTS);
  return /\p{Co}/u.test(element.textContent) || parts.some(drawsPicture);
}

function drawsPicture(part: Element): boolean {
  const isPicture = ({ backgroundImage, maskImage }: CSSStyleDeclaration) =>
    `${backgroundImage}${maskImage}`.includes("url(");
  const pseudo = drawnPseudo(part);
  return (
    part.matches("svg, img") ||
    isPicture(getComputedStyle(part)) ||
    (!!pseudo && (/^(url|"\S)(?!$)/.test(pseudo.content) || isPicture(pseudo)))
  );
}

/** An icon that floats or is positioned leaves its element without a box to judge it by. */
export function clipStateOfBoxlessIcon(surface: Surface, visibility: Visibility) {
  const pseudo = widthOf(surface.box) * heightOf(surface.box) === 0 && drawnPseudo(surface.element);
  if (!pseudo || (pseudo.float === "none" && pseudo.position === "static")) return undefined;
  const isShown = !surface.isConcealed && visibility.ofPseudo(surface, pseudo) === "shown";
  return (isShown ? visibility.clipStateOf(surface.box, surface) : "gone") satisfies ClipState;
}

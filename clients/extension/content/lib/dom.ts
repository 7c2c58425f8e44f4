// `lib/` has what every other folder uses: DOM helpers, element ids, the connection to the worker
// and the differences between browsers. The helpers in this file see the DOM as it is rendered:
// through shadow roots, open and closed, and their slots.

import { normalizeSpace, type Point } from "../../protocol/tree.ts";
import { closedShadowRootOf } from "./platform.ts";

const SHADOW_HOSTS = new Set(
  "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span".split(
    " ",
  ),
);

// Asking for a closed root is slow, and one call asks about the same elements many times.
let closedRoots: Map<Element, ShadowRoot | null> | undefined;

/** For work that only reads, during which the page cannot attach a root. */
export function whileReading<T>(read: () => T): T {
  if (closedRoots) return read();
  closedRoots = new Map();
  try {
    return read();
  } finally {
    closedRoots = undefined;
  }
}

export function mayHostShadowRoot(tag: string): boolean {
  return SHADOW_HOSTS.has(tag) || tag.includes("-");
}

export function shadowRootOf(element: Element): ShadowRoot | null {
  if (!mayHostShadowRoot(element.localName)) return null;
  if (element.shadowRoot || !(element instanceof HTMLElement)) return element.shadowRoot;
  const known = closedRoots?.get(element);
  if (known !== undefined) return known;
  const root = closedShadowRootOf(element);
  closedRoots?.set(element, root);
  return root;
}

export function parentOf(node: Node): Element | null {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  // `assignedSlot` is null under a closed root, so ask the slots instead.
  const slots = shadowRootOf(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The element and its ancestors, innermost first. */
export function ancestry(element: Element): Element[] {
  const found = [];
  for (let at: Element | null = element; at; at = parentOf(at)) found.push(at);
  return found;
}

export function contains(outer: Element, inner: Element): boolean {
  return outer.contains(inner) || ancestry(inner).includes(outer);
}

function descend(start: Element | null, next: (root: ShadowRoot) => Element | null) {
  let element = start;
  while (element) {
    const root = shadowRootOf(element);
    const inner = root && next(root);
    if (!inner || inner.getRootNode() !== root) break;
    element = inner;
  }
  return element;
}

export function elementAt({ x, y }: Point): Element | null {
  return descend(document.elementFromPoint(x, y), (root) => root.elementFromPoint(x, y));
}

export function focusedElement(): Element | null {
  const element = descend(document.activeElement, (root) => root.activeElement);
  return element === document.body && !document.body?.isContentEditable ? null : element;
}

export function centreOf(rect: DOMRect): Point {
  return { x: rect.left + rect.width / 2, y: rect.top + rect.height / 2 };
}

export function labelsOf(element: Element): HTMLLabelElement[] {
  return [...((element as HTMLInputElement).labels ?? [])];
}

/** The elements whose ids are in attributes such as `aria-labelledby`. */
export function referencedBy(element: Element, ...attributes: string[]): HTMLElement[] {
  const root = element.getRootNode() as Partial<Document>;
  const ids = attributes.flatMap((name) => element.getAttribute(name)?.split(/\s+/) ?? []);
  return ids.flatMap((id) => root.getElementById?.(id) ?? []);
}

/** The text inputs in the nearest wrapper that has more than one input. */
export function inputsInRowOf(input: Element): HTMLInputElement[] {
  const row = ancestry(input)
    .slice(1, 5)
    .find((at) => at.querySelectorAll("input").length > 1);
  return [...(row?.querySelectorAll("input") ?? [])].filter(isTextInput);
}

/** Leaves out those in shadow roots. */
export function textNodesIn(element: Element, most = Infinity): Text[] {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const texts: Text[] = [];
  while (texts.length < most && walker.nextNode()) texts.push(walker.currentNode as Text);
  return texts;
}

/** The tag and the first class, which the items of one list share. */
export function kindOf(element: Element): string {
  return `${element.localName} ${element.classList[0] ?? ""}`;
}

export function plainText(element: Element): string {
  return normalizeSpace(element.textContent);
}

/** After `document.open()` a document has no root until something is written. */
export function rootElement(): HTMLElement {
  return document.documentElement ?? document.createElement("html");
}

export function pageScroller(): Element {
  return document.scrollingElement ?? rootElement();
}

export function isVisible(element: Element): boolean {
  return element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

export function isFileInput(element: unknown): element is HTMLInputElement {
  return element instanceof HTMLInputElement && element.type === "file";
}

export function isTextInput(element: unknown): element is HTMLInputElement | HTMLTextAreaElement {
  return (
    element instanceof HTMLTextAreaElement ||
    (element instanceof HTMLInputElement &&
      /^(text|search|email|url|tel|password|number)$/.test(element.type))
  );
}

export function isEditable(element: unknown): element is HTMLElement {
  return element instanceof HTMLElement && element.isContentEditable;
}

export function isLink(element: unknown): element is HTMLAnchorElement | HTMLAreaElement {
  return element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement;
}

export function isFrame(element: unknown): element is HTMLIFrameElement {
  return element instanceof Element && /^(iframe|frame)$/.test(element.localName);
}

/** Everything under the root, also in shadow roots. */
export function allElements(root: ParentNode = document): Element[] {
  const found: Element[] = [];
  const search = (parent: ParentNode): void => {
    const shadowRoot = parent instanceof Element && shadowRootOf(parent);
    if (shadowRoot) search(shadowRoot);
    for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
      found.push(child);
      search(child);
    }
  };
  search(root);
  return found;
}

// Controls that have no role, and are recognised only by a handler, a cursor or a tooltip.

import { HANDLER_EVENT } from "../../protocol/page-events.ts";
import { type PageNode, textOf } from "../../protocol/tree.ts";
import { onDisconnect } from "../lib/connection.ts";
import { overlaps } from "../visibility/rects.ts";
import { CELLS } from "./roles.ts";

const MAX_HANDLER_TEXT_LENGTH = 400;
const ACTIVE_CLASS =
  /(^| )(is-)?(active|selected|checked|on)( |$)|--(active|selected|checked)( |$)/;

// Click handlers are invisible from this world. The page's own world reports them with an event.
const withHandler = new WeakSet<EventTarget>();
let newHandlers: Element[] = [];
onDisconnect(takeNewHandlers);

/** The elements that were found to have a handler since the last call. */
export function takeNewHandlers(): Element[] {
  const found = newHandlers;
  newHandlers = [];
  return found;
}

export function hasHandler(element: Element): boolean {
  return withHandler.has(element) || element.hasAttribute("onclick");
}

export function watchClickHandlers(signal: AbortSignal): void {
  const note = (event: Event) => {
    event.stopImmediatePropagation();
    const [target] = event.composedPath();
    if (!(target instanceof Element) || withHandler.has(target)) return;
    withHandler.add(target);
    if (target.matches("html, body, a[href], button, input, select, textarea")) return;
    newHandlers.push(target);
    event.preventDefault();
  };
  addEventListener(HANDLER_EVENT, note, { capture: true, signal });
}

export function isRolelessControl(
  element: Element,
  children: PageNode[],
  item: boolean,
  inControl?: "widget" | "roleless",
): boolean {
  if (element.getAttribute("draggable") === "true") return true;
  if (inControl === "widget") return false;
  if (hasHandler(element))
    return isOneTarget(children, item) && !isPlainCell(element, children) && !isLabel(element);
  // The named icons in a clickable row are its actions.
  return (
    inControl === "roleless" &&
    element.matches("[title], [aria-label], [data-tooltip]") &&
    !textOf(children)
  );
}

/** It only hands a click on to its field. */
function isLabel(element: Element): boolean {
  if (!element.id) return false;
  const labelled = `[aria-labelledby~="${CSS.escape(element.id)}"]`;
  return !!element.parentElement?.querySelector(`:is(input, button, [role$=group])${labelled}`);
}

/** A data grid listens on every cell. Its rows are read as rows, and a cell goes by its text. */
function isPlainCell(element: Element, children: PageNode[]): boolean {
  const row = element.parentElement;
  if (!row || !element.matches(CELLS)) return false;
  // The days of a calendar have no words.
  const isInDataGrid =
    element.matches("[aria-rowcount] [aria-colindex]") ||
    (element.matches("[role=row] > div[role=gridcell]") &&
      /\p{L}/u.test(row.textContent) &&
      !isDraggable(element) &&
      getComputedStyle(element).cursor === getComputedStyle(row).cursor);
  if (!isInDataGrid && !(hasHandler(row) && textOf(children))) return false;
  return [element.previousElementSibling, element.nextElementSibling].every(
    (other) => !other?.matches(CELLS) || hasHandler(other),
  );
}

/** The box that a page draws under a transparent checkbox or radio button. */
export function drawingOf(input: Element): Element | undefined {
  if (!input.matches("input[type=checkbox], input[type=radio]")) return undefined;
  const box = input.getBoundingClientRect();
  if (box.width <= 1) return undefined;
  const beside = [input.nextElementSibling, input.previousElementSibling].find(
    (other): other is Element => !!other && overlaps(box, other.getBoundingClientRect()),
  );
  const wrapper = input.parentElement;
  const fitsIt = !!wrapper && wrapper.getBoundingClientRect().width < 2 * box.width;
  return beside ?? (fitsIt ? wrapper : undefined);
}

export function isDraggable(element: Element): boolean {
  return (
    element.getAttribute("draggable") === "true" ||
    /grab|move/.test(getComputedStyle(element).cursor)
  );
}

/** Many pages show what is chosen or switched on by a class alone. */
export function isMarkedActive(element: Element): boolean {
  return (
    ACTIVE_CLASS.test(element.getAttribute("class") ?? "") &&
    !element.matches("input, textarea, select")
  );
}

/** Such a wrapper would only list its control a second time. */
export function wrapsOneControl(children: PageNode[]): boolean {
  const [only, ...others] = children.filter(
    (child) => child.role !== "text" || /[^\s/.:]/.test(child.name ?? ""),
  );
  if (!only || others.length) return false;
  return only.control
    ? /^(button|link|clickable)$/.test(only.role) || !only.unseen
    : only.role === "block" && wrapsOneControl(only.children ?? []);
}

/** A handler on a container usually serves its children, and the container is no target. */
function isOneTarget(children: PageNode[], item: boolean): boolean {
  const holdsTargets = (nodes: PageNode[]): boolean =>
    nodes.some(
      (node) =>
        node.control ||
        /^(list|listitem|row)$/.test(node.role) ||
        holdsTargets(node.children ?? []),
    );
  return (item || !holdsTargets(children)) && textOf(children).length <= MAX_HANDLER_TEXT_LENGTH;
}

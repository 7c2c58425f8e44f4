// Controls that have no role: only a handler, a cursor or a tooltip gives them away.

import { type PageNode, textOf } from "../../protocol/tree.ts";
import { hasHandler } from "./handlers.ts";

const LONGEST_HANDLER_TEXT = 400;
const ACTIVE_CLASS =
  /(^| )(is-)?(active|selected|checked|on)( |$)|--(active|selected|checked)( |$)/;

export function isLooseControl(
  element: Element,
  children: PageNode[],
  item: boolean,
  inControl?: "widget" | "loose",
): boolean {
  if (element.getAttribute("draggable") === "true") return true;
  if (inControl === "widget") return false;
  if (hasHandler(element)) return isOneTarget(children, item);
  // The named icons in a clickable row are its actions.
  return (
    inControl === "loose" &&
    element.matches("[title], [aria-label], [data-tooltip]") &&
    !textOf(children)
  );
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
  const [only, ...others] = children.filter((child) => child.role !== "text" || child.name?.trim());
  if (!only || others.length) return false;
  return only.control
    ? /^(button|link|clickable)$/.test(only.role)
    : only.role === "block" && wrapsOneControl(only.children ?? []);
}

/** A handler on a container usually serves its children, and the container is no target. */
function isOneTarget(children: PageNode[], item: boolean): boolean {
  const holdsTargets = (nodes: PageNode[]): boolean =>
    nodes.some(
      (node) =>
        node.control ||
        node.role === "list" ||
        node.role === "row" ||
        holdsTargets(node.children ?? []),
    );
  return (item || !holdsTargets(children)) && textOf(children).length <= LONGEST_HANDLER_TEXT;
}

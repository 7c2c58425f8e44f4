// The `react` view in words: components, and under them their controls.

import { describeControl, refTo } from "../../view/describe.ts";
import { Match, matcherFor } from "../../view/match.ts";
import type { TreeNode } from "../../view/nodes.ts";
import type { ReactNode } from "./react-tree.ts";

export interface Item {
  /** A component's name, or a control's node. */
  subject: string | TreeNode;
  details: string;
  children: Item[];
  /** It is inside the element that `ref` names. */
  isInScope: boolean;
}

interface PageLookup {
  nodeOf(id: number): TreeNode | undefined;
  scope?: Set<TreeNode>;
}

export const NO_HANDLER = " [no handler]";
export const HIDDEN = " [hidden]";

const MAX_INDENT = 30;

/** Leaves out the hosts that are no controls, and what is in a component that nobody can see. */
export function itemsOf(parts: ReactNode[], page: PageLookup, isInScope = !page.scope): Item[] {
  return parts.flatMap((part): Item | Item[] => {
    const { component, host } = part;
    if (component) {
      const subject = component.name;
      if (isShown(part, page) === false)
        return { subject, details: HIDDEN, children: [], isInScope };
      const children = itemsOf(part.children, page, isInScope);
      // A component is also in scope through an element of its own.
      const ownsScope = !isInScope && rendersScope(part.children, page);
      return { subject, details: component.details, children, isInScope: isInScope || ownsScope };
    }
    const node = host && page.nodeOf(host.id);
    const isInside = isInScope || (!!node && !!page.scope?.has(node));
    const children = itemsOf(part.children, page, isInside);
    if (!host || !node?.control) return children;
    const details = host.handler === null ? NO_HANDLER : host.handler ? ` (${host.handler})` : "";
    return { subject: node, details, children, isInScope: isInside };
  });
}

/** Undefined for a part without any element. */
function isShown({ host, children }: ReactNode, page: PageLookup): boolean | undefined {
  if (host && (host.isShown || page.nodeOf(host.id)?.control)) return true;
  let shown = host ? false : undefined;
  for (const child of children) {
    shown = isShown(child, page) ?? shown;
    if (shown) break;
  }
  return shown;
}

function rendersScope(parts: ReactNode[], page: PageLookup): boolean {
  return parts.some(({ host, children }) => {
    const node = host && page.nodeOf(host.id);
    return !!host && ((!!node && !!page.scope?.has(node)) || rendersScope(children, page));
  });
}

/** What is in scope and matches, with all that is in a match, and the names on the way there. */
export function filterItems(items: Item[], query: string | undefined, among?: Set<Item>): Item[] {
  const match = matcherFor(query ?? "");
  const matches = (item: Item) =>
    (among?.has(item) ?? true) && (!query || match(textOfItem(item)) >= Match.inWord);
  const keep = (item: Item, isInMatch: boolean): Item[] => {
    const isWanted = item.isInScope && (isInMatch || matches(item));
    const children = item.children.flatMap((child) => keep(child, isWanted));
    if (!isWanted && !children.length) return [];
    const showsDetails = isWanted || [item, ...children].some(isControl);
    return [{ ...item, details: showsDetails ? item.details : "", children }];
  };
  return items.flatMap((item) => keep(item, false));
}

export function textOfItem(item: Item): string {
  return labelOf(item) + item.details;
}

export function flatten(items: Item[]): Item[] {
  return items.flatMap((item) => [item, ...flatten(item.children)]);
}

export function printItems(items: Item[], depth = 0): string[] {
  const blocks: { lines: string[]; count: number }[] = [];
  for (const item of items) {
    const lines = printItem(item, depth);
    const last = blocks.at(-1);
    // Refs differ, so only components without controls are ever alike.
    if (last?.lines.length === lines.length && `${last.lines}` === `${lines}`) last.count++;
    else blocks.push({ lines, count: 1 });
  }
  return blocks.flatMap(({ lines, count }) =>
    count > 1 ? lines.with(0, `${lines[0]} ×${count}`) : lines,
  );
}

/** Wrappers without details share the line of the component in them. */
function printItem(item: Item, depth: number, wrappers = ""): string[] {
  const { subject, details, children } = item;
  const name = typeof subject === "string" ? `<${subject}>` : `${refTo(subject)} ${labelOf(item)}`;
  const [only, other] = children;
  if (only && !other && !details && !isControl(item) && !isControl(only))
    return printItem(only, depth, wrappers + name);
  const indent = " ".repeat(Math.min(depth, MAX_INDENT));
  return [indent + wrappers + name + details, ...printItems(children, depth + 1)];
}

function labelOf({ subject }: Item): string {
  return typeof subject === "string" ? subject : describeControl(subject);
}

function isControl({ subject }: Item): boolean {
  return typeof subject !== "string";
}

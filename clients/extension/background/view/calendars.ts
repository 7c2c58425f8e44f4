// Calendars, which are known by a month's worth of day numbers.

import { textOf } from "../../protocol/tree.ts";
import { findAll, type TreeNode } from "./nodes.ts";

const SHORTEST_MONTH = 28;

/** Nothing unless they are a calendar's. */
export function daysAmong(nodes: TreeNode[]): TreeNode[] {
  const isDay = (node: TreeNode) =>
    (node.control || /cell$/.test(node.role)) && node.role !== "option" && dayOf(node) <= 31;
  const days = nodes.filter((node) => isDay(node) && findAll(node, isDay).length === 1);
  return days.length >= SHORTEST_MONTH ? days : [];
}

export function dayOf({ children = [], name }: TreeNode): number {
  return Number.parseInt(/^\d\d?$/.exec(textOf(children) || name || "")?.[0] ?? "", 10);
}

// The part of a page that holds its own content, also where no landmark says so.

import { isWithin, type Line } from "../lines.ts";
import { isField, type TreeNode } from "../nodes.ts";
import { isPeripheral } from "./menus.ts";

const MIN_SHARE = 0.6;
const OLD_SHARE = 0.7;
const MIN_OLD_LINES = 4;
const CHARACTERS_PER_WEIGHT = 80;
const LINK_WEIGHT = 0.2;
// Longer pages are told apart by their start and their end.
const MAX_LINES = 600;

export const isCentral = (line: Line) => !isWithin(line, isPeripheral);
export const isInMain = (line: Line) => isWithin(line, ({ role }) => role === "main");

/** `isOld`: the site's last page had the line too. */
export function mainLines(lines: Line[], isOld: (line: Line) => boolean): Line[] {
  const central = lines.filter(isCentral);
  const inMain = central.filter(isInMain);
  if (inMain.length > 1) return inMain;
  const sample = central.toSpliced(MAX_LINES / 2, Math.max(0, central.length - MAX_LINES));
  const box = narrowed(sample, isOld);
  return central.slice(central.indexOf(box[0] as Line), central.indexOf(box.at(-1) as Line) + 1);
}

/** Goes down into the box that has most of what is new, for as long as the rest is the site's. */
function narrowed(all: Line[], isOld: (line: Line) => boolean): Line[] {
  const paths = new Map(all.map((line) => [line, pathTo(line.node)]));
  const weigh = (some: Line[]) =>
    some.reduce((sum, line) => sum + (isOld(line) ? 0 : weightOf(line)), 0);
  let lines = all;
  for (let depth = 0; ; depth++) {
    const boxes = Map.groupBy(lines, (line) => paths.get(line)?.[depth]);
    boxes.delete(undefined);
    const least = weigh(lines) * MIN_SHARE;
    const box = [...boxes.values()].find((some) => weigh(some) > least);
    if (!box || box.length < 2) return lines;
    const inBox = new Set(box);
    const rest = lines.filter((line) => !inBox.has(line) && line.kind !== "region");
    const isRestOld =
      rest.length >= MIN_OLD_LINES && rest.filter(isOld).length >= rest.length * OLD_SHARE;
    // Once in the content, what is old around the news is a part of it.
    const isFrame = hasTitle(box) ? rest.some(isLinks) || isRestOld : isRestOld && lines === all;
    if (!rest.length) continue;
    if (!isFrame) return lines;
    lines = box;
  }
}

function pathTo(node: TreeNode): TreeNode[] {
  const path = [];
  for (let at: TreeNode | undefined = node; at; at = at.parent) path.push(at);
  return path.reverse();
}

function weightOf(line: Line): number {
  const { kind, node, body } = line;
  if (kind === "region" || node.unseen) return 0;
  if (kind === "heading" || isField(node)) return 2;
  if (kind === "text" && !isLinks(line)) return 1 + body.length / CHARACTERS_PER_WEIGHT;
  return LINK_WEIGHT + (kind === "control" ? Math.floor(body.length / CHARACTERS_PER_WEIGHT) : 0);
}

/** A link, or a text that is mostly links. */
export function isLinks({ node, controls = [], body }: Line): boolean {
  const links = controls.filter((each) => each.node.role === "link");
  const length = links.reduce((sum, link) => sum + (link.node.name?.length ?? 0), 0);
  return node.role === "link" || length > body.length / 2;
}

/** One heading outranks the others, unlike those of cards or of sections. */
function hasTitle(lines: Line[]): boolean {
  const [first, second] = lines.flatMap(({ level }) => level ?? []).sort();
  return !!first && first !== second;
}

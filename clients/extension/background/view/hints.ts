// What a view prints after a name that means more than one element: the `within` or the `nth` with
// which a step gets this one. Each hint is tried out by the rules that a step goes by.

import { HIDDEN } from "../../protocol/hidden-text.ts";
import { textOf } from "../../protocol/tree.ts";
import { clip } from "../privacy/clip.ts";
import { best, scoresOf, takesValue } from "./candidates.ts";
import { contextOf, MAX_CONTEXT_LENGTH, MAX_NAME_LENGTH } from "./describe.ts";
import { normalize } from "./match.ts";
import { closest, findAll, isField, isInside, proseOf, type TreeNode, topModal } from "./nodes.ts";
import { isRef } from "./refs.ts";
import { isHeaderRow } from "./table.ts";
import { narrowWithin, textsOf } from "./within.ts";

const MAX_TRIES = 10;
const MAX_ROW_LENGTH = 400;
// Each try goes through all the namesakes. So many are the rows of one table, and go by their row.
const MAX_NAMESAKES = 500;

type Finder = (within?: string) => TreeNode[];

/** `isApart`: the line is printed away from its row, and so says as much of that as fits. */
export function hintFor(node: TreeNode, isApart = false): string {
  const page = pageOf(node);
  const known = isApart ? page.hintsApart : page.hints;
  const hint = known.get(node) ?? findHint(page, node, isApart);
  known.set(node, hint);
  return hint;
}

function findHint(page: PageNames, node: TreeNode, isApart: boolean): string {
  const namesakes = isNamed(node) ? page.namesakesOf(node) : 0;
  const row = () => atWordEnd(contextOf(node));
  if (namesakes < 2) return isApart ? worded(row()) : "";
  if (namesakes > MAX_NAMESAKES) return worded(row());
  const find = page.finderFor(node);
  const isFound = (matches: TreeNode[]) => matches.length === 1 && isSame(node, matches[0]);
  const all = find();
  if (isFound(all) && !isApart) return "";
  const contexts = contextsOf(node).map((text) => atWordEnd(clip(text, MAX_CONTEXT_LENGTH)));
  const tries = [...new Set(isApart ? [row(), ...contexts] : [...contexts, row()])].filter(
    isUsable,
  );
  const within = tries.find((text) => isFound(find(text)));
  if (within || isFound(all)) return worded(within);
  const placeIn = (matches: TreeNode[]) => matches.findIndex((other) => isSame(node, other));
  // The row still says what it is, where that holds several.
  const [nearest] = tries;
  const inRow = nearest ? find(nearest) : [];
  if (placeIn(inRow) >= 0 && inRow.length < all.length)
    return `${worded(nearest)} (nth: ${placeIn(inRow)})`;
  return placeIn(all) >= 0 ? ` (nth: ${placeIn(all)})` : " (use its ref)";
}

/** The texts of the row, card or section around it, nearest first. */
export function contextsOf(node: TreeNode): string[] {
  const texts: (string | undefined)[] = [];
  const usable = () => [...new Set(texts)].filter(isUsable);
  for (let at = node; at.parent && texts.length < 50; at = at.parent) {
    if (usable().length >= MAX_TRIES) break;
    const { parent } = at;
    const prose = parent.parent ? proseOf(parent, MAX_ROW_LENGTH, node).split(" | ") : [];
    // The next item of a menu or of a header would work, but it does not say where this one is.
    const isStrip = !(parent.item || parent.role === "columnheader") || isHeaderRow(parent);
    const pieces = prose.slice(0, 3).filter((text) => !isStrip || !isNameIn(parent, text));
    const title = parent.role === "row" ? undefined : headingBefore(at);
    if (parent.role !== "cell") texts.push(parent.name, title, ...pieces);
  }
  // A number may be a row's place, a price or a date, and a name lasts longer.
  const isWordy = (text: string) => /(?<![\p{L}\d])\p{L}{2}/u.test(text);
  const nearest = usable().slice(0, MAX_TRIES);
  return [...nearest.filter(isWordy), ...nearest.filter((text) => !isWordy(text))];
}

/** Whether the text, which is among the first in the container, is that of a control. */
function isNameIn(container: TreeNode, text: string): boolean {
  const { firstNames } = pageOf(container);
  const names = firstNames.get(container) ?? firstNamesIn(container, 0);
  firstNames.set(container, names);
  return names.some((name) => name.includes(text));
}

function firstNamesIn(container: TreeNode, depth: number, names: string[] = []): string[] {
  if (container.control && depth) names.push(textOf([container]));
  else if (depth < MAX_TRIES)
    for (const child of container.children?.slice(0, MAX_TRIES) ?? [])
      firstNamesIn(child, depth + 1, names);
  return names;
}

function headingBefore(node: TreeNode): string | undefined {
  const siblings = node.parent?.children ?? [];
  const heading = siblings.slice(0, siblings.indexOf(node)).findLast((at) => at.role === "heading");
  return heading && textOf([heading]);
}

function isUsable(text: string | undefined): text is string {
  return !!text && /[\p{L}\p{N}]/u.test(text) && !isRef(text) && !text.includes(HIDDEN);
}

/** A step needs whole words. */
function atWordEnd(text: string): string {
  return text.replace(/(?<=\S)( \|)? \S*…$/, "…");
}

function worded(within: string | undefined): string {
  return within ? ` (in: ${within})` : "";
}

/** A wrapper of the same name stands for the control in it. */
function isSame(node: TreeNode, match: TreeNode | undefined): boolean {
  return !!match && isInside(match, node);
}

function isNamed(node: TreeNode): boolean {
  return !!node.name && (!!node.control || takesValue(node) || /^(img|icon)$/.test(node.role));
}

function printedName({ name = "" }: TreeNode): string {
  return clip(name, MAX_NAME_LENGTH);
}

function folded(text: string): string {
  return normalize(text).toLowerCase();
}

const pages = new WeakMap<TreeNode, PageNames>();

function pageOf(node: TreeNode): PageNames {
  const root = closest(node, (at) => !at.parent) as TreeNode;
  if (!pages.get(root)?.isCurrent()) pages.set(root, new PageNames(root));
  return pages.get(root) as PageNames;
}

/** One pass over a tree serves all the lines of a view. */
class PageNames {
  /** A line is formatted to count its tokens, and again to print it. */
  readonly hints = new Map<TreeNode, string>();
  readonly hintsApart = new Map<TreeNode, string>();
  readonly firstNames = new Map<TreeNode, string[]>();
  private readonly nodes: TreeNode[];
  private readonly frames: [frame: TreeNode, content: TreeNode | undefined][];
  private readonly modal: TreeNode | undefined;
  private readonly counts = new Map<string, number>();
  private readonly finders = new Map<string, Finder>();
  private texts: string[] | undefined;

  constructor(root: TreeNode) {
    this.nodes = findAll(root, ({ role }) => role !== "text");
    this.frames = this.nodes
      .filter(({ role }) => role === "frame")
      .map((frame) => [frame, frame.children?.[0]]);
    this.modal = topModal(root);
    for (const node of this.nodes.filter(isNamed)) {
      const shown = node.control && !isField(node) ? textOf(node.children ?? []) : "";
      for (const name of new Set([printedName(node), shown].map(folded)))
        this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
    }
  }

  /** A document's tree is used again while the frames in it change. */
  isCurrent(): boolean {
    return this.frames.every(([frame, content]) => frame.children?.[0] === content);
  }

  namesakesOf(node: TreeNode): number {
    return this.counts.get(folded(printedName(node))) ?? 0;
  }

  /** As `fill` finds a field by its label, and `click` anything else by its text. */
  finderFor(node: TreeNode): Finder {
    const name = printedName(node);
    const prefers = takesValue(node) ? "field" : "control";
    const key = `${prefers} ${name}`;
    const known = this.finders.get(key);
    if (known) return known;
    const target = prefers === "field" ? { label: name } : { text: name };
    const scores = scoresOf(this.holding(folded(name)), target, prefers, true);
    const found = [...scores.keys()];
    const search = { target, prefers, isStrict: true, modal: this.modal } as const;
    const find: Finder = (within) =>
      best(
        within ? narrowWithin(this.mayShow(within), within, found, true) : found,
        scores,
        search,
      );
    this.finders.set(key, find);
    return find;
  }

  /** Spares `within` the nodes that cannot match. A text that runs across cells needs its rows. */
  private mayShow(text: string): TreeNode[] {
    const [start = ""] = folded(text).split(" | ");
    const holders = new Set(this.holding(start));
    if (!text.includes(" | ")) return [...holders];
    // A set's iterator also visits what is added on the way.
    for (const { parent } of holders) if (parent) holders.add(parent);
    return [...holders];
  }

  /** The nodes that have the folded text in anything that a target or `within` goes by. */
  private holding(text: string): TreeNode[] {
    this.texts ??= this.nodes.map((node) => {
      const { placeholder, parts = [], control, children = [] } = node;
      const all = [...textsOf(node), placeholder, ...parts, control && textOf(children)];
      return folded(all.filter(Boolean).join(" "));
    });
    const { texts } = this;
    return this.nodes.filter((_, index) => texts[index]?.includes(text));
  }
}

// Turns a text into nodes of the tree, with the styling that changes its meaning.

import { HIDDEN, withoutMarks } from "../../protocol/hidden-text.ts";
import type { PageNode } from "../../protocol/tree.ts";
import type { Surface } from "../visibility/surface.ts";
import { readable } from "./names.ts";

/** What a text inherits from its ancestors. */
export interface TextContext {
  inPre: boolean;
  inEditor: boolean;
  labels?: number;
}

type TextStyle = Pick<PageNode, "spacing" | "emphasis" | "labels">;

const FIXED_WIDTH = /mono|courier|consol|menlo|monaco|\bcode\b/i;
const HAS_OWN_SPACES = /^[ \t]|\t| {2}/;
const BOLD_WEIGHT = 600;

export function spacingOf(style: CSSStyleDeclaration, { inPre }: TextContext): PageNode["spacing"] {
  if (!/^(pre|break)/.test(style.whiteSpace) || style.whiteSpace === "pre-line") return undefined;
  return inPre || FIXED_WIDTH.test(style.fontFamily) ? "code" : "kept";
}

/** `hiddenFrom` is where the part begins that is not visible. */
export function appendStyledText(
  siblings: PageNode[],
  whole: string,
  hiddenFrom: number | undefined,
  { tag, style }: { tag: string; style: CSSStyleDeclaration },
  context: TextContext,
): void {
  const spacing = spacingOf(style, context);
  const { labels, inPre, inEditor } = context;
  const emphasis = inEditor && spacing !== "code" ? emphasisOf(style) : undefined;
  const add = (line: string) => {
    const own = spacing === "kept" && !HAS_OWN_SPACES.test(line) ? undefined : spacing;
    appendText(siblings, asStyled(line, tag, style), { labels, emphasis, spacing: own });
  };
  if (hiddenFrom === undefined && !/[^!-~ ]| {2}/.test(whole)) return void add(whole);
  const keepsLines = whole.includes("\n") && (!!spacing || style.whiteSpace === "pre-line");
  const starts = keepsLines ? /^\s*(?=\S)/gm : /^\s*(?=\S)/;
  const text =
    hiddenFrom === undefined
      ? whole
      : whole.slice(0, hiddenFrom) + whole.slice(hiddenFrom).replace(starts, `$&${HIDDEN}`);
  for (const [index, line] of (keepsLines && !inPre ? text.split("\n") : [text]).entries()) {
    if (index) siblings.push({ role: "break", inline: true, spacing });
    add(readable(spacing ? line : line.replace(/\s+/g, " ")));
  }
}

function emphasisOf({ fontWeight, fontStyle }: CSSStyleDeclaration): PageNode["emphasis"] {
  const isItalic = fontStyle !== "normal";
  if (Number(fontWeight) >= BOLD_WEIGHT) return isItalic ? "***" : "**";
  return isItalic ? "*" : undefined;
}

export function appendText(siblings: PageNode[], text: string, style: TextStyle): void {
  if (!text) return;
  const node: PageNode = { role: "text", name: text, inline: true, labels: style.labels };
  if (style.spacing) node.spacing = style.spacing;
  if (style.emphasis) node.emphasis = style.emphasis;
  append(siblings, node);
}

export function append(siblings: PageNode[], node: PageNode): void {
  const last = siblings.at(-1);
  if (node.role === "text" && last?.role === "text" && areAlike(last, node)) {
    const [before = "", added = ""] = [last.name, node.name];
    // One mark holds for the rest of its line.
    const repeatsMark =
      added.includes(HIDDEN) && !`${before}${added}`.includes("\n") && before.includes(HIDDEN);
    if (node.spacing) last.spacing = node.spacing;
    last.name = before + (repeatsMark ? withoutMarks(added) : added);
  } else {
    siblings.push(node);
  }
}

function areAlike(one: PageNode, other: PageNode): boolean {
  const isCode = ({ spacing }: PageNode) => spacing === "code";
  return (
    one.labels === other.labels && one.emphasis === other.emphasis && isCode(one) === isCode(other)
  );
}

/** Without this, $20 and a raised 99 would read as $2099. */
function asStyled(text: string, tag: string, style: CSSStyleDeclaration): string {
  if (tag === "sup" && /^[-−]?\d/.test(text)) return `^${text}`;
  if (!style.textDecorationLine.includes("line-through")) return text;
  return text.replace(/\S(.*\S)?/s, (words) => `~~${words}~~`);
}

/** Between the rows of a table or the items of a flex box, space is never drawn. */
export function drawsSpace({ style, display }: Surface, context: TextContext): boolean {
  return !!spacingOf(style, context) && !/flex|grid|table$|table-(row|.*group)/.test(display);
}

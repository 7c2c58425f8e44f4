// Turns a text into nodes of the tree, with the styling that changes its meaning.

import { HIDDEN, withoutMarks } from "../../protocol/hidden-text.ts";
import type { PageNode } from "../../protocol/tree.ts";
import { readable } from "./names.ts";

/** What a text inherits from its ancestors. */
export interface TextContext {
  keepsSpace: boolean;
  labels?: number;
}

/** `hiddenFrom` is where the part begins that is not visible. */
export function appendStyledText(
  siblings: PageNode[],
  whole: string,
  hiddenFrom: number | undefined,
  { tag, style }: { tag: string; style: CSSStyleDeclaration },
  context: TextContext,
): void {
  const { keepsSpace } = context;
  if (hiddenFrom === undefined && !/[^!-~ ]| {2}/.test(whole)) {
    appendText(siblings, asStyled(whole, tag, style), context);
    return;
  }
  const breaksLines = !keepsSpace && whole.includes("\n") && /^(pre|break)/.test(style.whiteSpace);
  const starts = keepsSpace || breaksLines ? /^\s*(?=\S)/gm : /^\s*(?=\S)/;
  const text =
    hiddenFrom === undefined
      ? whole
      : whole.slice(0, hiddenFrom) + whole.slice(hiddenFrom).replace(starts, `$&${HIDDEN}`);
  for (const [index, line] of (breaksLines ? text.split("\n") : [text]).entries()) {
    if (index) siblings.push({ role: "break", inline: true });
    const plain = readable(keepsSpace ? line : line.replace(/\s+/g, " "));
    appendText(siblings, asStyled(plain, tag, style), context);
  }
}

export function appendText(siblings: PageNode[], text: string, { labels }: TextContext): void {
  if (text) append(siblings, { role: "text", name: text, inline: true, labels });
}

export function append(siblings: PageNode[], node: PageNode): void {
  const last = siblings.at(-1);
  if (node.role === "text" && last?.role === "text" && last.labels === node.labels) {
    const [before = "", added = ""] = [last.name, node.name];
    // One mark holds for the rest of its line.
    const repeatsMark =
      added.includes(HIDDEN) && !`${before}${added}`.includes("\n") && before.includes(HIDDEN);
    last.name = before + (repeatsMark ? withoutMarks(added) : added);
  } else {
    siblings.push(node);
  }
}

/** Without this, $20 and a raised 99 would read as $2099. */
function asStyled(text: string, tag: string, style: CSSStyleDeclaration): string {
  if (tag === "sup" && /^[-−]?\d/.test(text)) return `^${text}`;
  if (!style.textDecorationLine.includes("line-through")) return text;
  return text.replace(/\S(.*\S)?/s, (words) => `~~${words}~~`);
}

/** A badge such as "Sold out" may be drawn by the style sheet alone. */
export function generatedText(
  element: Element,
  shows: (pseudo: CSSStyleDeclaration) => boolean,
): string {
  if (element.firstChild || !element.hasAttribute("class")) return "";
  const parts = ["::before", "::after"].map((part) => {
    const style = getComputedStyle(element, part);
    const text = /^"(.*[\p{L}\p{N}]{2}.*)"$/u.exec(style.content)?.[1];
    const isDrawn = text && style.display !== "none" && style.visibility === "visible";
    return isDrawn && shows(style) ? text : "";
  });
  return parts.join(" ").trim();
}

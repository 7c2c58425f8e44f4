// Text that a style sheet draws: a badge such as "Sold out", or the numbers and markers of code.

import type { PageNode } from "../../protocol/tree.ts";
import { ancestry } from "../lib/dom.ts";
import type { Surface } from "../visibility/surface.ts";
import { readable } from "./names.ts";
import { appendText, spacingOf, type TextContext } from "./text.ts";

// Firefox leaves `attr()` as it is written. See test_a_diff_keeps_what_its_style_sheet_draws.
const PART = /"((?:[^"\\]|\\.)*)"|(counter|attr)\(([\w-]+)[^)]*\)/g;
// One letter is mostly the glyph of an icon font.
const WORD = /[\p{L}\p{N}]{2}/u;
const MARKER = /^\s*(\d|[-+−±!~<>$#]{1,3}|\s)\s*$/;

export class GeneratedText {
  /** The last value of each CSS counter, by the element that resets it. */
  private readonly counters = new Map<Element, Map<string, number>>();
  /** How often a counter was asked for. */
  counted = 0;

  append(
    siblings: PageNode[],
    { element, style }: Surface,
    context: TextContext & { inControl?: string },
    shows: (pseudo: CSSStyleDeclaration) => boolean,
  ): void {
    // Asking for a pseudo-element's style is slow, so only the likely places are asked.
    // A gutter's cell may hold an anchor, and no text.
    const isEmpty = element.localName === "td" ? !element.textContent.trim() : !element.firstChild;
    if (!element.hasAttributes() && (isEmpty ? element.localName !== "td" : !context.inPre)) return;
    if (!isEmpty && !(startsLine(element) && spacingOf(style, context) === "code")) return;
    for (const part of isEmpty ? ["::before", "::after"] : ["::before"]) {
      const pseudo = getComputedStyle(element, part);
      const { content } = pseudo;
      if (content === "none") continue;
      if (content.includes("counter(")) this.counted++;
      // A gutter that stands apart from its code would read as a heap of numbers.
      if (content.includes("counter(") && !element.parentElement?.textContent.trim()) continue;
      const text = this.textOf(element, pseudo);
      if (!text) continue;
      const isCode = spacingOf(style, context) === "code";
      const mayMark = isCode || (context.inControl !== "widget" && !!element.closest("td"));
      if (!(WORD.test(text) || (mayMark && MARKER.test(text))) || !shows(pseudo)) continue;
      const isSetApart = !isEmpty && /\d$/.test(text);
      const gap = siblings.length ? " " : "";
      appendText(siblings, `${gap}${readable(text)}${isSetApart ? " " : ""}`, {
        labels: context.labels,
        spacing: isCode ? "code" : undefined,
      });
    }
  }

  /** A highlighter may number the lines of a `<pre>` in a layer of empty elements beside them. */
  firstLineNumberOf(pre: Element): number | undefined {
    const first = pre.querySelector("[aria-hidden=true] > :first-child:empty");
    if (!first?.checkVisibility()) return;
    const lines = pre.textContent.replace(/\n$/, "").split("\n").length;
    if (first.parentElement?.childElementCount !== lines) return;
    const number = this.textOf(first, getComputedStyle(first, "::before"));
    return /^\d+$/.test(number) ? Number(number) : undefined;
  }

  private textOf(element: Element, pseudo: CSSStyleDeclaration): string {
    const { content } = pseudo;
    if (!/^("|counter\(|attr\()/.test(content)) return "";
    if (pseudo.display === "none" || pseudo.visibility !== "visible") return "";
    // What follows a slash is for screen readers.
    const drawn = content.replace(/([")]) \/ .*/, "$1");
    return [...drawn.matchAll(PART)]
      .map(([, literal = "", kind, name = ""]) => {
        if (kind === "counter") return this.count(name, element, pseudo);
        return kind ? (element.getAttribute(name) ?? "") : unescaped(literal);
      })
      .join("");
  }

  /** The browser does not tell a counter's value. Each line adds to it once, in the page's order. */
  private count(name: string, element: Element, pseudo: CSSStyleDeclaration): string {
    const around = ancestry(element);
    const resetAt = (at: Element) => amountIn(getComputedStyle(at).counterReset, name);
    const step = [pseudo, ...around.slice(0, 3).map((at) => getComputedStyle(at))]
      .map(({ counterIncrement }) => amountIn(counterIncrement, name))
      .find((amount) => amount !== undefined);
    const scope = around.find((at) => resetAt(at) !== undefined);
    if (!scope || step === undefined) return "";
    const values = this.counters.get(scope) ?? new Map<string, number>();
    const value = (values.get(name) ?? resetAt(scope) ?? 0) + step;
    this.counters.set(scope, values.set(name, value));
    return String(value);
  }
}

/** The browser escapes quotes, backslashes and control characters alone. */
function unescaped(literal: string): string {
  return literal.replace(/\\(?:[\da-f]{1,6} ?|(.))/gi, (_, sign) => sign ?? " ");
}

/** What a `counter-reset` or a `counter-increment` gives that counter, if it names it. */
function amountIn(list: string, name: string): number | undefined {
  const words = list.split(" ");
  return words.includes(name) ? Number(words[words.indexOf(name) + 1]) : undefined;
}

/** Leaves out the many spans of a highlighter that stand within a line. */
function startsLine({ previousSibling: before, localName }: Element): boolean {
  if (!before || localName !== "span" || before.nodeName === "BR") return true;
  if (before.textContent?.endsWith("\n")) return true;
  return before instanceof Element && getComputedStyle(before).display !== "inline";
}

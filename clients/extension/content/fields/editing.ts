// The selection inside a field or an editor, and text that goes in without keys.

import { BridgeError } from "../../protocol/errors.ts";
import { blankSecrets } from "../../protocol/find-secrets.ts";
import { focusedElement, isTextInput, textNodesIn } from "../lib/dom.ts";
import { elementOf } from "../lib/element-ids.ts";
import { EVENT_INIT } from "../lib/events.ts";
import { moveCaretToEnd, waiveXray } from "../lib/platform.ts";
import { onlyIndex } from "./passages.ts";

export function selectAll(id: number): void {
  const element = elementOf(id);
  if (isTextInput(element)) element.select();
  else selectBetween(edgeOf(element, "first"), edgeOf(element, "last"));
}

export function moveToEnd(id: number): void {
  const element = elementOf(id);
  if (isTextInput(element)) {
    element.select();
    if (element.selectionStart === null) moveCaretToEnd(element);
    else element.setSelectionRange(endOf(element.value), endOf(element.value));
  } else {
    selectBetween(edgeOf(element, "last"), edgeOf(element, "last"));
  }
}

/** In a mask such as `(415) ___-____`, the text ends at the first free slot. */
function endOf(text: string): number {
  return /^[^\p{L}_]*__[^\p{L}\d]*$/u.test(text) ? text.indexOf("_") : text.length;
}

export function selectPassage(id: number, passage: string, secrets: string[]): void {
  const element = elementOf(id);
  if (isTextInput(element)) {
    const start = onlyIndex(blankSecrets(element.value, secrets), passage);
    if (element.selectionStart === null) {
      throw new BridgeError("unsupported_action", "This kind of input has no passages. Use fill.");
    }
    element.setSelectionRange(start, start + passage.length);
    return;
  }
  const texts = textNodesIn(element);
  const shown = texts.map((text) => text.data.replaceAll("\u00a0", " ")).join("");
  const whole = blankSecrets(shown, secrets);
  // Paragraph breaks are not in the text nodes.
  const wanted = whole.includes(passage) ? passage : passage.replaceAll("\n", "");
  const start = onlyIndex(whole, wanted);
  selectBetween(positionAt(texts, start, "start"), positionAt(texts, start + wanted.length, "end"));
}

type Position = [Node, number];

function positionAt(texts: Text[], offset: number, side: "start" | "end"): Position {
  let left = offset;
  for (const text of texts) {
    if (left < text.length || (left === text.length && side === "end")) return [text, left];
    left -= text.length;
  }
  throw new BridgeError("stale_ref", "The text changed. Read it again.");
}

/** Editors expect the caret inside a paragraph, not between two. */
function edgeOf(editor: Element, side: "first" | "last"): Position {
  let node: Node = editor;
  for (;;) {
    const children = [...node.childNodes].filter((child) => !(child instanceof Comment));
    const real = children.filter((child) => !(child instanceof Text) || child.data.trim());
    const child = (
      real.at(-1) instanceof Element && real[0] instanceof Element ? real : children
    ).at(side === "first" ? 0 : -1);
    if (child instanceof Text) return [child, side === "first" ? 0 : child.length];
    if (!(child instanceof HTMLElement) || !child.isContentEditable || !child.firstChild) {
      const beforeFiller = child instanceof HTMLBRElement ? 1 : 0;
      return [node, side === "first" ? 0 : node.childNodes.length - beforeFiller];
    }
    node = child;
  }
}

function selectBetween(start: Position, end: Position): void {
  getSelection()?.setBaseAndExtent(...start, ...end);
  // Editors copy the selection into their model on this event, which the browser sends later.
  document.dispatchEvent(new Event("selectionchange"));
}

/**
 * Offers text to an editor as a paste, which is the one way to add a paragraph that no editor
 * takes for Enter. No clipboard is involved. Returns whether the editor took it.
 */
export function dispatchPaste(text: string): boolean {
  const target = focusedElement();
  const paste = new ClipboardEvent("paste", { ...EVENT_INIT, clipboardData: new DataTransfer() });
  // Firefox gives the event its own DataTransfer: https://github.com/w3c/clipboard-apis/issues/33
  const data = waiveXray(paste.clipboardData as DataTransfer);
  data.setData("text/plain", text);
  // ProseMirror merges the blank lines of plain text.
  if (target?.matches(".ProseMirror")) data.setData("text/html", asParagraphs(text));
  return target?.dispatchEvent(paste) === false;
}

function asParagraphs(text: string): string {
  const paragraphs = text.split("\n").map((line, index) => {
    const paragraph = document.createElement("p");
    // Keeps spaces as they are, and joins the first and last line to the text around them.
    if (!index) paragraph.setAttribute("data-pm-slice", "1 1 []");
    paragraph.textContent = line;
    return paragraph.outerHTML;
  });
  return paragraphs.join("");
}

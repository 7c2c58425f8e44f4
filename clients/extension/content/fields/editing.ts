// The selection inside a field or an editor, and text that goes in without keys.

import type { TextRange } from "../../protocol/editor-messages.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { blankSecrets } from "../../protocol/find-secrets.ts";
import { linesOfEditable } from "../editors/editable-lines.ts";
import { focusedElement, isEditable, isTextInput, isVisible, textNodesIn } from "../lib/dom.ts";
import { elementOf } from "../lib/element-ids.ts";
import { EVENT_INIT } from "../lib/events.ts";
import { moveCaretToEnd, waiveXray } from "../lib/platform.ts";
import { shownValue } from "../tree/states.ts";
import { isTerminal } from "./echo.ts";
import { selectedRange } from "./editable-code.ts";
import { onlyIndex } from "./passages.ts";
import { findField } from "./rerendered.ts";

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

/** The selected part of the field's value. Nothing for an input that does not tell. */
export function selectionIn(id: number): TextRange | undefined {
  const element = elementOf(id);
  if (isTextInput(element)) {
    const { selectionStart: from, selectionEnd: to } = element;
    return from === null || to === null ? undefined : { from, to };
  }
  if (!isEditable(element)) return undefined;
  const { from, to } = selectedRange(element);
  const [written, value] = [linesOfEditable(element).text, shownValue(element)];
  return {
    from: offsetIn(value, written.slice(0, from)),
    to: offsetIn(value, written.slice(0, to)),
  };
}

/** Where the `start` of a text ends in a copy of that text whose spaces are collapsed. */
function offsetIn(value: string, start: string): number {
  const marks = [...value.matchAll(/\S/g)];
  const count = start.replace(/\s/g, "").length;
  const after = (marks[count - 1]?.index ?? -1) + 1;
  const spaces = start.length - start.trimEnd().length;
  return Math.min(after + spaces, marks[count]?.index ?? value.length);
}

/**
 * A text area may indent each new line or close each bracket. This takes such additions out, with
 * one edit that leaves no newline before the caret for the page to answer.
 */
export function restoreText(id: number, text: string, caret: number): void {
  const field = findField(id);
  if (!(field instanceof HTMLTextAreaElement) || field.value === text) return;
  if (!isVisible(field) || isTerminal(field) || !hasOnlyAdditions(field.value, text)) return;
  field.value = text;
  field.setSelectionRange(0, 0);
  field.dispatchEvent(new InputEvent("input", { ...EVENT_INIT, inputType: "insertFromPaste" }));
  field.setSelectionRange(caret, caret);
}

function hasOnlyAdditions(held: string, given: string): boolean {
  const wanted = given.replace(/[ \t]/g, "");
  let at = 0;
  for (let index = 0; index < held.length; index++) {
    if (held[index] === wanted[at]) at++;
    else if (!/[\s)\]}>"'`]/.test(held[index] as string)) return false;
  }
  return at === wanted.length;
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
export function dispatchPaste(text: string, html?: string): boolean {
  const target = focusedElement();
  const paste = new ClipboardEvent("paste", { ...EVENT_INIT, clipboardData: new DataTransfer() });
  // Firefox gives the event its own DataTransfer: https://github.com/w3c/clipboard-apis/issues/33
  const data = waiveXray(paste.clipboardData as DataTransfer);
  data.setData("text/plain", text);
  if (html) data.setData("text/html", html);
  // ProseMirror merges the blank lines of plain text.
  else if (target?.matches(".ProseMirror")) data.setData("text/html", asParagraphs(text));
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

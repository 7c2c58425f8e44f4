// Asks our shim in the page's own world about an editor's model. The page could answer in its
// place, so an answer counts for no more than any other text of that page.

import {
  EDITOR_EVENTS,
  type EditorDocument,
  type EditorRequest,
} from "../../protocol/editor-messages.ts";
import type { CodeEditor } from "./libraries.ts";

// The text goes to the worker with every tree.
const MAX_CHARACTERS = 5_000_000;

let needsShim = false;

/** Whether an editor was asked in vain since the last call. */
export function takeNeedForEditorShim(): boolean {
  const wasNeeded = needsShim;
  needsShim = false;
  return wasNeeded;
}

/** Returns whether the shim cancelled the event. */
export function sendToShim(element: Element, event: Event): boolean {
  needsShim ||= dispatchEvent(new Event(EDITOR_EVENTS.probe, { cancelable: true }));
  return !element.dispatchEvent(event);
}

/** Makes the change, if any, and gives the document. Nothing if the model is out of reach. */
export function askModel(
  { element, library }: CodeEditor,
  change: Omit<EditorRequest, "library"> = {},
): EditorDocument | undefined {
  let json: unknown;
  const note = (event: Event) => (json = (event as CustomEvent).detail);
  const detail = JSON.stringify({ library, ...change });
  addEventListener(EDITOR_EVENTS.answers, note, true);
  sendToShim(element, new CustomEvent(EDITOR_EVENTS.asks, { detail, composed: true }));
  removeEventListener(EDITOR_EVENTS.answers, note, true);
  return typeof json === "string" && json.length <= MAX_CHARACTERS ? parse(json) : undefined;
}

function parse(json: string): EditorDocument | undefined {
  try {
    const { text, usesCrlf, readonly, selection } = JSON.parse(json) ?? {};
    const { from, to } = selection ?? {};
    if (typeof text !== "string" || ![from, to].every(Number.isInteger)) return undefined;
    return { text, usesCrlf: !!usesCrlf, readonly: !!readonly, selection: { from, to } };
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

// Edits a code editor exactly: through its model, or else as text in the DOM. The passage is found
// and replaced in one call, so nothing can move the text in between.

import type { EditorDocument, TextRange } from "../../protocol/editor-messages.ts";
import { blankSecrets } from "../../protocol/find-secrets.ts";
import { linesOfEditable } from "../editors/editable-lines.ts";
import { codeEditorAt } from "../editors/libraries.ts";
import { askModel } from "../editors/model.ts";
import { elementOf } from "../lib/element-ids.ts";
import { noteActedOn } from "../tree/recycling.ts";
import { rewriteEditable, selectedRange } from "./editable-code.ts";
import { onlyIndex, windowRefusal } from "./passages.ts";

/** A passage is looked for outside the `secrets`. */
export type TextPlace = "all" | "end" | "selection" | { passage: string; secrets: string[] };

/** Throws unless the editor has that place. */
export function rangeInCode(id: number, place: TextPlace): TextRange {
  return rangeIn(documentOf(elementOf(id)), place);
}

/** Gives the text that the editor should hold now. */
export function editCode(id: number, place: TextPlace, text: string): string {
  const element = elementOf(id);
  const before = documentOf(element);
  const range = rangeIn(before, place);
  const whole = before.text.slice(0, range.from) + text + before.text.slice(range.to);
  const editor = codeEditorAt(element);
  noteActedOn(element);
  if (editor) askModel(editor, { range, text });
  else rewriteEditable(element, whole, range.from + text.length);
  return whole;
}

export function selectInModel(id: number, place: TextPlace): void {
  const editor = codeEditorAt(elementOf(id));
  if (editor) askModel(editor, { range: rangeInCode(id, place) });
}

function documentOf(element: Element): Pick<EditorDocument, "text" | "selection"> {
  const editor = codeEditorAt(element);
  if (!editor) return { text: linesOfEditable(element).text, selection: selectedRange(element) };
  const found = askModel(editor);
  if (found) return found;
  throw windowRefusal();
}

function rangeIn({ text, selection }: ReturnType<typeof documentOf>, place: TextPlace): TextRange {
  if (place === "selection") return selection;
  if (typeof place === "string")
    return { from: place === "all" ? 0 : text.length, to: text.length };
  const from = onlyIndex(blankSecrets(text, place.secrets), place.passage);
  return { from, to: from + place.passage.length };
}

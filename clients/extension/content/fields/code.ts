// Edits a code editor through its model. The passage is found and replaced in one call, so nothing
// can move the text in between.

import type { EditorDocument, TextRange } from "../../protocol/editor-messages.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { blankSecrets } from "../../protocol/find-secrets.ts";
import { codeEditorAt } from "../editors/libraries.ts";
import { askModel } from "../editors/model.ts";
import { elementOf } from "../lib/element-ids.ts";
import { noteActedOn } from "../tree/recycling.ts";
import { onlyIndex } from "./passages.ts";

/** A passage is looked for outside the `secrets`. */
export type TextPlace = "all" | "end" | "selection" | { passage: string; secrets: string[] };

/** Throws unless the editor has that place. */
export function rangeInCode(id: number, place: TextPlace): TextRange {
  return rangeIn(modelOf(id).document, place);
}

/** Gives the text that the editor should hold now. */
export function editCode(id: number, place: TextPlace, text: string): string {
  const { editor, document } = modelOf(id);
  const range = rangeIn(document, place);
  noteActedOn(editor.element);
  askModel(editor, { range, text });
  return document.text.slice(0, range.from) + text + document.text.slice(range.to);
}

export function selectCode(id: number, place: TextPlace): void {
  const { editor, document } = modelOf(id);
  askModel(editor, { range: rangeIn(document, place) });
}

function modelOf(id: number) {
  const editor = codeEditorAt(elementOf(id));
  const document = editor && askModel(editor);
  if (editor && document) return { editor, document };
  throw new BridgeError(
    "unsupported_action",
    "This editor draws only a part of its text, and the rest is out of reach. Nothing was changed.",
  );
}

function rangeIn({ text, selection }: EditorDocument, place: TextPlace): TextRange {
  if (place === "selection") return selection;
  if (typeof place === "string")
    return { from: place === "all" ? 0 : text.length, to: text.length };
  const from = onlyIndex(blankSecrets(text, place.secrets), place.passage);
  return { from, to: from + place.passage.length };
}

// Between the content script and the shim that reaches code editors in the page's own world.
// Offsets count in the text with "\n" for each line break, whatever the document uses.

export const EDITOR_EVENTS = {
  /** Sent to the editor's element, with an `EditorRequest` as JSON. */
  asks: "browserbridge-editor-asks",
  /** Has an `EditorDocument` as JSON, or `null` if the editor's model is out of reach. */
  answers: "browserbridge-editor-answers",
  /** Sent to an editable element. The shim cancels it if that has an `onbeforeinput`. */
  handlesInput: "browserbridge-editor-handles-input",
  /** The shim cancels it. */
  probe: "browserbridge-editors-probe",
  remove: "browserbridge-editors-end",
};

export type EditorLibrary = "monaco" | "codemirror5" | "codemirror6" | "ace";

export interface TextRange {
  from: number;
  to: number;
}

export interface EditorRequest {
  library: EditorLibrary;
  /** With `text`, the range is replaced and the caret follows it. Without, it is selected. */
  range?: TextRange;
  text?: string;
}

export interface EditorDocument {
  text: string;
  usesCrlf: boolean;
  readonly: boolean;
  selection: TextRange;
}

// `editors/` recognises code editors, and reaches the text in their models. This file knows the
// markup of each library.

import type { EditorLibrary } from "../../protocol/editor-messages.ts";

interface Markup {
  library: EditorLibrary;
  /** The class of the element that stands for the editor. It holds the one that takes the keys. */
  className: string;
  input: string;
  lines: string;
}

export interface CodeEditor extends Omit<Markup, "input"> {
  element: HTMLElement;
  /** All of the editor, with its gutters. */
  outer: Element;
  input: HTMLElement;
}

const MARKUP: Markup[] = [
  {
    library: "monaco",
    className: "monaco-editor",
    input: ":scope > .overflow-guard > :is(.native-edit-context, textarea.inputarea)",
    lines: ".view-lines > .view-line",
  },
  { library: "codemirror6", className: "cm-content", input: ":scope", lines: ".cm-line" },
  {
    library: "codemirror5",
    className: "CodeMirror",
    input: ":scope > div > textarea, .CodeMirror-code[contenteditable]",
    lines: ".CodeMirror-code .CodeMirror-line",
  },
  { library: "ace", className: "ace_editor", input: ".ace_text-input", lines: ".ace_line" },
];
const ROOTS = MARKUP.map(({ className }) => `.${className}`).join();

/** What an editor opens over its text, such as a search box or a list of suggestions. */
export const WIDGETS = `.overlayWidgets, .contentWidgets, .overflowingContentWidgets,
  .overflowingOverlayWidgets, .view-zones, .CodeMirror-dialog, .CodeMirror-linewidget, .ace_search`;
/** What repeats the text or numbers its lines. */
export const DECORATION = ".cm-gutters, .cm-announced, .sticky-widget, .monaco-aria-container";

/** The editor that this very element stands for. */
export function codeEditorAt(element: Element): CodeEditor | undefined {
  if (!element.matches(ROOTS) || !(element instanceof HTMLElement)) return undefined;
  const markup = MARKUP.find(({ className }) => element.classList.contains(className)) as Markup;
  const input =
    markup.input === ":scope" ? element : element.querySelector<HTMLElement>(markup.input);
  // Ace draws its list of suggestions with another editor.
  if (!input || element.matches(".ace_autocomplete")) return undefined;
  const outer = (input === element && element.closest(".cm-editor")) || element;
  return { ...markup, element, outer, input };
}

/** The editor that the element is a part of. Its widgets are controls of their own. */
export function codeEditorAround(element: Element): CodeEditor | undefined {
  const root = element.closest(`${ROOTS}, ${WIDGETS}`);
  return root ? codeEditorAt(root) : undefined;
}

/** The one editor in a wrapper. */
export function codeEditorIn(wrapper: Element): CodeEditor | undefined {
  const editors = [...wrapper.querySelectorAll(ROOTS)].flatMap((at) => codeEditorAt(at) ?? []);
  return editors.length === 1 ? editors[0] : undefined;
}

/** From top to bottom. Monaco reuses its lines in any order. */
export function drawnLines({ element, lines }: CodeEditor): string[] {
  return [...element.querySelectorAll(lines)]
    .map((line) => ({ top: line.getBoundingClientRect().top, text: line.textContent }))
    .sort((one, other) => one.top - other.top)
    .map(({ text }) => text.replaceAll("\u00a0", " "));
}

// A code editor draws only a window of its text, and changes what is typed into it. Its model has
// the whole text and takes exact edits, but can be reached only from the page's own world.

import {
  EDITOR_EVENTS,
  type EditorDocument,
  type EditorLibrary,
  type EditorRequest,
} from "../../../protocol/editor-messages.ts";
import type { DocumentTree, PageNode } from "../../../protocol/tree.ts";
import type { Frame } from "../frame.ts";

// biome-ignore lint/suspicious/noExplicitAny: the page's objects, of whichever version it has
type Foreign = any;

/** Counted from 0. */
interface Place {
  line: number;
  column: number;
}

interface Model {
  text: string;
  readonly: boolean;
  selection: [Place, Place];
  replace(from: Place, to: Place, text: string): void;
  select(from: Place, to: Place): void;
}

/** The document's tree. Only a page that has a code editor gets the shim. */
export async function treeWithEditors(
  frame: Frame,
  backdrop: PageNode["backdrop"],
  held: number | undefined,
): Promise<DocumentTree> {
  const [tree, isNeeded] = await Promise.all([
    frame.call("tree", backdrop, held),
    frame.call("takeNeedForEditorShim"),
  ]);
  if (!isNeeded) return tree;
  await frame.injectShim(editorShim, EDITOR_EVENTS);
  return frame.call("tree", backdrop);
}

function editorShim(events: typeof EDITOR_EVENTS): void {
  const viewModels = new WeakMap<Element, Foreign>();

  /**
   * A bundled Monaco has no global, and no property leads from its element to its model. But it
   * assigns its view model to a new object at each move of the mouse, which a setter can see.
   * See test_a_long_document_is_read_and_edited_exactly.
   */
  function viewModelOf(element: Element): Foreign {
    const editors: Foreign[] = (window as Foreign).monaco?.editor?.getEditors?.() ?? [];
    const listed = editors.find((editor) => editor.getDomNode() === element)?._getViewModel?.();
    if (listed || viewModels.has(element)) return listed ?? viewModels.get(element);
    Object.defineProperty(Object.prototype, "viewModel", {
      configurable: true,
      set(value) {
        const asAssigned = { value, writable: true, enumerable: true, configurable: true };
        Object.defineProperty(this, "viewModel", asAssigned);
        if (value?.model?.pushEditOperations && !viewModels.has(element))
          viewModels.set(element, value);
      },
    });
    try {
      for (const type of ["mousemove", "mouseleave"])
        element.dispatchEvent(new MouseEvent(type, { view: window, clientX: -1, clientY: -1 }));
    } finally {
      delete (Object.prototype as Foreign).viewModel;
    }
    return viewModels.get(element);
  }

  function monaco(element: Element): Model {
    const view = viewModelOf(element);
    const { model } = view;
    const selection = view.getSelection();
    const placeOf = (at: Foreign) => ({ line: at.lineNumber - 1, column: at.column - 1 });
    const between = (from: Place, to: Place) =>
      new selection.constructor(from.line + 1, from.column + 1, to.line + 1, to.column + 1);
    return {
      text: model.getValue(),
      readonly: view.cursorConfig.readOnly,
      selection: [placeOf(selection.getStartPosition()), placeOf(selection.getEndPosition())],
      replace(from, to, text) {
        model.pushStackElement();
        model.pushEditOperations([selection], [{ range: between(from, to), text }], () => null);
        model.pushStackElement();
      },
      select(from, to) {
        view.setSelections("api", [between(from, to)]);
        view.revealPrimaryCursor("api", true);
      },
    };
  }

  function codemirror6(content: Foreign): Model {
    const drawn = content.cmTile?.root ?? content.cmView;
    const view = drawn.view ?? drawn.editorView;
    const { state } = view;
    const offsetOf = ({ line, column }: Place) => view.state.doc.line(line + 1).from + column;
    const placeOf = (offset: number) => {
      const { number, from } = state.doc.lineAt(offset);
      return { line: number - 1, column: offset - from };
    };
    return {
      text: state.sliceDoc(),
      readonly: state.readOnly || !content.isContentEditable,
      selection: [placeOf(state.selection.main.from), placeOf(state.selection.main.to)],
      replace(from, to, text) {
        const insert = text.replaceAll("\n", state.lineBreak);
        const changes = { from: offsetOf(from), to: offsetOf(to), insert };
        view.dispatch({ changes, userEvent: "input" });
      },
      select(from, to) {
        const selection = { anchor: offsetOf(from), head: offsetOf(to) };
        view.dispatch({ selection, scrollIntoView: true });
      },
    };
  }

  function codemirror5({ CodeMirror: editor }: Foreign): Model {
    const placeOf = ({ line, ch }: Foreign) => ({ line, column: ch });
    const at = ({ line, column }: Place) => ({ line, ch: column });
    return {
      text: editor.getValue(),
      readonly: !!editor.getOption("readOnly"),
      selection: [placeOf(editor.getCursor("from")), placeOf(editor.getCursor("to"))],
      replace: (from, to, text) => editor.replaceRange(text.split("\n"), at(from), at(to), "paste"),
      select: (from, to) => editor.setSelection(at(from), at(to)),
    };
  }

  function ace({ env: { editor } }: Foreign): Model {
    const { start, end } = editor.getSelectionRange();
    const placeOf = ({ row, column }: Foreign) => ({ line: row, column });
    const between = (from: Place, to: Place) =>
      new (editor.getSelectionRange().constructor)(from.line, from.column, to.line, to.column);
    return {
      text: editor.getValue(),
      readonly: editor.getReadOnly(),
      selection: [placeOf(start), placeOf(end)],
      replace(from, to, text) {
        const { session } = editor;
        // Ace takes its line break anew from text that goes into a document of one line.
        const inserted = text.replaceAll("\n", session.doc.getNewLineCharacter());
        session.markUndoGroup?.();
        session.replace(between(from, to), inserted);
        session.markUndoGroup?.();
      },
      select(from, to) {
        editor.selection.setSelectionRange(between(from, to));
        editor.renderer.scrollCursorIntoView();
      },
    };
  }

  const libraries: Record<EditorLibrary, (element: Element) => Model> = {
    monaco,
    codemirror5,
    codemirror6,
    ace,
  };
  const linesOf = (model: Model) => model.text.split(/\r?\n/);

  function placeIn(model: Model, offset: number): Place {
    const lines = linesOf(model).join("\n").slice(0, offset).split("\n");
    return { line: lines.length - 1, column: lines.at(-1)?.length ?? 0 };
  }

  function answer(element: Element, { library, range, text }: EditorRequest): EditorDocument {
    const open = () => libraries[library](element);
    let model = open();
    if (range && text !== undefined) {
      model.replace(placeIn(model, range.from), placeIn(model, range.to), text);
      model = open();
      range = { from: range.from + text.length, to: range.from + text.length };
    }
    if (range) model.select(placeIn(model, range.from), placeIn(model, range.to));
    const lines = linesOf(model);
    const [from = 0, to = 0] = model.selection.map(({ line, column }) =>
      lines.slice(0, line).reduce((sum, { length }) => sum + length + 1, column),
    );
    return {
      text: lines.join("\n"),
      usesCrlf: model.text.includes("\r\n"),
      readonly: !!model.readonly,
      selection: range ?? { from, to },
    };
  }

  function onRequest(event: Event): void {
    const reply = (found: EditorDocument | null) =>
      dispatchEvent(new CustomEvent(events.answers, { detail: JSON.stringify(found) }));
    try {
      reply(answer(event.composedPath()[0] as Element, JSON.parse((event as CustomEvent).detail)));
    } catch (_error) {
      // The page's objects can throw anything, and an element may only look like an editor's.
      reply(null);
    }
  }

  dispatchEvent(new Event(events.remove));
  const listeners = new AbortController();
  const on = (type: string, listener: (event: Event) => unknown) =>
    addEventListener(type, listener, { capture: true, signal: listeners.signal });
  on(events.asks, onRequest);
  on(events.handlesInput, (event) => {
    if ((event.composedPath()[0] as HTMLElement).onbeforeinput) event.preventDefault();
  });
  on(events.probe, (event) => event.preventDefault());
  on(events.remove, () => listeners.abort());
}

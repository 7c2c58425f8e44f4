import { undo } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { EditorState } from "@codemirror/state";
import { basicSetup, EditorView } from "codemirror";
import { mount } from "./code-editor.js";

mount((parent, doc, { readOnly }, changed) => {
  const extensions = [
    basicSetup,
    python(),
    EditorView.theme({ "&": { height: "100%" } }),
    EditorState.readOnly.of(!!readOnly),
    doc.includes("\r\n") ? EditorState.lineSeparator.of("\r\n") : [],
    EditorView.updateListener.of((update) => update.docChanged && changed()),
  ];
  const view = new EditorView({ parent, state: EditorState.create({ doc, extensions }) });
  return { text: () => view.state.sliceDoc(), undo: () => undo(view) };
});

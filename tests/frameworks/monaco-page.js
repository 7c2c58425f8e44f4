import { mount } from "./code-editor.js";

export function mountMonaco(monaco) {
  // The tests need nothing that Monaco computes in a worker.
  window.MonacoEnvironment = { getWorker: () => new Worker(URL.createObjectURL(new Blob())) };
  mount((host, value, { readOnly, isGlobal }, changed) => {
    if (isGlobal) window.monaco = monaco;
    const editor = monaco.editor.create(host, { value, readOnly, language: "python" });
    editor.onDidChangeModelContent(changed);
    return { text: () => editor.getValue(), undo: () => editor.trigger("test", "undo") };
  });
}

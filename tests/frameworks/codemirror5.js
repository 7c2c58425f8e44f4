import CodeMirror from "codemirror5";
import "codemirror5/lib/codemirror.css";
import "codemirror5/addon/edit/closebrackets.js";
import "codemirror5/mode/python/python.js";
import { mount } from "./code-editor.js";

mount((host, value, { readOnly }, changed) => {
  const lineSeparator = value.includes("\r\n") ? "\r\n" : null;
  const options = { mode: "python", lineNumbers: true, autoCloseBrackets: true };
  const editor = CodeMirror(host, { ...options, value, readOnly, lineSeparator });
  editor.on("change", changed);
  return { text: () => editor.getValue(), undo: () => editor.undo() };
});

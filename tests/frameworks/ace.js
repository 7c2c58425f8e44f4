import ace from "ace-builds";
import "ace-builds/src-noconflict/mode-python.js";
import { mount } from "./code-editor.js";

mount((host, value, { readOnly }, changed) => {
  const editor = ace.edit(host, { value, readOnly: !!readOnly, mode: "ace/mode/python" });
  editor.on("change", changed);
  return { text: () => editor.getValue(), undo: () => editor.undo() };
});

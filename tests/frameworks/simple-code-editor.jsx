// A text area with no ink of its own, over a highlighted copy of its text.
import { useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import exported from "react-simple-code-editor";
import { mount } from "./code-editor.js";

const Editor = exported.default ?? exported;

mount((host, text, _options, changed) => {
  let current = text;
  function App() {
    const [code, setCode] = useState(text);
    current = code;
    const onValueChange = (value) => {
      setCode(value);
      changed();
    };
    const highlight = (value) => <span>{value}</span>;
    return <Editor {...{ value: code, onValueChange, highlight }} textareaId="source" />;
  }
  flushSync(() => createRoot(host).render(<App />));
  return { text: () => current };
});

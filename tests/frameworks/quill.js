// An editor that starts with the HTML in #app. `window.model` asks its document, not its DOM.

import Quill from "quill";
import "quill/dist/quill.core.css";

const quill = new Quill("#app");
quill.root.setAttribute("aria-label", "Message");

window.model = {
  // Quill ends every document with a newline of its own.
  text: () => quill.getText().slice(0, -1),
  bold: () => quill.getContents().ops.flatMap((op) => (op.attributes?.bold ? op.insert : [])),
};
window.html = () => quill.getSemanticHTML().replaceAll("&nbsp;", " ");

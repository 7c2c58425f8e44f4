// An editor with lists, on the HTML in #app. `window.html` is made from its document.

import { baseKeymap, toggleMark } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { DOMParser, DOMSerializer, Schema } from "prosemirror-model";
import { schema as basic } from "prosemirror-schema-basic";
import { addListNodes } from "prosemirror-schema-list";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import "prosemirror-view/style/prosemirror.css";

const nodes = addListNodes(basic.spec.nodes, "paragraph block*", "block");
const schema = new Schema({ nodes, marks: basic.spec.marks });
const app = document.getElementById("app");
const doc = DOMParser.fromSchema(schema).parse(app);
const plugins = [keymap({ ...baseKeymap, "Mod-b": toggleMark(schema.marks.strong) })];
app.replaceChildren();
const view = new EditorView(app, {
  attributes: { "aria-label": "Message" },
  state: EditorState.create({ doc, plugins }),
});

window.html = () => {
  const holder = document.createElement("div");
  holder.append(DOMSerializer.fromSchema(schema).serializeFragment(view.state.doc.content));
  return holder.innerHTML;
};

// An editor that starts with the HTML in #app. `window.model` asks its document, not its DOM.

import { baseKeymap } from "prosemirror-commands";
import { history } from "prosemirror-history";
import { keymap } from "prosemirror-keymap";
import { DOMParser } from "prosemirror-model";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import "prosemirror-view/style/prosemirror.css";

const app = document.getElementById("app");
const doc = DOMParser.fromSchema(schema).parse(app);
app.replaceChildren();
const view = new EditorView(app, {
  attributes: { "aria-label": "Message" },
  state: EditorState.create({ doc, plugins: [history(), keymap(baseKeymap)] }),
});

window.model = {
  text: () => view.state.doc.textBetween(0, view.state.doc.content.size, "\n", "\n"),
  bold() {
    const texts = [];
    view.state.doc.descendants((node) => {
      if (schema.marks.strong.isInSet(node.marks)) texts.push(node.text);
    });
    return texts;
  },
};

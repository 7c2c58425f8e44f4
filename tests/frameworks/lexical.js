// An editor on the text in #app. `window.html` is made from its document.

import { CodeNode } from "@lexical/code";
import { $generateHtmlFromNodes } from "@lexical/html";
import { LinkNode } from "@lexical/link";
import { ListItemNode, ListNode } from "@lexical/list";
import { HeadingNode, QuoteNode, registerRichText } from "@lexical/rich-text";
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from "lexical";

const app = document.getElementById("app");
const text = app.textContent;
Object.assign(app, { contentEditable: true, ariaLabel: "Message" });
const editor = createEditor({
  nodes: [CodeNode, HeadingNode, LinkNode, ListItemNode, ListNode, QuoteNode],
});
editor.setRootElement(app);
registerRichText(editor);
editor.update(() => $getRoot().append($createParagraphNode().append($createTextNode(text))));

window.html = () => editor.read(() => $generateHtmlFromNodes(editor));

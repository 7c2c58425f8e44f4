// Makes one text box of a code editor, in place of its gutters, its lines and its hidden input.

import { withoutInvisible } from "../../protocol/hidden-text.ts";
import type { PageNode } from "../../protocol/tree.ts";
import {
  type CodeEditor,
  codeEditorAround,
  codeEditorAt,
  DECORATION,
  drawnLines,
  WIDGETS,
} from "../editors/libraries.ts";
import { askModel } from "../editors/model.ts";
import { ancestry, isVisible, labelsOf } from "../lib/dom.ts";
import { findElement } from "../lib/element-ids.ts";
import type { ContentCounts } from "./controls.ts";
import { accessibleName, statedName, tidy } from "./names.ts";
import { textBefore } from "./nearby-text.ts";

const MAX_WRAPPERS = 3;
const FIELDS = "input:not([type=hidden]), select, textarea, [contenteditable]";

export function isEditorDecoration(element: Element): boolean {
  return element.matches(DECORATION);
}

/** Call once the node is described. Gives the editor's widgets, which stand beside it. */
export function describeCodeEditor(
  element: Element,
  node: PageNode,
  _counts: ContentCounts,
  focused: Element | null,
): PageNode[] {
  const editor = codeEditorAt(element);
  if (!editor) return [];
  const widgets = widgetsIn(node.children ?? [], editor);
  const [name = "Editor", ...otherNames] = namesOf(editor);
  Object.assign(node, { type: "code", name, parts: otherNames, states: [] });
  node.children = node.value = node.inline = undefined;
  if (focused && codeEditorAround(focused)?.element === editor.element) node.focused = true;
  if (node.unseen) return widgets;
  const model = askModel(editor);
  if (!model) showDrawnText(node, drawnLines(editor).join("\n"));
  else showText(node, model.usesCrlf ? model.text.replaceAll("\n", "\r\n") : model.text);
  if (model?.readonly) node.states?.push("readonly");
  return widgets;
}

function showText(node: PageNode, text: string): void {
  node.value = withoutInvisible(text);
  if (text) node.states = [...(node.states ?? []), linesIn(text)];
  if (node.value !== text) Object.assign(node, { caveat: "invisible characters are left out" });
}

function showDrawnText(node: PageNode, text: string): void {
  node.value = withoutInvisible(text);
  node.states = [...(node.states ?? []), `${linesIn(text)} drawn`];
  Object.assign(node, {
    caveat: `only the ${linesIn(text)} that the editor draws now; it may hold more`,
  });
}

/** A final newline ends the last line. */
function linesIn(text: string): string {
  const count = text.replace(/\n$/, "").split("\n").length;
  return count === 1 ? "1 line" : `${count} lines`;
}

function widgetsIn(nodes: PageNode[], editor: CodeEditor): PageNode[] {
  return nodes.flatMap((node) => {
    const widget = findElement(node.id ?? 0)?.closest(WIDGETS);
    return widget && editor.element.contains(widget)
      ? node
      : widgetsIn(node.children ?? [], editor);
  });
}

/** The best one first. Monaco and Ace always label their input, mostly in words of their own. */
function namesOf({ library, input, outer }: CodeEditor): string[] {
  const wrappers = ancestry(outer)
    .slice(0, MAX_WRAPPERS + 1)
    .filter((at) => !at.matches("form, main, body, html"))
    .filter((at) => otherFieldsIn(at, outer).every(isSourceField));
  // The page keeps the text in a hidden field for its form, and the label still points there.
  const sources = [outer.previousElementSibling, ...otherFieldsIn(wrappers.at(-1) ?? outer, outer)];
  const labels = [
    ...sources.flatMap((field) => (field && isSourceField(field) ? labelsOf(field) : [])),
    ...wrappers.flatMap((at) => (at.id ? labelsFor(at) : [])),
  ];
  const own = accessibleName(input).split(/;|,? ?Cursor at row/)[0];
  const isOwnGeneric = library === "monaco" || library === "ace";
  const names = [
    !isOwnGeneric && own,
    ...labels.map((label) => tidy(label.innerText)),
    ...wrappers.map(statedName),
    tidy(textBefore(outer)),
    own,
    tidy(input.getAttribute("aria-placeholder") ?? input.getAttribute("placeholder")),
  ];
  return [...new Set(names.filter((name): name is string => !!name))];
}

function otherFieldsIn(wrapper: Element, editor: Element): Element[] {
  return [...wrapper.querySelectorAll(FIELDS)].filter((field) => !editor.contains(field));
}

function isSourceField(field: Element): boolean {
  return field.localName === "textarea" && !isVisible(field) && !codeEditorAround(field);
}

function labelsFor(element: Element): HTMLElement[] {
  const root = element.getRootNode() as ParentNode;
  return [...root.querySelectorAll<HTMLElement>(`label[for="${CSS.escape(element.id)}"]`)];
}

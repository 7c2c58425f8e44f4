// Makes one text box of a code editor, in place of its gutters, its lines and its hidden input.

import { withoutInvisible } from "../../protocol/hidden-text.ts";
import type { PageNode } from "../../protocol/tree.ts";
import { linesOfEditable } from "../editors/editable-lines.ts";
import {
  type CodeEditor,
  codeEditorAround,
  codeEditorAt,
  DECORATION,
  drawnLines,
  WIDGETS,
} from "../editors/libraries.ts";
import { askModel } from "../editors/model.ts";
import { isEditableCode, isUnderlay, lineCount, mayBeWindow } from "../editors/plain-editors.ts";
import { ancestry, isVisible, labelsOf } from "../lib/dom.ts";
import { findElement } from "../lib/element-ids.ts";
import type { ContentCounts } from "./controls.ts";
import { accessibleName, statedName, tidy } from "./names.ts";
import { labelBefore, sectionTitleOf, textBefore } from "./nearby-text.ts";

const MAX_WRAPPERS = 6;
const FIELDS = "input:not([type=hidden]), select, textarea, [contenteditable]";

export function isEditorDecoration(element: Element): boolean {
  return element.matches(DECORATION) || isUnderlay(element);
}

/** Call once the node is described. Gives the editor's widgets, which stand beside it. */
export function describeCodeEditor(
  element: Element,
  node: PageNode,
  counts: ContentCounts,
  focused: Element | null,
): PageNode[] {
  const editor = codeEditorAt(element);
  if (!editor) {
    if (node.role === "textbox") describePlainEditor(element, node, counts);
    return [];
  }
  const widgets = widgetsIn(node.children ?? [], editor);
  const [name = "Editor", ...otherNames] = namesOf(editor);
  Object.assign(node, { type: "code", name, parts: otherNames, states: [] });
  node.children = node.value = node.inline = undefined;
  if (focused && codeEditorAround(focused)?.element === editor.element) node.focused = true;
  if (node.unseen) return widgets;
  const model = askModel(editor);
  if (!model) showDrawnText(node, counts.lost ? "" : drawnLines(editor).join("\n"));
  else showText(node, model.usesCrlf ? model.text.replaceAll("\n", "\r\n") : model.text);
  if (model?.readonly) node.states?.push("readonly");
  return widgets;
}

function describePlainEditor(element: Element, node: PageNode, counts: ContentCounts): void {
  if (node.type === "editable") nameAfterSource(element, node);
  const outer = node.type === "textarea" ? element.parentElement : null;
  // The nearest text would be its own.
  if (outer && [...outer.children].some(isUnderlay))
    node.name = namesOf({ input: element as HTMLElement, outer })[0] ?? "Editor";
  if (node.type === "textarea" && node.value && mayBeWindow(element)) {
    node.states = [...(node.states ?? []), "partial"];
    node.caveat = `only the ${linesIn(node.value)} near the caret; the editor draws more beside this field`;
  }
  // Text that cannot be seen stays as the tree has it, left out or marked.
  if (!isEditableCode(element) || node.unseen || counts.lost || counts.marked) return;
  Object.assign(node, { type: "code", children: undefined, inline: undefined });
  (mayBeWindow(element) ? showDrawnText : showText)(node, linesOfEditable(element).text);
}

/** The label stays with the text area that an editor replaced, also if the editor has a frame. */
function nameAfterSource(editor: Element, node: PageNode): void {
  const frame = editor === document.body ? window.frameElement : null;
  const label = replacedLabelOf(frame ?? editor)?.innerText;
  if (!label && editor !== document.body) return;
  const names = [label, accessibleName(editor), frame?.getAttribute("title"), node.name].map(tidy);
  const [name = "", ...parts] = new Set(names.filter(Boolean));
  Object.assign(node, { name, parts });
}

function replacedLabelOf(editor: Element): HTMLElement | undefined {
  for (const at of ancestry(editor).slice(0, MAX_WRAPPERS)) {
    const before = at.previousElementSibling;
    if (before && isSourceField(before)) return labelsOf(before)[0];
    if (at.parentElement && otherFieldsIn(at.parentElement, at).some(isVisible)) break;
  }
  return undefined;
}

function showText(node: PageNode, text: string): void {
  node.value = withoutInvisible(text);
  if (text) node.states = [...(node.states ?? []), linesIn(text)];
  if (node.value !== text) node.caveat = "invisible characters are left out";
}

function showDrawnText(node: PageNode, text: string): void {
  node.value = withoutInvisible(text);
  node.states = [...(node.states ?? []), `${linesIn(text)} drawn`];
  node.caveat = `only the ${linesIn(text)} that the editor draws now; it may hold more`;
}

function linesIn(text: string): string {
  const count = lineCount(text);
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
function namesOf({
  library,
  input,
  outer,
}: Pick<CodeEditor, "input" | "outer"> & Partial<CodeEditor>): string[] {
  const wrappers = wrappersOf(outer);
  // The page keeps the text in a hidden field for its form, and the label still points there.
  const sources = otherFieldsIn(wrappers.at(-1) ?? outer, outer);
  const labels = [
    ...[replacedLabelOf(outer) ?? []].flat(),
    ...sources.flatMap((field) => (isSourceField(field) ? labelsOf(field) : [])),
    ...wrappers.flatMap((at) => (at.id ? labelsFor(at) : [])),
  ];
  const own = accessibleName(input).split(/;|,? ?Cursor at row/)[0];
  const isOwnGeneric = library === "monaco" || library === "ace";
  const names = [
    !isOwnGeneric && own,
    ...labels.map((label) => tidy(label.innerText)),
    ...wrappers.filter((at) => !at.matches("[role=region]")).map(statedName),
    tidy(labelBefore(outer)),
    own,
    tidy(textBefore(outer)),
    tidy(sectionTitleOf(outer)),
    ...wrappers.map(statedName),
    tidy(input.getAttribute("aria-placeholder") ?? input.getAttribute("placeholder")),
  ];
  return [...new Set(names.filter((name): name is string => !!name))];
}

/** The editor, and what is around it and around no other field. */
function wrappersOf(editor: Element): Element[] {
  const around = ancestry(editor).slice(0, MAX_WRAPPERS + 1);
  const end = around.findIndex(
    (at) => at.matches("form, main, body") || !otherFieldsIn(at, editor).every(isSourceField),
  );
  return end < 0 ? around : around.slice(0, end);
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

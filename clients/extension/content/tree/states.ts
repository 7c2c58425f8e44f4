// The state and value of a control.

import { withoutInvisible } from "../../protocol/hidden-text.ts";
import { normalizeSpace, type PageNode, textOf } from "../../protocol/tree.ts";
import { ancestry, isEditable, isVisible } from "../lib/dom.ts";
import { isSecret } from "../privacy/secret-fields.ts";
import { isEditorRoot } from "./roles.ts";

const BY_ATTRIBUTE: Record<string, Record<string, string>> = {
  "aria-checked": { true: "checked", mixed: "mixed" },
  "aria-pressed": { true: "pressed", mixed: "mixed" },
  "aria-selected": { true: "selected" },
  "aria-expanded": { true: "expanded", false: "collapsed" },
  "aria-current": { true: "current", page: "current", step: "current", date: "current" },
  "aria-disabled": { true: "disabled" },
  "aria-readonly": { true: "readonly" },
  "aria-required": { true: "required" },
  "aria-invalid": { true: "invalid" },
  "aria-sort": { ascending: "ascending", descending: "descending" },
};

const COMMANDS =
  "a, button, [disabled], [role=button], [role=link], [role=tab], [role=menuitem], [role=option]";

export function describeState(element: Element, node: PageNode): void {
  const states = new Set<string>();
  for (const name of element.getAttributeNames()) {
    const state = BY_ATTRIBUTE[name]?.[element.getAttribute(name) ?? ""];
    if (state) states.add(state);
  }
  if (isStyledDisabled(element)) states.add("disabled");
  if (node.role === "link") {
    node.href = element instanceof HTMLAnchorElement ? element.href : undefined;
  } else {
    if (element.matches(":disabled")) states.add("disabled");
    describeValue(element, node, states);
  }
  node.value &&= withoutInvisible(node.value);
  if (states.size) node.states = [...states];
}

function describeValue(element: Element, node: PageNode, states: Set<string>): void {
  if (element.localName === "summary") {
    states.add(element.parentElement?.hasAttribute("open") ? "expanded" : "collapsed");
  } else if (element.matches("input, textarea, select")) {
    if (node.role !== "button") describeField(element as HTMLInputElement, node, states);
  } else if (isEditorRoot(element)) {
    node.type = "editable";
    node.value = textOf(node.children ?? [], "\n");
  } else if (node.role === "combobox" || node.role === "textbox") {
    node.value = textOf(node.children?.filter((child) => !child.control) ?? []);
  } else if (node.role === "slider" || node.role === "spinbutton") {
    node.value = rangeValue(element);
  }
}

export function rangeValue(element: Element): string | undefined {
  const stated = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
  return stated ?? element.getAttribute("value") ?? undefined;
}

function describeField(field: HTMLInputElement, node: PageNode, states: Set<string>): void {
  node.type = field.localName === "input" ? field.type : field.localName;
  if (field.required) states.add("required");
  if (field.readOnly) states.add("readonly");
  if (field.matches(":user-invalid")) states.add("invalid");
  if (field.placeholder) node.placeholder = normalizeSpace(withoutInvisible(field.placeholder));
  if (field instanceof HTMLSelectElement) node.options = [...field.options].map(optionLabel);

  if (field.type === "checkbox" || field.type === "radio") {
    if (field.indeterminate) states.add("mixed");
    else if (field.checked) states.add("checked");
  } else if (isSecret(field)) {
    states.add("secret");
    if (field.value) states.add("filled");
  } else {
    node.value = shownValue(field);
  }
}

export function optionLabel(option: HTMLOptionElement): string {
  return normalizeSpace(withoutInvisible(option.label));
}

export function shownValue(element: Element): string {
  if (element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map(optionLabel).join(", ");
  }
  if (element instanceof HTMLInputElement && element.files) {
    return [...element.files].map((file) => file.name).join(", ");
  }
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    return element.value;
  }
  if (isEditable(element)) return editorText(element);
  return (
    element.getAttribute("aria-valuenow") ??
    normalizeSpace((element as HTMLElement).innerText ?? "")
  );
}

/** One line for each paragraph. `innerText` doubles them, and counts the editors' filler breaks. */
function editorText(editor: Element): string {
  const lines: string[] = [];
  let line: string | undefined;
  const endLine = () => {
    if (line !== undefined) lines.push(line);
    line = undefined;
  };
  const add = (node: Node, keepsSpace: boolean): void => {
    if (node instanceof Text) {
      if (keepsSpace) line = (line ?? "") + node.data;
      else if (line !== undefined || node.data.trim()) {
        line = (line ?? "") + node.data.replace(/[ \t\r\n]+/g, " ");
      }
    } else if (node instanceof HTMLBRElement) {
      line ??= "";
      endLine();
    } else if (node instanceof Element) {
      const { display, whiteSpace } = getComputedStyle(node);
      if (display === "none" || node.matches("[data-slate-placeholder]")) return;
      const isBlock = !display.startsWith("inline");
      if (isBlock) endLine();
      for (const child of node.childNodes) add(child, /^(pre|break)/.test(whiteSpace));
      if (isBlock) endLine();
    }
  };
  add(editor, false);
  endLine();
  return lines.join("\n").replaceAll("\u00a0", " ").replaceAll("\ufeff", "");
}

/**
 * A link or a button that is on show, and alone refuses the pointer. A modal takes the pointer from a
 * whole page, and a clickable card may take the clicks for what is in it.
 */
function isStyledDisabled(element: Element): boolean {
  if (!element.matches(COMMANDS) || getComputedStyle(element).pointerEvents !== "none")
    return false;
  if (element.hasAttribute("disabled")) return true;
  const parent = element.parentElement;
  const isWrapped = parent?.childElementCount === 1 && parent !== document.body;
  const around = isWrapped ? parent.parentElement : parent;
  const style = around && getComputedStyle(around);
  return (
    !!style && style.pointerEvents !== "none" && style.cursor !== "pointer" && isVisible(element)
  );
}

export function isDisabled(element: Element): boolean {
  if (isStyledDisabled(element)) return true;
  return ancestry(element).some(
    (at) =>
      at.getAttribute("aria-disabled") === "true" ||
      (at.matches(":disabled") && (at === element || at.localName !== "fieldset")),
  );
}

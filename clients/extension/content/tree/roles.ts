// What an element is, and whether a person can operate it.

import { getRole } from "dom-accessibility-api";
import { FIELD_ROLES, LANDMARK_ROLES } from "../../protocol/tree.ts";
import { isEditable } from "../lib/dom.ts";

export const CELLS = "td, [role=gridcell], [role=cell]";

const CONTROL_ROLES = new Set([
  ...FIELD_ROLES,
  ..."link button tab option menuitem menuitemcheckbox menuitemradio treeitem".split(" "),
]);

const STRUCTURE_ROLES = new Set([
  ...LANDMARK_ROLES,
  ..."heading list listitem table row cell columnheader rowheader article img alert".split(" "),
  ..."status group radiogroup menu menubar tablist tabpanel tree toolbar tooltip".split(" "),
  ..."progressbar blockquote code pre canvas video frame".split(" "),
]);

const SAME_AS: Record<string, string> = {
  grid: "table",
  treegrid: "table",
  gridcell: "cell",
  image: "img",
  feed: "list",
  meter: "progressbar",
  "doc-noteref": "link",
  "doc-backlink": "link",
  "doc-biblioref": "link",
  "doc-glossref": "link",
};

const BY_TAG: Record<string, string> = {
  blockquote: "blockquote",
  canvas: "canvas",
  code: "code",
  frame: "frame",
  iframe: "frame",
  meter: "progressbar",
  pre: "pre",
  search: "search",
  video: "video",
};

const BY_INPUT_TYPE: Record<string, string> = {
  button: "button",
  checkbox: "checkbox",
  file: "file",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};

// It has a label and shows a choice, as a select does. The arrow beside a field takes no focus.
const LABELLED_LIST = "[aria-haspopup=listbox][aria-labelledby]:not([tabindex='-1'])";

/** Undefined for an element that only lays out its content. */
export function roleOf(element: Element, tag = element.localName): string | undefined {
  const stated = element.getAttribute("role")?.trim().split(" ")[0];
  const role = stated && (SAME_AS[stated] ?? stated);
  // An editor may call a link a button, since a click on it opens the link's settings.
  const isWrittenLink = role === "button" && element.matches("a[href]") && isEditable(element);
  if (isWrittenLink) return "link";
  if (role && CONTROL_ROLES.has(role)) return role;
  const native = nativeControlRole(element, tag);
  if (native) return native;
  const embeds = (tag === "embed" || tag === "object") && mayEmbedPdf(element);
  if (BY_TAG[tag] === "frame" || embeds) return "frame";
  if (role) return STRUCTURE_ROLES.has(role) && role !== "frame" ? role : undefined;
  return structureRole(element, tag);
}

/** Without a type, only the server's answer tells. */
function mayEmbedPdf(element: Element): boolean {
  if (!(element instanceof HTMLEmbedElement || element instanceof HTMLObjectElement)) return false;
  const address = element.getAttribute("src") ?? element.getAttribute("data");
  if (element.type) return !!address && /pdf/i.test(element.type);
  return !!address && !/\.(svg|png|jpe?g|gif|webp|html?)([?#]|$)/i.test(address);
}

function nativeControlRole(element: Element, tag: string): string | undefined {
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") ? "link" : undefined;
    case "button":
      return element.matches(LABELLED_LIST) ? "combobox" : "button";
    case "summary":
      return "button";
    case "input":
      return BY_INPUT_TYPE[(element as HTMLInputElement).type] ?? "textbox";
    case "select":
      return (element as HTMLSelectElement).multiple ? "listbox" : "combobox";
    case "textarea":
      return "textbox";
    default:
      return isEditorRoot(element, tag) ? "textbox" : undefined;
  }
}

export function isEditorRoot(element: Element, tag = element.localName): boolean {
  if (tag === "body") return isEditable(element);
  if (!element.hasAttribute("contenteditable")) return false;
  return isEditable(element) && !isEditable(element.parentElement);
}

function structureRole(element: Element, tag: string): string | undefined {
  if (tag === "div" || tag === "span" || tag === "p") return undefined;
  if (tag === "td") return "cell";
  if (tag === "tr") return "row";
  if (tag === "header" || tag === "footer") {
    if (element.parentElement?.closest("article, aside, main, nav, section, dialog")) return;
  }
  if (tag === "section" && !element.matches("[aria-label], [aria-labelledby]")) return undefined;
  const role = BY_TAG[tag] ?? getRole(element);
  return role && STRUCTURE_ROLES.has(role) ? role : undefined;
}

export function isControlRole(role: string | undefined): boolean {
  return role !== undefined && CONTROL_ROLES.has(role);
}

export function isControl(element: Element): boolean {
  return isControlRole(roleOf(element));
}

// A page may re-render a field when its value changes. This finds the element that replaced it.

import { findElement, idOf } from "../lib/element-ids.ts";
import { accessibleName } from "../tree/names.ts";

export const FIELDS =
  "input:not([type=hidden]), select, textarea, [contenteditable]:not([contenteditable=false])";

const MAX_REMEMBERED = 200;
const MAX_COMPARED = 50;

interface Fingerprint {
  element: WeakRef<Element>;
  root: WeakRef<ParentNode>;
  markup: string;
  name: string;
  wasAmbiguous: boolean;
}

// These hold no element alive. They outlive the connection, for a later undo.
const fingerprints = new Map<number, Fingerprint>();

export function rememberField(element: Element): void {
  const id = idOf(element);
  if (fingerprints.has(id)) return;
  const root = element.getRootNode() as ParentNode;
  const [markup, name] = [markupOf(element), accessibleName(element)];
  fingerprints.set(id, {
    element: new WeakRef(element),
    root: new WeakRef(root),
    markup,
    name,
    wasAmbiguous: fieldsLike(root, markup, name).length !== 1,
  });
  if (fingerprints.size > MAX_REMEMBERED)
    fingerprints.delete(fingerprints.keys().next().value ?? 0);
}

/** The field, or the one that unmistakably took its place. */
export function findField(id: number): Element | undefined {
  const [element, fingerprint] = [findElement(id), fingerprints.get(id)];
  if (element || !fingerprint) return element;
  // A combobox whose choice changed can be taken for a recycled row, and get a new id.
  const same = fingerprint.element.deref();
  if (same?.isConnected && same.matches("[role=combobox]")) return same;
  const root = fingerprint.root.deref();
  if (!root?.isConnected || fingerprint.wasAmbiguous) return undefined;
  const [only, ...others] = fieldsLike(root, fingerprint.markup, fingerprint.name);
  return others.length ? undefined : only;
}

function markupOf(field: Element): string {
  const value = field.matches("[type=checkbox], [type=radio]") && field.getAttribute("value");
  const attributes = ["type", "role", "name"].map((name) => field.getAttribute(name));
  return [field.localName, ...attributes, value].join();
}

function fieldsLike(root: ParentNode, markup: string, name: string): Element[] {
  const [tag = ""] = markup.split(",");
  const alike = [...root.querySelectorAll(CSS.escape(tag))].filter(
    (other) => markupOf(other) === markup,
  );
  if (alike.length > MAX_COMPARED) return [];
  return alike.filter((other) => other.checkVisibility() && accessibleName(other) === name);
}

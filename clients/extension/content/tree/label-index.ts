// The DOM's own `labels` searches the whole document for each field, which makes a table with a
// checkbox in every row quadratic. The naming library reads it too, so it is replaced by an index.
// That changes only the content script's world, never the page's.

const indexes = new Map<Node, Map<Element | null, HTMLLabelElement[]>>();

export function indexLabels(): void {
  const kinds = [HTMLInputElement, HTMLButtonElement, HTMLSelectElement, HTMLTextAreaElement];
  for (const kind of kinds)
    Object.defineProperty(kind.prototype, "labels", { get: indexedLabels, configurable: true });
}

function indexedLabels(this: Element): HTMLLabelElement[] {
  const root = this.getRootNode() as Document | ShadowRoot;
  let index = indexes.get(root);
  if (!index) {
    index = Map.groupBy(root.querySelectorAll("label"), (label) => label.control);
    // Good only until the page gets to run again.
    if (!indexes.size) queueMicrotask(() => indexes.clear());
    indexes.set(root, index);
  }
  return index.get(this) ?? [];
}

// Text goes in through textContent alone: a site's name or a relay's message is never markup.

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}`);
  return element as T;
}

/** Shows the text, or hides the element if there is none. */
export function showText(id: string, text = ""): void {
  const element = byId(id);
  // Writing the same text again would make a screen reader repeat it.
  if (element.textContent !== text) element.textContent = text;
  element.hidden = text === "";
}

export function create<K extends keyof HTMLElementTagNameMap>(tag: K, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

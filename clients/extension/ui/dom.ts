// Text goes in as text nodes alone: a site's name or a relay's message is never markup.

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

export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function createButton(text: string, label: string, onPress: () => unknown): HTMLElement {
  return create("button", { ariaLabel: label, onclick: onPress }, text);
}

/** A list item: two lines of text, then its controls. */
export function createRow(title: string, note: string, ...controls: HTMLElement[]): HTMLElement {
  const heading = create("p", { className: "site" }, title);
  const hint = create("p", { className: "hint one-line" }, note);
  return create("li", {}, create("div", { className: "grow" }, heading, hint), ...controls);
}

const drawnFrom = new Map<string, string>();

/** Rebuilds a list only if its items changed, and keeps the keyboard on the same control. */
export function drawList<T>(id: string, items: T[], row: (item: T) => HTMLElement): void {
  const source = JSON.stringify(items);
  if (drawnFrom.get(id) === source) return;
  drawnFrom.set(id, source);
  const list = byId(id);
  const focused = list.contains(document.activeElement) && document.activeElement?.ariaLabel;
  list.replaceChildren(...items.map(row));
  const controls = [...list.querySelectorAll<HTMLElement>("[aria-label]")];
  controls.find(({ ariaLabel }) => ariaLabel === focused)?.focus();
}

/** Moves the keyboard's focus to a heading, for when the focused button has gone. */
export function focusHeading(id: string): void {
  Object.assign(byId(id), { tabIndex: -1 }).focus();
}

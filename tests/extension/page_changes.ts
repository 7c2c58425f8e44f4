// The ways in which `kept.html` can change. Many of them leave no mutation, or reach far from it.

import { HANDLER_EVENT } from "../../clients/extension/protocol/page-events.ts";

export function seed(start: number) {
  let state = start * 7919 + 1;
  const below = (limit: number) => {
    state = (state * 48271) % 2147483647;
    return (state >> 4) % limit;
  };
  const pick = <T>(items: ArrayLike<T>) => items[below(items.length)] as T;
  const one = <T extends Element = HTMLElement>(selector: string) =>
    pick(document.querySelectorAll<T>(selector));
  return { below, pick, one };
}

/** Gives what takes it back, if anything. */
type Change = (random: ReturnType<typeof seed>) => unknown;

const ROWS = "tbody > tr, li, .card";
const PARTS = "td, li > *, .card > *";
const WORDS = ["Paid", "", "A much longer text than any other cell of this column has", "Token"];
// biome-ignore format: a list
const LOOKS = [
  "display: none", "visibility: hidden", "color: white", "opacity: 0", "font-size: 1px",
  "cursor: pointer", "background: black", "text-decoration: line-through", "white-space: pre",
  "position: relative; top: 40px; background: white", "margin-top: -30px", "filter: blur(9px)",
  "max-height: 60px; overflow: hidden", "max-height: 200px; overflow: auto", "width: 40px",
  "transform: translateX(-3000px)", "clip-path: inset(0 0 50% 0)",
];
/** Each with a change that sets it off. They reach far, so a run takes only two. */
export const REACHING_RULES: [rule: string, change: string][] = [
  [".flag + * { color: white }", "class"],
  ["li:nth-child(7), tr:nth-last-child(4) { text-decoration: line-through }", "addRow"],
  ["td:empty + td { visibility: hidden }", "text"],
  ["section:has(.alarm) .card > span { display: none }", "partClass"],
  ["li:has(+ .flag) b, tr:has(~ .flag) .price { display: none }", "class"],
  ["#hide:checked ~ section .price { display: none }", "check"],
  ["form:invalid ~ ul b { visibility: hidden }", "validity"],
  ["body:has(:popover-open) td:first-child { visibility: hidden }", "popover"],
  ["form:has(:placeholder-shown) ~ * a { display: none }", "value"],
  ["li:target b, li:focus-within + li { display: none }", "focus"],
  ["x-note:state(off) { display: none }", "customState"],
  ["ul { & > :is(.flag ~ li) a { color: white } }", "class"],
  ["@scope (.flag + li) { b { display: none } }", "class"],
  [
    "ul { container-type: inline-size } @container (width < 100px) { b { display: none } }",
    "outerStyle",
  ],
];
const SQUARE = `data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30"/>`;

function attribute(element: Element, name: string, value: string) {
  const before = element.getAttribute(name);
  element.setAttribute(name, value);
  return () =>
    before === null ? element.removeAttribute(name) : element.setAttribute(name, before);
}

function property<T extends object>(owner: T, name: keyof T, value: unknown) {
  const before = owner[name];
  Object.assign(owner, { [name]: value });
  return () => Object.assign(owner, { [name]: before });
}

function insert(at: Element, where: InsertPosition, html: string) {
  const added = document.createRange().createContextualFragment(html).firstElementChild as Element;
  at.insertAdjacentElement(where, added);
  return () => added.remove();
}

const sheet = () => document.styleSheets[0] as CSSStyleSheet;
const over = (top: number, style: string) =>
  `<div style="position: absolute; left: 0; top: ${top}px; ${style}`;

export const CHANGES: Record<string, Change> = {
  nothing: () => {},
  text: ({ one, pick }) => property(one("td:not(:has(*)), li b"), "textContent", pick(WORDS)),
  data: ({ one, pick }) => property(one("li a").firstChild as Text, "data", pick(WORDS)),
  class: ({ one, pick }) => attribute(one(ROWS), "class", pick(["flag", "card flag", "muted"])),
  partClass: ({ one }) => attribute(one(PARTS), "class", "alarm"),
  style: ({ one, pick }) => attribute(one(`${ROWS}, ${PARTS}`), "style", pick(LOOKS)),
  outerStyle: ({ one, pick }) => attribute(one("section, ul, table, #pane"), "style", pick(LOOKS)),
  outerRole: ({ one, pick }) =>
    attribute(one("section, ul, table"), "role", pick(["grid", "button", "heading", "listbox"])),
  column: ({ one, pick }) =>
    attribute(one("col"), "style", pick(["visibility: collapse", "background: black"])),
  rowSpan: ({ one }) => attribute(one("td"), "rowspan", "3"),
  addRow: ({ one }) => {
    const row = one(ROWS);
    const copy = row.cloneNode(true) as Element;
    row.before(copy);
    return () => copy.remove();
  },
  removeRow: ({ one }) => {
    const row = one(ROWS);
    const parent = row.parentElement;
    row.remove();
    return () => parent?.prepend(row);
  },
  toast: () => insert(document.body, "beforeend", `<p style="position: fixed; top: 0">Saved</p>`),
  cover: ({ below }) =>
    insert(
      document.body,
      "beforeend",
      over(below(4000), `width: 100%; height: 150px; background: white"></div>`),
    ),
  backdrop: ({ below }) =>
    insert(
      document.body,
      "afterbegin",
      over(below(4000), `z-index: -1; width: 100%; height: 150px; background: black"></div>`),
    ),
  whiteText: ({ below }) =>
    insert(document.body, "beforeend", over(below(4000), `color: white">On a card</div>`)),
  spacer: ({ below }) =>
    insert(document.body, "afterbegin", `<div style="height: ${below(900)}px"></div>`),
  rule: ({ pick, below }) => {
    const selector = `${pick(["tr", "li", ".card"])}:nth-child(${below(30)})`;
    const rule = sheet().cssRules[sheet().insertRule(`${selector} { ${pick(LOOKS)} }`)];
    return () => sheet().deleteRule([...sheet().cssRules].indexOf(rule as CSSRule));
  },
  declaration: () => {
    const rule = [...sheet().cssRules].find(({ cssText }) => cssText.startsWith(".price"));
    return property((rule as CSSStyleRule).style, "color", "white");
  },
  sheetOff: () => property(sheet(), "disabled", true),
  adopt: ({ pick }) => {
    const adopted = new CSSStyleSheet();
    adopted.replaceSync(`li b { ${pick(LOOKS)} }`);
    document.adoptedStyleSheets = [adopted];
    return () => adopted.replaceSync("");
  },
  check: ({ one }) => property(one<HTMLInputElement>("[type=checkbox]"), "checked", true),
  value: ({ one, pick }) =>
    property(one<HTMLInputElement>("#note"), "value", pick([...WORDS, "4242 4242 4242 4242"])),
  choose: ({ one }) => property(one<HTMLSelectElement>("select"), "selectedIndex", 1),
  validity: ({ one }) => {
    const field = one<HTMLInputElement>("#note");
    field.setCustomValidity("No");
    return () => field.setCustomValidity("");
  },
  focus: ({ one }) => one("a, button, input").focus({ preventScroll: true }),
  target: ({ one }) => property(location, "hash", one("li[id]").id),
  address: ({ below }) => history.replaceState(null, "", `?page=${below(9)}`),
  popover: ({ one }) => void one("[popover]").togglePopover(),
  modal: ({ one }) => {
    const dialog = one<HTMLDialogElement>("dialog");
    if (!dialog.open) dialog.showModal();
    return () => dialog.close();
  },
  animate: ({ one }) => {
    const animation = one(`${ROWS}, ul`).animate({ opacity: [0, 0] }, 100_000);
    return () => animation.cancel();
  },
  scroll: ({ below }) => scrollTo(0, below(4000)),
  scrollPane: ({ one, below }) => one("#pane").scrollTo(0, below(600)),
  scrollClipped: ({ one, below }) => one(".cut").scrollTo(below(400), 0),
  picture: async ({ one }) => {
    const picture = one<HTMLImageElement>("img");
    picture.src = `${SQUARE}<!--${performance.now()}-->`;
    // The mutation is seen before the picture has its size.
    (globalThis as unknown as { probe: { difference(): void } }).probe.difference();
    await new Promise((loaded) => picture.addEventListener("load", loaded));
  },
  attachShadow: ({ one }) => {
    const host = one(".card > span, .card > div");
    if (!host.shadowRoot) host.attachShadow({ mode: "open" }).innerHTML = "New <slot></slot>";
  },
  inShadow: ({ one, pick }) => {
    const root = one("x-note").shadowRoot as ShadowRoot;
    return property(root.querySelector("i") as Element, "textContent", pick(WORDS));
  },
  customState: ({ one }) => {
    const { states } = one<HTMLElement & { internals: ElementInternals }>("x-note").internals;
    states.add("off");
    return () => states.delete("off");
  },
  farName: ({ one, pick }) => property(one("#far"), "textContent", pick(WORDS)),
  nameFromRow: ({ one }) => attribute(one("#note"), "aria-labelledby", one("li[id]").id),
  handler: ({ one }) => void one(PARTS).dispatchEvent(new Event(HANDLER_EVENT)),
};

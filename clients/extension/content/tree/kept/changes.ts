// Which elements may read differently than in the last tree.

import { parentOf } from "../../lib/dom.ts";
import type { Census } from "./census.ts";
import { hasUnboundedReach, Reach } from "./reach.ts";
import { selectorsOf } from "./sheets.ts";
import type { Survey } from "./survey.ts";

const WATCHED = { subtree: true, childList: true, characterData: true, attributes: true };
// Beyond this, working out what is left costs more than it saves.
const MAX_CHANGED = 300;
// The browser's own sheet draws these on the element alone.
const POINTER_OR_FOCUS = /^:(hover|active|focus)/;

export interface Changes {
  /** Anything in these may look different. */
  restyled: Set<Element>;
  /** These have changed, or hold something that has. */
  touched: Set<Element>;
}

/** Follows a document from one reading to the next. */
export class ChangeLog {
  private readonly observer = new MutationObserver((records) => this.note(records));
  private readonly listening = new AbortController();
  private readonly changed = new Set<Element>();
  /** Their children came or went. */
  private readonly parents = new Set<Element>();
  private isAllChanged = false;
  private hasOtherElements = false;

  constructor(private readonly before: Survey) {
    const options = { capture: true, signal: this.listening.signal };
    // What a sheet of another origin imports cannot be seen to arrive.
    const noteLoad = ({ target }: Event) => {
      if (target instanceof HTMLLinkElement || target instanceof HTMLStyleElement) this.stop();
    };
    for (const root of before.census.roots) {
      this.observer.observe(root, WATCHED);
      root.addEventListener("load", noteLoad, options);
    }
  }

  /** From here on, everything counts as changed. */
  stop(): void {
    this.isAllChanged = true;
    this.observer.disconnect();
    this.listening.abort();
    this.changed.clear();
    this.parents.clear();
  }

  /** The earlier one, if the document has the same elements. */
  census(): Census | undefined {
    this.note(this.observer.takeRecords());
    const { census } = this.before;
    return this.isAllChanged || this.hasOtherElements || !census.isCurrent() ? undefined : census;
  }

  /** `others` are known to have changed. Gives nothing if any element may have. */
  until(now: Survey, others: Element[]): Changes | undefined {
    this.note(this.observer.takeRecords());
    const { before, changed, parents } = this;
    if (this.isAllChanged || !areSame(before.page, now.page)) return undefined;
    for (const element of [...others, ...before.moving, ...now.moving]) changed.add(element);
    for (const [element, values] of now.values)
      if (!areSame(values, before.values.get(element))) changed.add(element);
    const flips = [...now.states].flatMap(([state, elements]) =>
      inOneOnly(elements, before.states.get(state)).map((element) => ({ element, state })),
    );
    const count = changed.size + parents.size + flips.length;
    if (!count) return { restyled: new Set(), touched: new Set() };
    const { sheets } = now;
    if (count > MAX_CHANGED || sheets.hasUnreadable || hasUnboundedReach(sheets.text)) return;
    const spread = new Spread(reachOf(now));
    for (const element of changed) spread.fromElement(element);
    for (const parent of parents) spread.fromChildrenOf(parent);
    for (const { element, state } of flips) spread.fromState(element, state);
    return spread;
  }

  private note(records: MutationRecord[]): void {
    for (const { type, target, addedNodes, removedNodes } of records) {
      this.hasOtherElements ||= [...addedNodes, ...removedNodes].some(
        (at) => at instanceof Element,
      );
      const node = type === "characterData" ? target.parentNode : target;
      const element = node instanceof ShadowRoot ? node.host : node;
      // It has left the page, which its parent's record tells.
      if (!element) continue;
      if (!(element instanceof Element)) return void this.stop();
      if (type === "attributes" || element !== node) this.changed.add(element);
      else this.parents.add(element);
      for (const added of addedNodes) if (added instanceof Element) this.changed.add(added);
      if (this.changed.size + this.parents.size > MAX_CHANGED) return void this.stop();
    }
  }
}

/** Follows each change to the elements that a rule may restyle because of it. */
class Spread implements Changes {
  readonly restyled = new Set<Element>();
  readonly touched = new Set<Element>();
  private readonly reordered = new Set<ParentNode>();
  private readonly asked = new Map<string, Set<Element>>();

  constructor(private readonly reach: Reach) {}

  fromElement(element: Element): void {
    this.restyle(element);
    this.throughHas(element);
  }

  fromChildrenOf(parent: Element): void {
    this.touch(parent);
    // The first legend of a fieldset and the first summary of details are unlike the others.
    if (this.reach.goesByState(parent, ":empty") || parent.matches("fieldset, details, [dir=auto]"))
      this.restyle(parent);
    this.amongChildren(parent);
    for (const child of this.reach.looksAhead ? parent.children : []) this.throughHas(child);
    this.throughHas(parent);
  }

  fromState(element: Element, state: string): void {
    if (!POINTER_OR_FOCUS.test(state) || this.reach.goesByState(element, state))
      this.restyle(element);
    else this.touch(element);
    this.throughHas(element, state.replace(/\(.*/s, ""));
  }

  private restyle(element: Element): void {
    this.restyled.add(element);
    this.touch(element);
    // A column's style is about cells that are not inside it.
    const table = element.localName.startsWith("col") && element.closest("table");
    if (table) this.restyled.add(table);
    if (element.parentNode) this.amongChildren(element.parentNode);
  }

  private amongChildren(parent: ParentNode): void {
    if (this.reordered.has(parent)) return;
    this.reordered.add(parent);
    for (let child = parent.firstElementChild; child; child = child.nextElementSibling)
      if (this.reach.goesBySiblings(child)) this.restyle(child);
  }

  private throughHas(element: Element, state = ""): void {
    const asked = this.asked.get(state) ?? new Set();
    this.asked.set(state, asked);
    const ask = (at: Element) => {
      asked.add(at);
      if (this.reach.goesByContent(at, state)) this.restyle(at);
    };
    for (let at: Element | null = element; at && !asked.has(at); at = holderOf(at)) {
      const others = this.reach.looksAhead ? at.parentNode?.children : undefined;
      for (const other of others ?? [at]) ask(other);
    }
  }

  private touch(element: Element): void {
    for (let at: Element | null = element; at && !this.touched.has(at); at = parentOf(at))
      this.touched.add(at);
  }
}

/** Its parent as a selector sees it, whatever slot shows it. */
export function holderOf({ parentNode, parentElement }: Element): Element | null {
  return parentNode instanceof ShadowRoot ? parentNode.host : parentElement;
}

function inOneOnly(one: Set<Element>, other = new Set<Element>()): Element[] {
  return [...one, ...other].filter((element) => one.has(element) !== other.has(element));
}

function areSame(one: unknown[], other: unknown[] | undefined): boolean {
  return one.length === other?.length && one.every((part, index) => part === other[index]);
}

const reaches = new WeakMap<Element, { text: string; reach: Reach }>();

function reachOf({ sheets }: Survey): Reach {
  const known = reaches.get(document.documentElement);
  if (known?.text === sheets.text) return known.reach;
  const reach = new Reach(selectorsOf(sheets));
  reaches.set(document.documentElement, { text: sheets.text, reach });
  return reach;
}

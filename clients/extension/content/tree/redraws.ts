// Many pages redraw by replacing their elements. A new control that is unmistakably an old one
// inherits its id, and so its ref.

import type { PageNode } from "../../protocol/tree.ts";
import { onDisconnect } from "../lib/connection.ts";
import { ancestry } from "../lib/dom.ts";
import { findElement, handOver, knownIds, takeRemoved } from "../lib/element-ids.ts";
import { noteAppearance } from "./appearance.ts";
import { sameControls } from "./same-controls.ts";

const MAX_STEPS = 200;
const IDENTIFYING = /^(id|name|action|formaction|onclick|data-.*|hx-.*)$/;
// How a control stands at the moment, and the ids that React makes anew for each mount.
const PASSING = /^(true|false|on|off|(un)?checked|(in)?active|open|closed|)$|[:«_]r_?\w+[:»_]/;

const counters = new Set<string>();
let last: { root: PageNode; url: string; shown: ReturnType<typeof noteAppearance> } | undefined;
let actedOn: Element[] = [];
let isActedOnOld = false;
onDisconnect(() => {
  [last, actedOn] = [undefined, []];
  counters.clear();
});

export function noteStepOn(element: Element): void {
  const control = element.closest("label")?.control ?? element;
  actedOn = [...(isActedOnOld ? [] : actedOn.slice(-MAX_STEPS)), control];
  isActedOnOld = false;
}

/** Call with each tree of the whole document. */
export function inheritIds(root: PageNode): void {
  const [before, removed] = [last, takeRemoved()];
  last = { root, url: location.href, shown: noteAppearance(root) };
  if (before?.url === last.url && removed.size) {
    const pairs = sameControls({
      before: before.root,
      after: root,
      shown: { before: before.shown(removed), after: last.shown(new Map()) },
      counters,
      removed: new Set(removed.keys()),
      actedOn: knownIds(actedOn.flatMap((element) => ancestry(element).reverse())),
    });
    const inherited = new Map<number, number>();
    const markup = new Map<Element, string>();
    for (const [{ id: oldId = 0 }, { id: newId = 0 }] of pairs) {
      const [old, heir] = [removed.get(oldId), findElement(newId)];
      if (!old || !heir || old.isConnected || !hasSameMarkup(old, heir, markup)) continue;
      handOver(old, heir);
      inherited.set(newId, oldId);
      if (actedOn.at(-1) === old) actedOn.push(heir);
    }
    if (inherited.size) {
      rewriteIds(root, inherited);
      last.shown = noteAppearance(root);
    }
  }
  // The page may answer the last step only after this tree.
  [actedOn, isActedOnOld] = [actedOn.slice(-1), true];
}

/** Records that look the same can differ in what the page keeps for itself. */
function hasSameMarkup(old: Element, heir: Element, known: Map<Element, string>): boolean {
  const markup = (element: Element) => {
    if (!known.has(element)) known.set(element, markupOf(element));
    return known.get(element);
  };
  const around = ancestry(heir);
  return ancestry(old).every((at, depth) => around[depth] && markup(at) === markup(around[depth]));
}

function markupOf(element: Element): string {
  const attributes = [...element.attributes]
    .filter(({ name, value }) => IDENTIFYING.test(name) && !PASSING.test(value))
    .map(({ name, value }) => `${name}=${value}`);
  const sent = element.matches("button, [type=checkbox], [type=radio], [type=submit]")
    ? [element]
    : element.querySelectorAll(
        element.localName === "form" ? "[type=hidden]" : ":scope > [type=hidden]",
      );
  const values = [...sent].map((each) => each.getAttribute("value"));
  return JSON.stringify([element.localName, attributes.sort(), values]);
}

function rewriteIds(node: PageNode, inherited: Map<number, number>): void {
  if (node.id !== undefined) node.id = inherited.get(node.id) ?? node.id;
  if (node.labels !== undefined) node.labels = inherited.get(node.labels) ?? node.labels;
  for (const child of node.children ?? []) rewriteIds(child, inherited);
}

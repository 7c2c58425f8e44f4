import assert from "node:assert/strict";
import { test } from "node:test";
import { controlsIn } from "../../../clients/extension/content/tree/pieces.ts";
import { sameControls } from "../../../clients/extension/content/tree/same-controls.ts";
import type { PageNode } from "../../../clients/extension/protocol/tree.ts";
import { Seeded } from "./seeded.ts";
// For its Map.groupBy.
import "./view/saved-trees.ts";

const NAMES = ["Oak", "Elm", "Ash", "Yew", "Fir", "Box", "Bay", "Teak", "Pine", "Lime"];
const PAGE_SIZE = 5;

interface App {
  customer: string;
  /** Where the page says whose orders these are. */
  namedIn: "heading" | "text" | "field" | "footer";
  /** Two orders may read the same. */
  orders: { key: number; name: string }[];
  from: number;
}

let lastId = 0;
/** What a click on each control would do. */
const meanings = new WeakMap<PageNode, string>();

const text = (name: string): PageNode => ({ role: "text", name });
const box = (role: string, ...children: PageNode[]): PageNode => ({ role, id: ++lastId, children });

function button(name: string, meaning: string): PageNode {
  const node: PageNode = { ...box("button", text(name)), name, control: true };
  meanings.set(node, `${name} ${meaning}`);
  return node;
}

function draw({ customer, namedIn, orders, from }: App): PageNode {
  const rows = orders.slice(from, from + PAGE_SIZE).map(({ key, name }): PageNode => {
    const actions = ["Ship", "Drop"].map((action) => button(action, `${customer} ${key}`));
    return { ...box("row", box("cell", text(name)), box("cell", ...actions)), item: true };
  });
  const field: PageNode = { ...box("textbox"), name: "Customer", control: true, value: customer };
  const naming = namedIn === "field" ? field : box(namedIn === "heading" ? namedIn : "block");
  if (namedIn !== "field") naming.children = [text(customer)];
  const body = [box("table", ...rows), button("Close account", customer)];
  return box("page", ...(namedIn === "footer" ? [...body, naming] : [naming, ...body]));
}

function heirsAfter(before: PageNode, after: PageNode, actedOn?: PageNode) {
  const removed = new Set(controlsIn(before).map(({ id }) => id as number));
  const plain = { title: "", pictures: [], lookOf: () => "", keysOf: () => "" };
  return sameControls({
    before,
    after,
    removed,
    actedOn: actedOn ? [actedOn.id as number] : [],
    shown: { before: plain, after: plain },
    counters: new Set(),
  });
}

function shuffled<T>(random: Seeded, items: T[]): T[] {
  const left = [...items];
  return items.map(() => left.splice(random.below(left.length), 1)[0]);
}

function someApp(random: Seeded, count: number): App {
  const orders = shuffled(random, NAMES).map((name, key) => ({ key, name }));
  const namedIn = random.pick(["heading", "text", "field", "footer"] as const);
  return { customer: "Customer 1", namedIn, orders: orders.slice(0, count), from: 0 };
}

test("however a list changes, a control inherits only from one that does the same", () => {
  let inherited = 0;
  for (let seed = 1; seed <= 500; seed++) {
    const random = new Seeded(seed * 7919);
    let app = someApp(random, 2 + random.below(9));
    // A twin that was never on show with its double cannot be told from it by anybody.
    if (app.orders.length < PAGE_SIZE) app.orders.push({ ...random.pick(app.orders), key: 99 });
    let before = draw(app);
    for (let turn = 2; turn < 10; turn++) {
      const { orders } = app;
      const change = random.pick<Partial<App>>([
        { orders: shuffled(random, orders) },
        { orders: orders.filter(() => random.below(3)) },
        { from: random.below(6) },
        { customer: `Customer ${turn}` },
        {},
      ]);
      const hasTwin = orders.some(({ key }) => key === 99);
      app = { ...app, ...change, ...(hasTwin && { from: 0 }) };
      const after = draw(app);
      const outside = controlsIn(before).findLast(({ name }) => name === "Close account");
      for (const [old, heir] of heirsAfter(before, after, random.pick([outside, undefined]))) {
        assert.equal(meanings.get(heir), meanings.get(old), `seed ${seed}, turn ${turn}`);
        inherited++;
      }
      before = after;
    }
  }
  assert.ok(inherited > 5000);
});

test("rows that are sorted or filtered keep all of their controls", () => {
  for (let seed = 1; seed <= 200; seed++) {
    const random = new Seeded(seed * 7919);
    const app = someApp(random, 2 + random.below(PAGE_SIZE - 1));
    const orders = shuffled(random, app.orders).slice(random.below(app.orders.length));
    const heirs = heirsAfter(draw(app), draw({ ...app, orders }));
    const inRows = heirs.filter(([{ name }]) => name === "Ship" || name === "Drop");
    assert.equal(inRows.length, 2 * orders.length, `seed ${seed}`);
  }
});

test("a dropped row's button does not pass to a twin that comes up from the next page", () => {
  const app = someApp(new Seeded(1), PAGE_SIZE);
  app.orders.push({ ...app.orders[0], key: 99 });
  const before = draw(app);
  const drop = controlsIn(before).find(({ name }) => name === "Drop");
  const heirs = heirsAfter(before, draw({ ...app, orders: app.orders.slice(1) }), drop);
  assert.ok(heirs.length >= 2 * (PAGE_SIZE - 1));
  for (const [old, heir] of heirs) assert.equal(meanings.get(heir), meanings.get(old));
});

// Runs in a test page: changes it at random, and compares the kept tree with a fresh reading.

import { HeldTree } from "../../clients/extension/background/tab/held-tree.ts";
import { tree } from "../../clients/extension/content/inspect/document.ts";
import { agentsFocus } from "../../clients/extension/content/person/shared-focus.ts";
import { readElement } from "../../clients/extension/content/tree/index.ts";
import { markOverlays } from "../../clients/extension/content/tree/overlays.ts";
import { watchClickHandlers } from "../../clients/extension/content/tree/roleless-controls.ts";
import { KEPT, type PageNode } from "../../clients/extension/protocol/tree.ts";
import { CHANGES, REACHING_RULES, seed } from "./page_changes.ts";

let held: HeldTree | undefined;
const kept = { pages: 0, rows: 0 };

function linesOf(nodes: PageNode[] = [], indent = ""): string[] {
  return nodes.flatMap(({ children, ...node }) => {
    const own = Object.entries(node).filter(
      ([name, value]) => value !== undefined && !/^(parent|document|sent)$/.test(name),
    );
    return [indent + JSON.stringify(own.sort()), ...linesOf(children, `${indent} `)];
  });
}

/** The first place at which the two differ, if any. */
function difference(): string | undefined {
  const sent = JSON.stringify(tree(undefined, held?.serial));
  const read = JSON.parse(sent);
  if (read.root.role === KEPT) kept.pages++;
  else kept.rows += sent.split(`"role":"${KEPT}"`).length - 1;
  held = new HeldTree(read, held);
  const fresh = readElement(document.documentElement, agentsFocus());
  markOverlays(fresh);
  const ours = linesOf(held.copy({ tabId: 0, key: "" }).children);
  const right = linesOf(fresh.nodes);
  const at = [...right, ""].findIndex((line, index) => line !== (ours[index] ?? ""));
  const around = (lines: string[]) => lines.slice(Math.max(0, at - 2), at + 3).join("\n");
  return at < 0 ? undefined : `kept:\n${around(ours)}\nfresh:\n${around(right)}`;
}

/** Each change is looked at, and then taken back at some later time or not at all. */
async function run(number: number, count: number): Promise<string | null> {
  const random = seed(number);
  const first = (2 * number) % REACHING_RULES.length;
  const chosen = REACHING_RULES.slice(first, first + 2);
  const rules = chosen.map(([rule]) => rule);
  random.one("#reaching").textContent = rules.join("\n");
  const [names, causes] = [Object.keys(CHANGES), chosen.map(([, change]) => change)];
  const [log, undos]: [string[], [string, () => unknown][]] = [[], []];
  for (let step = 0; step < count; step++) {
    const undo = random.below(5) < undos.length && undos.splice(random.below(undos.length), 1)[0];
    const name = undo ? `undo ${undo[0]}` : random.pick(random.below(3) ? names : causes);
    const back = await (undo ? undo[1]() : CHANGES[name]?.(random));
    if (!undo && typeof back === "function") undos.push([name, back as () => unknown]);
    log.push(name);
    const found = difference();
    if (found) return `Seed ${number}, after ${log.slice(-6).join(", ")}\n${rules}\n${found}`;
  }
  for (const [, undo] of undos) await undo();
  return null;
}

// A page has none of an extension's APIs.
Object.assign(globalThis, { chrome: { runtime: {} }, probe: { run, difference, kept } });
watchClickHandlers(new AbortController().signal);

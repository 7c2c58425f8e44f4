// What the rest of a batch would do on the page as it is now. It is for the person's eyes alone.

import type { Field } from "../../content/fields.ts";
import { STEP_RULES, type Step } from "../../protocol/generated.ts";
import type { Sentence } from "../../protocol/prompts.ts";
import { aimKey, destinationOf, fieldAims } from "../act/aims.ts";
import type { Batch } from "../act/batch.ts";
import type { Preference } from "../act/candidates.ts";
import { optionFor } from "../act/fields/select.ts";
import { type Aim, hasTarget, type Target, targetFor, targetOf } from "../act/targets.ts";
import { openFile } from "../files/store.ts";
import { originOf } from "../page/access.ts";
import { type Snapshot, takeSnapshot } from "../page/snapshot.ts";
import { findAll, keyOf } from "../view/nodes.ts";
import { allowOnce } from "./allowances.ts";
import { formContents } from "./form-contents.ts";
import { type Pin, pinFor } from "./pins.ts";
import { sentencesFor } from "./sentences.ts";

export interface Preview {
  /** The document and its address; empty for a step that only opens another page. */
  page: string;
  documentKey: string | undefined;
  sentences: Sentence[];
  /** By step index, then by aim. Only the steps that the person is shown are here. */
  pins: Map<number, Map<string, Pin | undefined>>;
}

/** Stands for the aim of a key press that has no target. */
export const FOCUSED = "focused";

const OPENS_A_PAGE = /^(navigate|open_tab)$/;
const LEAVES_THE_PAGE = /^(navigate|open_tab|back|forward|reload|close_tab|handoff)$/;
const TAKES_A_FIELD = /^(fill|type|check|select|upload)$/;

export async function previewOf(batch: Batch, steps: Step[]): Promise<Preview> {
  const snapshot = OPENS_A_PAGE.test(steps[0]?.action ?? "") ? undefined : await peek(batch);
  const preview: Preview = {
    page: snapshot ? `${snapshot.root.document.key} ${snapshot.url}` : "",
    documentKey: snapshot?.root.document.key,
    sentences: [],
    pins: new Map(),
  };
  // Where a key without a target would go: at first the focus, then the last target.
  let receiver = snapshot && focusedIn(snapshot);
  const filled = new Set<string>();
  for (const [offset, step] of steps.entries()) {
    // What follows on another page is asked there, where its elements have their real names.
    if (offset > 0 && OPENS_A_PAGE.test(step.action)) break;
    const pins = new Map<string, Pin | undefined>();
    const options = new Map<string, Field["options"]>();
    for (const [aim, prefers] of aimsOf(step)) {
      const target = snapshot && (await targetFor(snapshot, aim, prefers).catch(() => undefined));
      pins.set(aimKey(aim), target && pinFor(target));
      if (STEP_RULES[step.action].level !== "read") receiver = target;
      if (target && prefers === "field") filled.add(keyOf(target.node));
      if (target?.node.type === "select") {
        options.set(aimKey(aim), (await target.frame.call("inspect", target.id)).options);
      }
    }
    if (step.action === "press" && !hasTarget(step))
      pins.set(FOCUSED, receiver && pinFor(receiver));
    const files = await Promise.all((step.files ?? []).map(({ id }) => openFile(batch.agent, id)));
    preview.pins.set(batch.index + offset, pins);
    preview.sentences.push(
      ...sentencesFor(step, {
        pinOf: (aim) => pins.get(aimKey(aim)),
        choiceFor: (aim, value) => labelFor(options.get(aimKey(aim)), value),
        fileNames: files.map((file) => file.name),
        focused: pins.get(FOCUSED),
        form: pins.size ? formContents(step, receiver?.node, filled) : [],
      }),
    );
    if (LEAVES_THE_PAGE.test(step.action)) break;
  }
  return preview;
}

/** An option's value, or a part of its label, would not tell the person what is chosen. */
function labelFor(options: Field["options"], value: string): string {
  try {
    return options ? optionFor(options, value).label : value;
  } catch {
    return value;
  }
}

export function aimsOf(step: Step): [Aim, Preference][] {
  if (step.fields) return fieldAims(step).map((aim) => [aim, "field"]);
  if (!hasTarget(step)) return [];
  if (step.action === "drag")
    return [
      [step, "control"],
      [destinationOf(step), "content"],
    ];
  if (STEP_RULES[step.action].level === "read") return [[step, "content"]];
  return [[step, TAKES_A_FIELD.test(step.action) ? "field" : "control"]];
}

/** Reads the page under an allowance of its own, so that the agent gains nothing by asking. */
async function peek({ agent, timeoutMs, tab }: Batch): Promise<Snapshot | undefined> {
  const onlooker = { ...agent };
  const origin = originOf((await tab.info()).url);
  if (origin) await allowOnce(onlooker, "read", origin);
  // An error page has no elements, and can still be reloaded or closed.
  return takeSnapshot(tab, { agent: onlooker, timeoutMs }).catch(() => undefined);
}

function focusedIn(snapshot: Snapshot): Target | undefined {
  const node = findAll(snapshot.root, (at) => at.focused).at(-1);
  return node && targetOf(snapshot, node);
}

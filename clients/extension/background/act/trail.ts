// Notes each step that succeeds, for `flow draft`. It asks nothing of the page, and no step waits
// for it. Only an agent's steps come through here, never what the person does.

import type { Step, Trail } from "../../protocol/generated.ts";
import { type Caller, may, originOf } from "../page/access.ts";
import { withoutSecrets } from "../page/addresses.ts";
import { resolveRef } from "../page/refs.ts";
import { nodeById, type Snapshot } from "../page/snapshot.ts";
import type { Tab } from "../page/tab.ts";
import { hideSecretsIn } from "../view/hide-secrets.ts";
import { aimKey } from "./aims.ts";
import type { Batch } from "./batch.ts";
import type { Preference } from "./candidates.ts";
import { type Found, lastingSteps, leftOut } from "./lasting-steps.ts";
import type { Aim, Target } from "./targets.ts";
import { addToTrail, type Entry, readTrail } from "./trail-store.ts";

/** What is known of the step under way. */
interface Sighting {
  tabId?: number;
  url?: string | Promise<string | undefined>;
  found: Map<string, Found>;
}

// They change nothing and check nothing.
const NOT_REPLAYED = /^(read|highlight|focus_tab)$/;
const OPENS_A_PAGE = /^(navigate|open_tab)$/;
const ONLY_LOOKS = /^(wait|expect|scroll)$/;
const LONGEST_ENTRY = 8000;

const sightings = new WeakMap<Batch, Sighting>();

export async function beginSighting(batch: Batch): Promise<void> {
  const { step } = batch;
  const sighting: Sighting = { found: new Map() };
  sightings.set(batch, sighting);
  if (OPENS_A_PAGE.test(step.action) || NOT_REPLAYED.test(step.action) || !batch.hasTab) return;
  sighting.tabId = batch.tab.id;
  const aims = step.ref ?? step.label ?? step.text ?? step.role ?? step.x ?? step.fields;
  if (aims !== undefined && !ONLY_LOOKS.test(step.action)) return;
  sighting.url = batch.tab.info().then(
    ({ url }) => url && withoutSecrets(url),
    () => undefined,
  );
  // Beforehand too, since the step may wait for the element to go.
  if (step.ref) await findRef(batch.tab, step, sighting);
}

export function noteTarget(
  batch: Batch,
  { url }: Snapshot,
  aim: Aim,
  prefers: Preference,
  { node, frame }: Target,
): void {
  const sighting = sightings.get(batch);
  if (!sighting) return;
  sighting.url ??= url;
  sighting.found.set(aimKey(aim), { node, prefers, origin: frame.origin });
}

/** Call when the step has succeeded. */
export async function noteSuccess(batch: Batch): Promise<void> {
  const { step, agent } = batch;
  const sighting = sightings.get(batch);
  if (!sighting || NOT_REPLAYED.test(step.action)) return;
  if (step.ref && !sighting.found.size && batch.hasTab) await findRef(batch.tab, step, sighting);
  const tabId = sighting.tabId ?? (batch.hasTab ? batch.tab.id : undefined);
  addToTrail(agent.id, () => entriesOf(step, { ...sighting, tabId }));
}

/** In the tree that was last read, for a step that only looks. */
async function findRef(tab: Tab, step: Step, { found }: Sighting): Promise<void> {
  const place = await resolveRef(step.ref ?? "").catch(() => undefined);
  const frame = tab.openFrames().find(({ key }) => key === place?.key);
  const node = place && frame && nodeById(frame, place.id);
  const prefers =
    step.value !== undefined ? "field" : step.state === "enabled" ? "control" : "content";
  if (node) found.set(aimKey(step), { node, prefers, origin: frame.origin });
}

async function entriesOf(step: Step, sighting: Sighting): Promise<Entry[]> {
  const { tabId, found } = sighting;
  const lasting = lastingSteps(step, (aim) => found.get(aimKey(aim)));
  const page = await sighting.url;
  const url = originOf(page) && page;
  const origins = [...found.values()].map(({ origin }) => origin);
  for (const address of [url, OPENS_A_PAGE.test(step.action) ? step.url : undefined])
    origins.push(originOf(address) ?? "");
  return lasting.map((one) => {
    const fits = JSON.stringify([one, url]).length <= LONGEST_ENTRY;
    const kept = fits ? { ...one, url } : leftOut(step, "it is too long");
    return { ...hideSecretsIn(kept), tabId, origins: [...new Set(origins)].filter(Boolean) };
  });
}

/** Grants may have changed since the steps ran. */
export async function trailOf({ agent }: Caller): Promise<Trail> {
  const steps = (await readTrail(agent.id)).map(async ({ origins, ...entry }) => {
    const readable = await Promise.all(origins.map((origin) => may(agent, "read", origin)));
    const note = "A step is left out here: the agent may not read its site.";
    return readable.every(Boolean) ? entry : { note };
  });
  return { steps: await Promise.all(steps) };
}

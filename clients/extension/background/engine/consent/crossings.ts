// Stops a step before it enters on one site what the agent read on another, until the person has
// allowed that pair of sites.

import { BridgeError } from "../../../protocol/errors.ts";
import { maskText } from "../../../protocol/find-secrets.ts";
import type { Agent, Step } from "../../../protocol/generated.ts";
import type { Crossing } from "../../../protocol/prompts.ts";
import { isCardNumber } from "../../../protocol/secret-words.ts";
import type { Finding, ShownText } from "../../crossing/shown-text.ts";
import { isWatched, withShownText } from "../../crossing/tripwire.ts";
import { BoundedMap } from "../../lib/bounded-map.ts";
import { ownedByConnection } from "../../lib/connection-state.ts";
import { may, originOf } from "../../permissions/access.ts";
import { mayPrompt } from "../../permissions/prompts.ts";
import { clip } from "../../privacy/clip.ts";
import { holdsSecret } from "../../privacy/tool-arguments.ts";
import { maskUrl } from "../../privacy/urls.ts";
import { hasState } from "../../view/nodes.ts";
import type { Batch } from "../batch/batch.ts";
import { recordRefusedCrossings } from "../receipt/crossings.ts";
import { type Locator, locatorKey, type Target } from "../targets/targets.ts";
import { askUser } from "./ask-user.ts";
import { type Entered, piecesAfter, typedText, uploadedText } from "./entered-text.ts";

/** Where a text is about to go. */
export interface Destination {
  origin: string;
  isSecret?: boolean;
}

const MASK = "••••••••";
const MAX_SHOWN_LENGTH = 2000;
const MAX_PIECES = 48;
const MAX_PIECE_LENGTH = 16;

/** The last short texts that each agent typed on each site, by the step and field of each. */
const recentPieces = ownedByConnection(new BoundedMap<string, Map<string, string>>(100));

/** It is the agent's answer only where nobody can be asked. */
export class CrossingRefused extends BridgeError {
  constructor(readonly crossings: Crossing[]) {
    const { from, to } = crossings[0] as Crossing;
    const message = `This text came from ${from}, and only the person can let it go to ${to}. It was not entered. Do not try another way.`;
    super("permission_denied", message, { origin: to });
  }
}

/** Call before a step begins, for its address and its answer to a dialog. */
export async function assertStepStaysOnSite(batch: Batch, step: Step): Promise<void> {
  const crossings = await crossingsOfStep(batch, step);
  // Where the step needs an approval anyway, that question tells of the crossing too.
  for (const { to } of crossings)
    if (await may(batch.agent, "act", to)) throw new CrossingRefused(crossings);
}

/** Call with each element that a step is about to act on. */
export async function assertTextStaysOnSite(
  batch: Batch,
  locator: Locator,
  { frame, node }: Pick<Target, "frame"> & Partial<Target>,
): Promise<void> {
  const { agent, step, steps, index, runId } = batch;
  // Nothing is typed to choose from the browser's own list.
  if (node?.type === "select" && step.action !== "press") return;
  const isSecret = step.arguments ? holdsSecret(step) : !node || hasState(node, "secret");
  const to = { origin: frame.origin, isSecret };
  const text = typedText(step, locator);
  if (!text && !step.files && !step.promptText) return;
  const [site, field] = [`${to.origin} ${agent.id}`, `${runId} ${index} ${locatorKey(locator)}`];
  const pieces = recentPieces.get(site) ?? new BoundedMap<string, string>(MAX_PIECES);
  // A step finds its target more than once.
  pieces.delete(field);
  const rest = [step, ...steps.slice(index + 1)];
  const crossings = await crossingsOfTarget(agent, rest, locator, to, [...pieces.values()]);
  if (crossings.length) throw new CrossingRefused(crossings);
  if (text.length > MAX_PIECE_LENGTH) recentPieces.delete(site);
  else if (text) recentPieces.set(site, pieces.set(field, text));
}

export async function crossingsOfStep(
  { agent, currentTab }: Batch,
  step: Step,
): Promise<Crossing[]> {
  const address = /^(navigate|open_tab)$/.test(step.action) ? step.url : undefined;
  if (!address && !step.promptText) return [];
  const origin = originOf(address ?? (await currentTab?.info())?.url);
  const entered: Entered[] = [{ text: step.promptText ?? "" }];
  if (address) entered.push({ text: address, isAddress: true });
  return origin ? crossingsOf(agent, entered, { origin }) : [];
}

/** For the first of `steps`. `before` are the pieces that were typed on the site just before. */
export async function crossingsOfTarget(
  agent: Agent,
  steps: Step[],
  locator: Locator,
  to: Destination,
  before: string[] = [],
): Promise<Crossing[]> {
  const step = steps[0] as Step;
  const text = typedText(step, locator);
  const entered = [{ text }, { text: step.promptText ?? "" }, ...(await uploadedText(agent, step))];
  const own = await crossingsOf(agent, entered, to);
  const pieces = [...before, text, ...piecesAfter(steps, locator)];
  if (own.length || !text || pieces.length === 1) return own;
  const spelt = ["", " "].map((gap) => ({ text: pieces.join(gap) }));
  // The pieces around it may be those of a secret field.
  return crossingsOf(agent, spelt, to, "part");
}

/** One for each site that the person has yet to be asked about. */
export async function crossingsOf(
  agent: Agent,
  entered: Entered[],
  to: Destination,
  shows: "whole" | "part" = "whole",
): Promise<Crossing[]> {
  const crossings: Crossing[] = [];
  await withShownText(agent, async (shown) => {
    const watched = new Set<string>();
    for (const from of [...shown.origins, ...entered.flatMap(({ file }) => file?.origins ?? [])]) {
      const isSettled = from === to.origin || shown.isAllowed(from, to.origin);
      if (!isSettled && (await isWatched(agent, from, to.origin))) watched.add(from);
    }
    for (const one of entered.filter(({ text }) => text && watched.size)) {
      for (const finding of findingsIn(shown, one, to.origin)) {
        if (finding.origins.some((from) => shown.isAllowed(from, to.origin))) continue;
        const from = finding.origins.find((origin) => watched.has(origin));
        const given = shows === "whole" ? one : { text: finding.part };
        if (from) crossings.push({ from, to: to.origin, ...wordsFor(given, finding, to) });
      }
    }
  });
  return onePerPair(crossings);
}

export function onePerPair(crossings: Crossing[]): Crossing[] {
  return crossings.filter(
    (one) => one === crossings.find(({ from, to }) => from === one.from && to === one.to),
  );
}

/** Throws unless the person allows them. */
export async function askAboutCrossings(batch: Batch, refusal: CrossingRefused): Promise<void> {
  const { agent } = batch;
  const { crossings } = refusal;
  if (!(await mayPrompt())) {
    await recordRefusedCrossings(agent, crossings);
    throw refusal;
  }
  const { from, to } = crossings[0] as Crossing;
  await askUser(batch, { kind: "crossing", agent, origin: to, crossings }).catch((error) => {
    if (error instanceof BridgeError && error.code === "approval_denied") {
      error.message = `This text came from ${from}, and was not entered on ${to}. ${error.message}`;
      Object.assign(error.details, refusal.details);
    }
    throw error;
  });
  await allowCrossings(agent, crossings);
}

export async function allowCrossings(agent: Agent, crossings: Crossing[]): Promise<void> {
  if (!crossings.length) return;
  await withShownText(agent, (shown) => {
    for (const { from, to } of crossings) shown.allow(from, to);
  });
}

function findingsIn(shown: ShownText, { text, isAddress, file }: Entered, to: string): Finding[] {
  if (isAddress) return shown.findInAddress(text);
  // A download comes from its site whether the agent has read it or not.
  if (file?.origins.length)
    return file.origins.includes(to) ? [] : [{ origins: file.origins, part: "", reading: "" }];
  return shown.find(text, to);
}

function wordsFor({ text, isAddress, file }: Entered, { part, reading }: Finding, to: Destination) {
  const way = file ? "file" : isAddress ? "address" : "text";
  if (to.isSecret || isCardNumber(text)) return { way, text: MASK } as const;
  const given = file?.name ?? text;
  const masked = isAddress ? maskUrl(given) : maskText(given);
  const shown = clip(masked, MAX_SHOWN_LENGTH);
  // The part is not shown apart if that would lift a mask.
  const isHidden = masked !== given || !maskText(reading).includes(part);
  return { way, text: shown, part: isHidden || shown.includes(part) ? undefined : part } as const;
}

// read, wait and expect: the steps that only look at the page.

import { BridgeError } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import { textOf } from "../../protocol/tree.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { awaitVerdict } from "../engine/checkpoint.ts";
import { locate, withRetry } from "../engine/locate.ts";
import { awaitPendingWork, hasPendingWork } from "../engine/settle.ts";
import { compareText } from "../engine/targets/compare-text.ts";
import {
  ambiguous,
  expectedKind,
  hasTarget,
  matchesIn,
  widerText,
} from "../engine/targets/targets.ts";
import { ignoring } from "../lib/errors.ts";
import { poll } from "../lib/time.ts";
import { disclosedUrl } from "../permissions/access.ts";
import { clip } from "../privacy/clip.ts";
import { readPdfTab } from "../tab/file-reader.ts";
import { frameOf, type Snapshot } from "../tab/snapshot.ts";
import { describeBriefly } from "../view/describe.ts";
import { linesOf } from "../view/lines.ts";
import { caveatOf, markdownOf } from "../view/markdown.ts";
import { isQualified, Match, matcherFor, strictMatcherFor } from "../view/match.ts";
import { findAll, hasState, isField, subtreeOf, type TreeNode, topModal } from "../view/nodes.ts";
import { awaitCanvasFallback, loadedSnapshot } from "./late-content.ts";
import { readAll } from "./read-all.ts";
import { reveal } from "./reveal.ts";

const DEFAULT_WAIT_MS = 10_000;
const PENDING_WORK_TIMEOUT_MS = 4000;

const linesRead = new WeakMap<Batch, Map<string, string>>();

/** The body of each line that the batch has read, by its key. */
export function linesReadIn(batch: Batch): Map<string, string> {
  return linesRead.get(batch) ?? new Map();
}

export async function read(batch: Batch, step: Step): Promise<void> {
  if (step.reveal) return reveal(batch, step);
  // What the steps before it asked for is what the agent means to read.
  if (batch.ran) {
    await awaitPendingWork(batch, PENDING_WORK_TIMEOUT_MS, batch.tab.activity.lastStepAt);
    await awaitCanvasFallback(batch);
  }
  if (step.all) return readAll(batch, step);
  const target = hasTarget(step)
    ? await withRetry(batch, step, () => locate(batch, step, "content", "read"))
    : undefined;
  const { root, url, frames } = await (target ? batch.snapshot("shape") : loadedSnapshot(batch));
  if (frames[0]?.contentType === "application/pdf")
    return void batch.reads.push((await readPdfTab(batch, batch.tab))[0]);
  const node =
    target?.node ?? topModal(root) ?? findAll(root, ({ role }) => role === "main")[0] ?? root;
  const seen = linesRead.get(batch) ?? new Map<string, string>();
  for (const { key, body } of linesOf(subtreeOf(node))) seen.set(key, body);
  linesRead.set(batch, seen);
  const isPlainField = isField(node) && node.value !== undefined && node.type !== "editable";
  batch.reads.push(
    isPlainField ? [node.value ?? "", ...caveatOf(node)] : markdownOf(subtreeOf(node), url),
  );
}

export async function expect(batch: Batch, step: Step): Promise<void> {
  if (step.checkpoint) return awaitVerdict(batch);
  const isPause = !hasTarget(step) && !step.url;
  if (isPause && step.timeoutMs === undefined) return awaitPendingWork(batch, DEFAULT_WAIT_MS);
  const defaultMs = step.action === "expect" ? batch.timeoutMs * 0.4 : DEFAULT_WAIT_MS;
  const check = (): Promise<BridgeError | string | undefined> =>
    unmet(batch, step).catch((error) => {
      // On its way, the tab may pass through a login or an empty page.
      if (!batch.ran) throw error;
      ignoring("permission_denied", "unsupported_page", "stale_ref")(error);
      return error;
    });
  // What is not there yet may come with work that is under way, whether it is wanted or not.
  const mayWait = step.action === "expect" && step.timeoutMs === undefined && batch.ran;
  const { lastStepAt } = batch.tab.activity;
  if (mayWait && hasPendingWork(batch, lastStepAt) && (step.state === "hidden" || (await check())))
    await awaitPendingWork(batch, PENDING_WORK_TIMEOUT_MS, lastStepAt);
  let problem: BridgeError | string | undefined;
  await poll(step.timeoutMs ?? defaultMs, async () => {
    batch.assertRunning();
    batch.tab.traffic.steppedAt = Date.now();
    if (isPause) return false;
    problem = await check();
    return !problem;
  });
  if (problem)
    throw typeof problem === "string" ? new BridgeError("expectation_failed", problem) : problem;
}

/** Says how the page differs from what the step expects, if it does. */
async function unmet(batch: Batch, step: Step): Promise<string | undefined> {
  const snapshot = await batch.snapshot();
  if (step.url) {
    const url = await disclosedUrl(batch.agent, (await batch.tab.info()).url);
    if (!url.includes(step.url)) return `The address is ${clip(url, 200)}.`;
  }
  if (!hasTarget(step)) return undefined;
  const found =
    step.x !== undefined
      ? [(await locate(batch, step, "content", "read", true)).node]
      : await matchesIn(snapshot, step, expectedKind(step)).catch((error) => {
          if (step.state !== "hidden") throw error;
          ignoring("stale_ref")(error);
          return [];
        });
  const shown = found.filter((node) => !node.unseen);
  const matches = step.nth === undefined ? shown : shown.slice(step.nth, step.nth + 1);
  const [node] = matches;
  if (step.state === "hidden") return node && `${describeBriefly(node)} is still on show.`;
  if (!node)
    return wasShownBriefly(batch, step, snapshot) ? undefined : "The target is not on show.";
  // Only the agent can tell what the other words of a longer text mean.
  const wider = widerText(step, node);
  if (wider) batch.matched.add(wider);
  if (step.state !== "enabled" && step.value === undefined) return undefined;
  if (matches.length > 1) throw ambiguous(matches);
  const isDisabled = () => frameOf(snapshot, node).call("isDisabledById", node.id as number);
  if (step.state === "enabled" && (await isDisabled()))
    return `${describeBriefly(node)} is disabled.`;
  return step.value === undefined ? undefined : unmetValue(node, step.value);
}

/** A message that answered the last step counts, though it has gone again. */
function wasShownBriefly(batch: Batch, step: Step, { frames }: Snapshot): boolean {
  const { text, within, nth, state, value } = step;
  if (!text || [within, nth, value].some((part) => part !== undefined) || state === "enabled")
    return false;
  const match = matcherFor(text);
  const message = batch.tab.activity
    .answersTo(batch.agent)
    .filter((each) => frames.some(({ origin }) => origin === each.origin))
    .find((each) => match(each.text) >= Match.words && !isQualified(text, each.text));
  if (message && match(message.text) < Match.exact)
    batch.matched.add(`"${clip(message.text, 100)}"`);
  return !!message;
}

function unmetValue(node: TreeNode, wanted: string): string | undefined {
  if (hasState(node, "secret"))
    throw new BridgeError("permission_denied", "The value of a secret field cannot be tested.");
  const isToggle = /checkbox|radio$|switch/.test(node.role);
  const shown = isToggle ? String(hasState(node, "checked")) : (node.value ?? textOf([node]));
  const holds = isField(node)
    ? compareText(wanted, shown) !== "lost"
    : strictMatcherFor(wanted)(shown) >= Match.words;
  return holds ? undefined : `${describeBriefly(node)} has the value "${clip(shown, 100)}".`;
}

// The result of a batch: its effects, what it read, and a short delta, within the budget.

import { type ErrorBody, LIMITS, type PerformAction } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { lostValues } from "../engine/kept-values.ts";
import { skippedIn } from "../engine/optional.ts";
import { lastLooks } from "../engine/settle.ts";
import { ignoring } from "../lib/errors.ts";
import { withTimeout } from "../lib/time.ts";
import { disclosedUrl } from "../permissions/access.ts";
import { maskFlowSecretsIn } from "../privacy/flow-secret-mask.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import { reportViewport } from "../steps/viewport.ts";
import { markPageSeen } from "../tab/seen-page.ts";
import { type Snapshot, sourceOf } from "../tab/snapshot.ts";
import { cacheView, cursorAt, newView, type ViewSource } from "../view/cursors.ts";
import { type Budget, bytesLeftBy, fitPage, pageOf, START } from "../view/paging.ts";
import { byteCost, clipToTokens, countTokens, tokenCost } from "../view/tokens.ts";
import { type Effects, trimEffects } from "../view/trim-effects.ts";
import { ClosingView } from "./closing-view.ts";

export interface Outcome {
  ok: boolean;
  error?: ErrorBody;
  data?: Record<string, unknown>;
}

const DEFAULT_TOKENS = 400;
const LONG_VIEW_TOKENS = LIMITS.DEFAULT_TOKENS - DEFAULT_TOKENS;
// For a delta after reads.
const BRIEF_DELTA_TOKENS = 170;
const BRIEF_DELTA_BYTES = 1000;
const CURSOR_TOKENS = 20;
const CURSOR_BYTES = 60;
const STUCK_PAGE_TIMEOUT_MS = 1000;
const REFUSAL =
  /^(permission_denied|approval_denied|aborted|unsupported_page|tab_not_found|browser_busy)$/;

export async function outcomeOf(
  batch: Batch,
  failure: ErrorBody | undefined,
  { maxTokens: asked, maxBytes, query }: PerformAction,
): Promise<Outcome> {
  const usual = DEFAULT_TOKENS + batch.reads.length * LIMITS.DEFAULT_TOKENS + (failure ? 200 : 0);
  const maxTokens = asked ?? Math.min(LIMITS.RESULT_TOKENS, usual);
  const error: ErrorBody | undefined = failure && {
    ...failure,
    message: clipToTokens(failure.message, maxTokens / 2 - 25),
  };
  if (error && hasNothingToShow(batch, error)) return { ok: false, error };

  const { agent } = batch;
  const info = await batch.currentTab?.info().catch(ignoring("tab_not_found"));
  const snapshot = info && (await lastLook(batch, error).catch((reason: Error) => reason));
  const activity = batch.currentTab?.activity;
  // A step that failed may not have waited for its requests.
  if (error && batch.stepSent) activity?.claimRequests();
  if (error && batch.stepSent && activity?.hasChangedSince(batch.step)) error.changed = true;
  const page = snapshot instanceof Error ? undefined : snapshot;
  if (page) markPageSeen(agent, batch.tab, page);
  if (page) await reportViewport(batch, page);
  const url = page?.url ?? (await disclosedUrl(agent, info?.url));
  const source: ViewSource = page ? sourceOf(page) : { url, title: "", origins: [] };

  const effects = await effectsOf(batch, url, page ? await lostValues(agent, batch.tab) : {});
  const effectsRoom = maxTokens * 0.7 - (error ? tokenCost(JSON.stringify(error)) : 0);
  const data: Record<string, unknown> = {
    tabId: tabNumberOf(info?.id ?? batch.closedTabId ?? [...batch.visited].at(-1)?.id),
    url: clipToTokens(url, Math.min(80, maxTokens / 8)),
    effects: trimEffects(effects, maxTokens / (error ? 8 : 2.5), effectsRoom),
    ...(batch.matched.size > 0 && {
      matched: clipToTokens([...batch.matched].join("; "), maxTokens / (error ? 20 : 8)),
    }),
    ...(batch.synthetic && { synthetic: true }),
    ...(query && { untrusted: true }),
    ...(batch.dryRun && { wouldSend: endDryRun(batch.dryRun), untrusted: true }),
  };
  const jsonWith = (more: object) =>
    JSON.stringify({ ok: !error, error, data: { ...data, ...more } });
  const cost = (more: object) => countTokens(jsonWith(more));
  if (batch.reads.length) {
    const others = jsonWith({ untrusted: true, delta: "", cursor: "c123456.123" });
    const room = {
      tokens: maxTokens - countTokens(others) - Math.min(BRIEF_DELTA_TOKENS / 2, maxTokens / 10),
      bytes: bytesLeftBy(others, maxBytes && maxBytes - BRIEF_DELTA_BYTES),
    };
    Object.assign(data, { untrusted: true, reads: fitReads(batch, source, room) });
  }

  // After a failure, the page is not the one that the query was meant for.
  const closing = page && new ClosingView(batch, page, error ? undefined : query);
  await closing?.listTools(maxTokens);
  const used = cost({ delta: "", cursor: "c123456.123" });
  const limit = asked ?? defaultLimit(maxTokens, used, !!closing?.isLong, batch.reads.length > 0);
  const reads = (data.reads ?? []) as string[];
  const view = newView(
    closing?.within(limit - used, !!asked, data.effects as object, reads) ?? {
      entries: noPageMessage(snapshot, !!info, error),
    },
    source,
  );
  const { next, ...tail } = fitPage(
    view,
    START,
    { tokens: limit, bytes: maxBytes },
    ({ text, next }) => ({ delta: text, cursor: next && cursorAt(view, next), next }),
    ({ delta, cursor }) => jsonWith({ delta, cursor }),
  );
  if (tail.cursor) cacheView(agent, view);
  closing?.markShown(view.entries.slice(0, next?.index));
  return { ok: !error, error, data: { ...data, ...tail } };
}

function endDryRun(dryRun: NonNullable<Batch["dryRun"]>): string[] {
  dryRun.isOver = true;
  return dryRun.omitted ? [...dryRun.writes, `and ${dryRun.omitted} more`] : dryRun.writes;
}

async function lastLook(batch: Batch, error: ErrorBody | undefined): Promise<Snapshot | undefined> {
  const look = lastLooks.get(batch);
  if (!error && look?.index === batch.index && look.events === batch.tab.activity.events)
    return look.page;
  if (error?.code === "timeout" || error?.code === "dialog_open") return undefined;
  // A page that has just failed to answer must not make the caller wait long a second time.
  const mayBeStuck = error?.code === "outcome_unknown" || error?.code === "aborted";
  return mayBeStuck
    ? withTimeout(STUCK_PAGE_TIMEOUT_MS, batch.snapshot(), () => undefined)
    : batch.snapshot();
}

function hasNothingToShow({ ran, reads, visited }: Batch, { code }: ErrorBody): boolean {
  if (code === "stopped_by_user" || !visited.size) return true;
  return !ran && !reads.length && REFUSAL.test(code);
}

function noPageMessage(reason: unknown, isOpen: boolean, error: ErrorBody | undefined): string[] {
  if (!isOpen) return ["The tab is closed."];
  return reason instanceof Error && !error ? [reason.message] : [];
}

async function effectsOf(batch: Batch, url: string, effects: Effects): Promise<Effects> {
  for (const tab of batch.visited) await tab.effects.drain(batch.agent, url, effects);
  const { agent, currentTab, visited } = batch;
  const emulated = [...visited].find(({ viewport }) => viewport.isSetBy(agent));
  if (emulated && currentTab && !currentTab.viewport.isSetBy(agent))
    effects.viewport = [
      `Set in tab ${tabNumberOf(emulated.id)} only. This tab needs a viewport step of its own.`,
    ];
  Object.assign(effects, skippedIn(batch));
  return batch.noEffect.size ? { ...effects, noEffect: [...batch.noEffect] } : effects;
}

function defaultLimit(maxTokens: number, used: number, isLong: boolean, hasRead: boolean): number {
  if (isLong) return Math.min(LIMITS.RESULT_TOKENS, maxTokens + LONG_VIEW_TOKENS);
  return hasRead ? Math.min(maxTokens, used + BRIEF_DELTA_TOKENS) : maxTokens;
}

/** Short reads leave their share to the longer ones. One that is cut ends in its own cursor. */
function fitReads(batch: Batch, source: ViewSource, room: Budget): string[] {
  const lengthOf = (blocks: string[]) => blocks.reduce((sum, block) => sum + block.length, 0);
  const shortestFirst = [...batch.reads.entries()].sort(
    ([, one], [, other]) => lengthOf(one) - lengthOf(other),
  );
  const reads: string[] = [];
  let { tokens: left, bytes: bytesLeft = Number.POSITIVE_INFINITY } = room;
  for (const [done, [index, blocks]] of shortestFirst.entries()) {
    const share = left / (shortestFirst.length - done) - 2;
    const bytes = bytesLeft / (shortestFirst.length - done) - CURSOR_BYTES;
    const view = newView({ entries: blocks }, source);
    let { text, next } = pageOf(view, START, { tokens: share, bytes });
    if (next && share > CURSOR_TOKENS) {
      ({ text, next } = pageOf(view, START, { tokens: share - CURSOR_TOKENS, bytes }));
      if (next) text += `\n(cut: observe cursor ${cursorAt(view, next)})`;
    } else if (next) text = "(cut)";
    if (next) cacheView(batch.agent, view);
    reads[index] = text;
    left -= tokenCost(text) + 2;
    bytesLeft -= byteCost(text) + 5;
  }
  return reads;
}

/** Our own codes and handles hold nothing of a page, and must stay whole. */
export function withSecretsHidden({ ok, error, data }: Outcome): Outcome {
  const own = ["runId", "cursor", "fileId", "base64", "mimeType"].filter(
    (name) => data && name in data,
  );
  return {
    ok,
    error: error && { ...error, message: maskFlowSecretsIn(error.message) },
    data: data && {
      ...maskFlowSecretsIn(data),
      ...Object.fromEntries(own.map((name) => [name, data[name]])),
    },
  };
}

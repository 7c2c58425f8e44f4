// Puts each write on the receipt of the step that set it off. A step answers for its tab until the
// next step, the person's own input, or the tab's release.

import type { Agent } from "../../../protocol/generated.ts";
import type { ReceiptStep, WriteFate } from "../../../protocol/receipt.ts";
import { RUNNING } from "../../../protocol/receipt.ts";
import { isWriteMethod, type ShownWrite } from "../../../protocol/writes.ts";
import { BoundedMap } from "../../lib/bounded-map.ts";
import { listen } from "../../lib/listen.ts";
import { originOf } from "../../permissions/access.ts";
import { platform } from "../../platform/index.ts";
import { NO_TAB } from "../../platform/write-hold.ts";
import { receiptStore } from "../../state/receipt-store.ts";
import { requestStateOf } from "../../state/request-state.ts";
import type { Frame } from "../../tab/frame.ts";
import type { Tab } from "../../tab/tab.ts";
import { hasState } from "../../view/nodes.ts";
import { LEFT_OUT, shownOperation, shownQuery } from "./shown-query.ts";
import { shownText, shownUrl } from "./shown-text.ts";
import { type SeenWrite, WriteList } from "./write-list.ts";

type Request = chrome.webRequest.OnBeforeRequestDetails;

interface Cause {
  agent: Agent;
  step: ReceiptStep;
  /** The step before, since Firefox reports a request late. */
  earlier?: ReceiptStep;
  /** When the person took over. */
  endedAt?: number;
}

// For this long, a page that was left, a service worker or a new tab still writes for the step.
const AFTERMATH_MS = 2000;
const IDLE_CHECK_MS = 5000;
const MAX_FIELDS = 12;
const MAX_FIELD_LENGTH = 100;

const list = new WriteList((step) => receiptStore.touch(step));
const causes = new Map<Tab, Cause>();
/** By tab. They outlast its release, which is when a write that still waits is given up. */
const lastSteps = new BoundedMap<number, ReceiptStep>(50);
/** A form's request can come before or after the event that names the opener of its new tab. */
const openers = new BoundedMap<number, { step: ReceiptStep; at: number }>(20);
const unclaimed = new BoundedMap<number, [requestId: string, SeenWrite]>(20);
/** The steps whose page was seen to have no secret field. */
const withoutSecretFields = new WeakSet<ReceiptStep>();
/** A page may send a password after it has removed the field. */
const hadSecretField = new WeakSet<Frame>();
let watching: AbortController | undefined;

/** Call as a step first touches the tab. */
export function attributeTo(step: ReceiptStep, tab: Tab, agent: Agent): void {
  lastSteps.set(tab.id, step);
  openers.delete(tab.id);
  const frames = tab.openFrames().filter(({ tree }) => tree);
  for (const frame of frames) {
    const nodes = [...(frame.tree?.byId.values() ?? [])];
    if (nodes.some((node) => hasState(node, "secret"))) hadSecretField.add(frame);
  }
  if (frames.length && !frames.some((frame) => hadSecretField.has(frame)))
    withoutSecretFields.add(step);
  const known = causes.get(tab);
  causes.set(tab, { agent, step, earlier: known?.endedAt ? undefined : known?.step });
  if (known) return;
  const { released } = tab.traffic;
  released.addEventListener("abort", () => causes.delete(tab));
  tab.userInput.onInput(() => {
    const cause = causes.get(tab);
    if (cause) cause.endedAt ??= Date.now();
  }, released);
  watch();
}

/** The step that answers for what happens in the tab now. */
export function stepBehind(tab: Tab): ReceiptStep | undefined {
  const cause = causes.get(tab);
  return cause?.endedAt ? undefined : cause?.step;
}

export function attributeNewTab(step: ReceiptStep, tabId: number): void {
  const early = unclaimed.get(tabId);
  unclaimed.delete(tabId);
  if (early) list.onStarted(...early, step);
  openers.set(tabId, { step, at: Date.now() });
}

/** Call as soon as a held write is decided on, and before it goes. */
export function recordHeldWrite(
  agent: Agent,
  tabId: number,
  write: ShownWrite,
  fate: WriteFate,
): void {
  const { isPrivate } = requestStateOf(agent);
  // A private window's write must not join a step that goes to disk.
  const own = [...lastSteps.values()].filter(
    (step) => step.agent.id === agent.id && (step.isPrivate || !isPrivate),
  );
  const step = own.find((other) => other.tabId === tabId) ?? own.at(-1);
  const shown = (text: string) => shownText(text, MAX_FIELD_LENGTH);
  const fields = write.fields
    .slice(0, MAX_FIELDS)
    .map(([name, value]): [string, string] => [shown(name), shown(value)]);
  const isCut = write.isCut || write.fields.length > MAX_FIELDS;
  const seen = seenWrite(Date.now(), write.method, write.origin + write.path);
  const query = shownQuery(write.query ?? []);
  const operation = shownOperation(write.kind?.operation ?? "", query);
  list.onDecided({ ...seen, query, operation, fate, fields, isCut }, step);
}

function seenWrite(time: number, method: string, url: string): SeenWrite {
  return { time, method: shownText(method, 20), address: shownUrl(url).replace(/[?#].*/s, "") };
}

function watch(): void {
  if (watching) return;
  watching = new AbortController();
  const { signal } = watching;
  const beacon = platform.kind === "firefox" ? ["beacon"] : [];
  const types = ["main_frame", "sub_frame", "xmlhttprequest", "ping", "other", ...beacon];
  const filter = { urls: ["http://*/*", "https://*/*"], types } as chrome.webRequest.RequestFilter;
  const end = (requestId: string, status: number | string) =>
    list.onEnded(requestId, status, Date.now());
  const onRedirect = ({ requestId, statusCode }: chrome.webRequest.OnBeforeRedirectDetails) => {
    // After these, the write goes on to the next address. The holds use them too.
    if (statusCode >= 301 && statusCode <= 303) end(requestId, statusCode);
  };
  const events = chrome.webRequest;
  listen(signal, events.onBeforeRequest, onRequest, filter);
  listen(signal, events.onBeforeRedirect, onRedirect, filter);
  listen(signal, events.onResponseStarted, (at) => end(at.requestId, at.statusCode), filter);
  listen(signal, events.onCompleted, (at) => end(at.requestId, at.statusCode), filter);
  const onError = ({ requestId, error }: chrome.webRequest.OnErrorOccurredDetails) =>
    end(requestId, platform.errorName(error));
  listen(signal, events.onErrorOccurred, onError, filter);
  const timer = setInterval(() => {
    if (list.isWaiting(Date.now()) || causes.size > 0) return;
    clearInterval(timer);
    watching?.abort();
    watching = undefined;
  }, IDLE_CHECK_MS);
}

function onRequest(request: Request): undefined {
  const { requestId, method, url, tabId, type, timeStamp } = request;
  if (!isWriteMethod(method)) return;
  const seen = seenWrite(Math.floor(timeStamp), method, url);
  const step = causeOf(request, seen.time);
  const query = shownQuery([...new URL(url).searchParams]);
  // A password can be a word too, and only the hold knows what the page's fields contain.
  seen.query = step && withoutSecretFields.has(step) ? query : query && `?${LEFT_OUT}`;
  if (!step && type === "main_frame") unclaimed.set(tabId, [requestId, seen]);
  list.onStarted(requestId, seen, step);
}

function causeOf(request: Request, time: number): ReceiptStep | undefined {
  const opener = openers.get(request.tabId);
  if (opener && time - opener.at < AFTERMATH_MS) return opener.step;
  const initiator = originOf(platform.initiatorOf(request));
  for (const [tab, { agent, step, earlier, endedAt = Infinity }] of causes) {
    if (time >= endedAt) continue;
    const isFresh = step.outcome === RUNNING || time - tab.traffic.steppedAt < AFTERMATH_MS;
    // In any other document, the person's own click would go unheard.
    const isWatched =
      tab.pageChanges.actedLast(agent) &&
      tab.openFrames().some(({ origin }) => origin === (initiator ?? origin));
    const isCaused =
      request.tabId === NO_TAB
        ? isFresh && isWatched && !!initiator
        : request.tabId === tab.id && (isFresh || isWatched);
    if (isCaused) return time < step.time ? earlier : step;
  }
  return undefined;
}

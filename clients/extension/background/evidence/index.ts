// What was seen in the tabs that agents work in.

import { demandNoConsentPage } from "../../protocol/consent-page.ts";
import type { Agent, Evidence, SeenRequest, Step } from "../../protocol/generated.ts";
import { type Caller, demand, may, originOf } from "../page/access.ts";
import { notAWebPage, type Tab } from "../page/tab.ts";
import { isStopped } from "../stop.ts";
import { poll } from "../time.ts";
import { clip } from "../view/clip.ts";
import { disclose } from "./disclose.ts";
import { append, type Log, newLog } from "./log.ts";
import { cutAtWord, redactUrl } from "./redact.ts";
import { discard, unshelve } from "./shelf.ts";
import { Watch } from "./watch.ts";

const IDLE_MS = 30 * 60_000;
const MOST_TABS = 20;
const SWEEP_ALARM = "evidence";

const watches = new Map<number, Watch>();
/** Also the logs of an earlier worker, whose watch begins again with an agent's next call. */
const logs = new Map<number, Log>();
let stops = 0;

const restored = unshelve()
  .then((left) => {
    for (const [tabId, log] of left) logs.set(tabId, log);
    sweep();
  })
  .catch(console.error);

chrome.alarms.onAlarm.addListener(({ name }) => {
  if (name === SWEEP_ALARM) void restored.then(sweep);
});

/** Starts the watch if there is none. Gives only what this agent may read, redacted. */
export async function evidenceOf(tab: Tab, agent: Agent): Promise<Evidence> {
  const stopsBefore = stops;
  if (await isStopped()) return {};
  tab.keep();
  const origin = originOf((await tab.info()).url);
  if (!tab.isWithPerson && (await may(agent, "act", origin))) await tab.debugger.attach();
  const watch = stops === stopsBefore ? await watchOf(tab, agent) : undefined;
  if (!watch) return {};
  await watch.catchUp();
  await watch.save();
  return disclose(watch, agent);
}

/** Gives the requests that have only just started a moment to end. */
export async function awaitRequests(tab: Tab, milliseconds: number): Promise<void> {
  const since = Date.now() - milliseconds;
  const isYoung = ({ at, durationMs, resource }: SeenRequest) =>
    durationMs === undefined && at > since && resource !== "stream";
  await poll(milliseconds, () => !logs.get(tab.id)?.requests.some(isYoung));
}

/** Redacted. The grant is judged by the address alone, so that an error page has evidence too. */
export async function readableUrl(tab: Tab, { agent }: Caller): Promise<string> {
  const { url = "", pendingUrl = "" } = await tab.info();
  const address = originOf(url) ? url : pendingUrl || url;
  demandNoConsentPage(address);
  await demand(agent, "read", originOf(address) ?? notAWebPage(), tab.id);
  return watches.get(tab.id)?.secrets.redactUrl(address) ?? redactUrl(address);
}

/** Before each step. */
export async function beginEvidence(tab: Tab, agent: Agent): Promise<void> {
  const watch = await watchOf(tab, agent);
  if (!watch) return;
  watch.stepBeganAt = Date.now();
  // The page answers in order, so this is ahead of the step without holding it up.
  void watch.learnSecrets(false);
}

/** After each step. `outcome` is `ok`, `no_effect` or an error code. */
export function noteStep(tab: Tab, agent: Agent, step: Step, outcome: string): void {
  const watch = watches.get(tab.id);
  if (!watch) return;
  const at = watch.stepBeganAt ?? Date.now();
  watch.stepBeganAt = undefined;
  append(watch.log, "actions", {
    at,
    durationMs: Date.now() - at,
    action: step.action,
    target: targetOf(step),
    outcome,
    agentId: agent.id,
    origin: watch.origin,
  });
  watch.changed();
}

export async function forgetEvidence(): Promise<void> {
  stops++;
  await restored;
  await forget([...logs.keys()]);
}

async function watchOf(tab: Tab, agent: Agent): Promise<Watch | undefined> {
  const stopsBefore = stops;
  await restored;
  if (stops !== stopsBefore || tab.isWithPerson) return undefined;
  sweep();
  let watch = watches.get(tab.id);
  if (!watch) {
    if (!watches.size) {
      void chrome.alarms.create(SWEEP_ALARM, { periodInMinutes: 1 });
      chrome.tabs.onRemoved.addListener(forgetClosed);
    }
    watch = new Watch(tab, logs.get(tab.id) ?? newLog(Date.now()));
    watches.set(tab.id, watch);
    logs.set(tab.id, watch.log);
  }
  await watch.hold(agent);
  return watch;
}

function sweep(): void {
  const newestFirst = [...logs].sort(([, one], [, other]) => other.usedAt - one.usedAt);
  const old = newestFirst.filter(
    ([, log], at) => at >= MOST_TABS || Date.now() - log.usedAt > IDLE_MS,
  );
  if (old.length) void forget(old.map(([tabId]) => tabId));
}

function forgetClosed(tabId: number): void {
  if (logs.has(tabId)) void forget([tabId]);
}

async function forget(tabIds: number[]): Promise<void> {
  for (const tabId of tabIds) {
    watches.get(tabId)?.end();
    watches.delete(tabId);
    logs.delete(tabId);
  }
  if (!watches.size) chrome.tabs.onRemoved.removeListener(forgetClosed);
  if (!logs.size) void chrome.alarms.clear(SWEEP_ALARM);
  await discard(tabIds);
}

function targetOf({ ref, label, text, role, name, url, fields, x, y }: Step): string {
  if (url) return cutAtWord(url, 1000);
  const named = ref ?? label ?? text ?? (role && `${role} ${name ?? ""}`.trim());
  const point = x === undefined ? "" : `${x},${y}`;
  return clip(named ?? fields?.map(([field]) => field).join(", ") ?? point, 100);
}

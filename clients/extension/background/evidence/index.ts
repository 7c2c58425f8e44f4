// This folder records what happens in a tab while an agent works there: requests, console messages,
// toasts, dialogs, downloads and navigations. Each agent has its own log, and the recording stops
// when the person uses the tab. `diagnose` and `get_facts` read the log, with its secrets redacted.

import { assertNotConsentPage } from "../../protocol/consent-page.ts";
import type { Agent, Evidence, SeenRequest, Step } from "../../protocol/generated.ts";
import { poll } from "../lib/time.ts";
import { assertGranted, type Caller, may, originOf } from "../permissions/access.ts";
import type { HeldWrite } from "../platform/write-hold.ts";
import { clip } from "../privacy/clip.ts";
import { cutAtWord, redactUrl } from "../privacy/redact.ts";
import { isStopped } from "../state/stopped.ts";
import { type Tab, throwNotAWebPage } from "../tab/tab.ts";
import { interruption } from "../tab/user-input.ts";
import { disclose, type Wanted } from "./disclose.ts";
import type { KnownSecrets } from "./known-secrets.ts";
import { append, endsInGap, NAVIGATION_ACTIONS, READ_ACTIONS } from "./log.ts";
import { recorders } from "./recorders.ts";

const ASYNC_STACK_DEPTH = 4;

type StoppedRequest = Pick<HeldWrite, "method" | "url"> & Partial<HeldWrite>;

/**
 * Starts to record if the tab is free. Gives only what this agent caused and may read, redacted.
 * A page that is not `isAnswering` is asked nothing, since each question would wait for its deadline.
 */
export async function evidenceOf(
  tab: Tab,
  agent: Agent,
  isAnswering = true,
  wanted: Wanted = {},
): Promise<Evidence> {
  const { generation } = recorders;
  if (await isStopped()) return {};
  tab.keepAlive();
  const { url = "" } = await tab.info();
  if (isAnswering && !tab.isHandedOver && (await may(agent, "act", originOf(url))))
    await tab.debugger.attach();
  const recorder = await recorders.open(tab, agent, generation);
  if (!recorder) return {};
  if (!isAnswering) {
    recorder.flush();
    return disclose(recorder, agent, wanted);
  }
  // It slows a page's promises, so only an agent that reads stacks gets what came before an `await`.
  if (wanted.details)
    await tab.debugger.trySend("Debugger.setAsyncCallStackDepth", { maxDepth: ASYNC_STACK_DEPTH });
  // First, so that they go to the agent whose step they answer.
  tab.activity.collectMessages();
  await recorder.beginRead(agent);
  await recorder.catchUp();
  await recorder.save();
  const pending = await tab.activity.work.describe(agent, tab.effects.urlDescriber(agent, url));
  return { ...(await disclose(recorder, agent, wanted)), pending };
}

/** What the tab is known to hold, and holds now. It starts no recording. */
export async function secretsOf(tab: Tab, agent: Agent): Promise<KnownSecrets> {
  const recorder = await recorders.open(tab, agent);
  if (!recorder) throw interruption(tab.id);
  await recorder.collectSecrets(true);
  return recorder.secrets;
}

/** Whether the agent's evidence stops short of the present. */
export function hasRecordingStopped(tab: Tab, agent: Agent): boolean {
  const log = recorders.logs.get(tab.id)?.get(agent.id);
  return !!log && endsInGap(log);
}

/** Gives the requests that have only just started a moment to end. */
export async function awaitRequests(tab: Tab, milliseconds: number): Promise<void> {
  const since = Date.now() - milliseconds;
  const isYoung = ({ at }: SeenRequest) => at > since;
  await poll(milliseconds, () => !recorders.byTab.get(tab.id)?.requests.unfinished().some(isYoung));
}

/** Redacted. The grant is judged by the address alone, so that an error page has evidence too. */
export async function readableUrl(tab: Tab, { agent }: Caller): Promise<string> {
  const { url = "", pendingUrl = "" } = await tab.info();
  const address = originOf(url) ? url : pendingUrl || url;
  assertNotConsentPage(address);
  await assertGranted(agent, "read", originOf(address) ?? throwNotAWebPage(), tab.id);
  return recorders.byTab.get(tab.id)?.secrets.redactUrl(address) ?? redactUrl(address);
}

/** Before each step. Without one, as for a script, the agent may do anything to the tab. */
export async function beginEvidence(tab: Tab, agent: Agent, step?: Step): Promise<void> {
  const recorder = await recorders.open(tab, agent);
  if (!recorder) return;
  const loads = !step || NAVIGATION_ACTIONS.test(step.action);
  const kind = loads ? "loading" : READ_ACTIONS.test(step.action) ? undefined : "acting";
  await recorder.beginStep(agent, kind);
  // The page answers in order, so this is ahead of the step without holding it up.
  void recorder.collectSecrets(false);
}

/** After each step. `outcome` is `ok`, `no_effect` or the code of the error that has `message`. */
export function recordStep(
  tab: Tab,
  agent: Agent,
  step: Step,
  outcome: string,
  message?: string,
): void {
  const recorder = recorders.byTab.get(tab.id);
  if (!recorder) return;
  const at = recorder.stepBeganAt ?? Date.now();
  append(recorder.logOf(agent), "actions", {
    at,
    durationMs: Date.now() - at,
    action: step.action,
    target: targetOf(step),
    outcome,
    ...(recorder.leftPageAt && recorder.stepBeganAt && { leftPageAt: recorder.leftPageAt }),
    // Other errors may quote a value.
    ...(outcome === "target_obscured" && { reason: message }),
    origin: recorder.origin,
  });
  recorder.endStep();
}

/** For a request that a dry run has kept from leaving. */
export function recordHeldRequest(tab: Tab, request: StoppedRequest): void {
  const recorder = recorders.byTab.get(tab.id);
  const { method, url, initiator, navigates } = request;
  const resource = navigates === "top" ? "document" : (navigates ?? "fetch");
  const origin = originOf(initiator) ?? recorder?.origin ?? "";
  recorder?.requests.stopped({ at: Date.now(), method, url, resource, origin })?.onHeld(request);
}

function targetOf({ ref, label, text, role, name, url, fields, x, y }: Step): string {
  if (url) return cutAtWord(url, 1000);
  const named = ref ?? label ?? text ?? (role ? `${role} ${name ?? ""}`.trim() : name);
  const point = x === undefined ? "" : `${x},${y}`;
  return clip(named ?? fields?.map(([field]) => field).join(", ") ?? point, 100);
}

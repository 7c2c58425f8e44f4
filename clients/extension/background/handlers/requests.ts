// Takes a request from the relay, and gives its answer. It checks the request's form, its deadline
// and Stop, and then calls the handler for its type. The handlers that only read are in this
// folder, and batches of steps go to `runs/`.

import { capabilitiesOf } from "../../protocol/browsers.ts";
import { BridgeError, toErrorBody } from "../../protocol/errors.ts";
import {
  type Agent,
  ANSWER_TYPES,
  type Answer,
  type BridgeRequest,
} from "../../protocol/generated.ts";
import { isObject } from "../../protocol/json.ts";
import { parseRequest } from "../../protocol/parse.ts";
import { recordResult } from "../crossing/record.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { stepHistoryOf } from "../engine/history/recorder.ts";
import { withPlatformKeys } from "../engine/input/keys.ts";
import { loadSecrets } from "../engine/targets/flow-secrets.ts";
import { writesRestored } from "../engine/writes/enforcement.ts";
import { getFilePart, putFilePart } from "../files/store.ts";
import { withTimeout } from "../lib/time.ts";
import type { Caller } from "../permissions/access.ts";
import { logOutcome } from "../permissions/request-log.ts";
import { platform } from "../platform/index.ts";
import { type Outcome, withSecretsHidden } from "../runs/outcome.ts";
import { readWithConsent } from "../runs/read-with-consent.ts";
import { abortRun, getRun, performAction, runToOutcome } from "../runs/runs.ts";
import { loadConversations } from "../state/conversations.ts";
import { requestStateOf } from "../state/request-state.ts";
import { isStopped } from "../state/stopped.ts";
import { loadTabNumbers, tabIdOf, tabNumberOf, tabNumbersSaved } from "../state/tab-numbers.ts";
import { withBrowserState } from "../tab/browser-state.ts";
import { detachOrphanedSessions } from "../tab/debugger.ts";
import { throwPageTimeout } from "../tab/frame.ts";
import { listTabs } from "../tab/list-tabs.ts";
import { closeOrphanedSandboxes } from "../tab/sandbox/sandbox.ts";
import { refs } from "../view/refs.ts";
import { loadTokenizer } from "../view/tokens.ts";
import { apiDocument } from "./api-document.ts";
import { pageContent, pageContext } from "./classic.ts";
import { diagnose } from "./diagnose/diagnose.ts";
import { evaluate } from "./evaluate/evaluate.ts";
import { pageFacts } from "./facts.ts";
import { observe } from "./observe.ts";
import { screenshot } from "./screenshot/screenshot.ts";
import { closeSandbox, surveyPage } from "./survey/survey.ts";
import { trimResult } from "./trim-result.ts";

const DEFAULT_TIMEOUT_MS = 5000;

let openRequests = 0;
let lastAnswerAt = Number.NEGATIVE_INFINITY;

/** Zero while one is open. */
export function msSinceLastRequest(): number {
  return openRequests > 0 ? 0 : performance.now() - lastAnswerAt;
}

export function capabilities(): string[] {
  return [...Object.keys(ANSWER_TYPES), ...capabilitiesOf(platform.kind)];
}

/** Loads ahead what the first request would otherwise wait for. */
export function prepare(): Promise<unknown> {
  return Promise.all([
    loadTokenizer(),
    refs.load(),
    loadTabNumbers(),
    loadConversations(),
    loadSecrets(),
    writesRestored.then(closeOrphanedSandboxes).then(detachOrphanedSessions),
  ]);
}

export async function answer(payload: unknown): Promise<Answer> {
  const asked = isObject(payload) ? String(payload.type) : "";
  const type = Object.hasOwn(ANSWER_TYPES, asked)
    ? ANSWER_TYPES[asked as BridgeRequest["type"]]
    : "error_response";
  openRequests++;
  try {
    const request = parseRequest(payload);
    await prepare();
    if (Date.now() > (request.deadline ?? Number.POSITIVE_INFINITY)) {
      const message = "The request reached the browser after its deadline, and did not run.";
      return { type, ok: false, error: { code: "timeout", message }, late: true, now: Date.now() };
    }
    const caller = {
      agent: agentOf(request),
      timeoutMs: request.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    };
    const outcome = await handle(request, caller).catch(
      (error): Outcome => ({ ok: false, error: toErrorBody(error) }),
    );
    await refs.save();
    recordResult(request, caller.agent, outcome);
    logOutcome(request, caller.agent, outcome.error);
    const told = withSecretsHidden(await withTabInError(outcome, caller));
    await tabNumbersSaved();
    return { type, ...trimResult(told, request, caller.agent), now: Date.now() };
  } catch (error) {
    return { type, ok: false, error: toErrorBody(error), now: Date.now() };
  } finally {
    openRequests--;
    lastAnswerAt = performance.now();
  }
}

/** A sandbox has a conversation of its own, so that the agent's current tab stays as it is. */
function agentOf(request: BridgeRequest): Agent {
  const agent = request.agent ?? { id: "anonymous" };
  const isSandboxed = request.requires?.includes("sandbox");
  return isSandboxed ? { ...agent, conversation: "sandbox" } : agent;
}

/** An error's remedy is for the tab that it came from, which may not be the caller's next one. */
async function withTabInError(outcome: Outcome, { agent }: Caller): Promise<Outcome> {
  const { error, data } = outcome;
  if (!error) return outcome;
  const tabId = data?.tabId ?? tabNumberOf(requestStateOf(agent).tabId);
  const placed = data?.tabId === undefined ? { tabId, ...error } : error;
  return { ...outcome, error: await withBrowserState(placed, agent, tabIdOf(tabId)) };
}

async function assertNotStopped(): Promise<void> {
  if (await isStopped()) {
    throw new BridgeError(
      "stopped_by_user",
      "The person stopped BrowserBridge. Nothing works until they resume it.",
    );
  }
}

async function readInTime(
  request: BridgeRequest,
  caller: Caller,
  reading: Promise<object>,
): Promise<Outcome> {
  // What was being read when the person pressed Stop does not leave.
  const outcome = reading
    .finally(assertNotStopped)
    .then((data): Outcome => ({ ok: true, data: { ...data } }));
  const inTime = await withTimeout(caller.timeoutMs, outcome, () => undefined);
  if (inTime) return inTime;
  await assertNotStopped();
  if (!caller.isOpeningFile) return throwPageTimeout();
  const goOn = ({ signal }: Batch) => {
    caller.signal = signal;
    return outcome;
  };
  // The request's time is used up, so the run's id goes out at once.
  return runToOutcome(request, caller, goOn, 0);
}

async function handle(request: BridgeRequest, caller: Caller): Promise<Outcome> {
  await assertNotStopped();
  const reading = (read: () => Promise<object>): Promise<Outcome> =>
    readWithConsent(request, caller, () => readInTime(request, caller, read()));
  switch (request.type) {
    case "perform_action":
      return performAction({ ...request, steps: request.steps.map(withPlatformKeys) }, caller);
    case "get_run":
      return getRun(request, caller);
    case "abort_run":
      return abortRun(request, caller);
    case "observe":
      return reading(() => observe(request, caller));
    case "get_page_context":
      return reading(() => pageContext(request, caller));
    case "get_page_content":
      return reading(() => pageContent(request, caller));
    case "screenshot":
      return reading(() => screenshot(request, caller));
    case "diagnose":
      return reading(() => diagnose(request, caller));
    case "get_facts":
      return reading(() => pageFacts(request, caller));
    case "get_api_document":
      return reading(() => apiDocument(request, caller));
    case "survey_page":
      return reading(() => surveyPage(request, caller));
    case "close_sandbox":
      return { ok: true, data: await closeSandbox(request, caller) };
    case "evaluate":
      return evaluate(request, caller);
    case "get_trail":
      return reading(() => stepHistoryOf(caller));
    case "list_tabs":
      return reading(() => listTabs(caller.agent));
    case "put_file_part":
      return { ok: true, data: { ...putFilePart(request, caller.agent) } };
    case "get_file_part":
      return reading(() => getFilePart(request, caller.agent));
  }
}

// From a request on the wire to its answer.

import { capabilitiesOf } from "../protocol/browsers.ts";
import { BridgeError, toErrorBody } from "../protocol/errors.ts";
import { ANSWER_TYPES, type Answer, type BridgeRequest } from "../protocol/generated.ts";
import { isObject } from "../protocol/json.ts";
import { parseRequest } from "../protocol/parse.ts";
import { loadSecrets, withSecretsHidden } from "./act/flow-secrets.ts";
import type { Outcome } from "./act/outcome.ts";
import { abortRun, getRun, performAction, runToOutcome, stopRuns } from "./act/runs.ts";
import { trailOf } from "./act/trail.ts";
import { forgetTrails } from "./act/trail-store.ts";
import { forgetChanges } from "./act/undo.ts";
import { readWithConsent } from "./consent/reading.ts";
import { diagnose } from "./diagnosis/diagnose.ts";
import { forgetEvidence } from "./evidence/index.ts";
import { forgetDownloads } from "./files/downloads.ts";
import { forgetUploads, getFilePart, putFilePart } from "./files/store.ts";
import { evaluate } from "./inspect/evaluate.ts";
import type { Caller } from "./page/access.ts";
import { loadConversations } from "./page/conversations.ts";
import { releaseLeftSessions } from "./page/debugger.ts";
import { noAnswer } from "./page/frame.ts";
import { listTabs } from "./page/list-tabs.ts";
import { loadRefs, saveRefs } from "./page/refs.ts";
import { releaseTabs, tabChosenFor } from "./page/tabs.ts";
import { platform } from "./platform/index.ts";
import { logOutcome } from "./request-log.ts";
import { screenshot } from "./screenshot/screenshot.ts";
import { isStopped } from "./stop.ts";
import { within } from "./time.ts";
import { pageContent, pageContext } from "./view/classic.ts";
import { forgetViews } from "./view/cursors.ts";
import { forgetLooks } from "./view/delta.ts";
import { pageFacts } from "./view/facts.ts";
import { observe } from "./view/observe.ts";
import { loadTokenizer } from "./view/tokens.ts";

const DEFAULT_TIMEOUT_MS = 5000;

export function capabilities(): string[] {
  return [...Object.keys(ANSWER_TYPES), ...capabilitiesOf(platform.kind)];
}

/** Loads ahead what the first request would otherwise wait for. */
export function prepare(): Promise<unknown> {
  return Promise.all([
    loadTokenizer(),
    loadRefs(),
    loadConversations(),
    loadSecrets(),
    releaseLeftSessions(),
  ]);
}

export async function answer(payload: unknown): Promise<Answer> {
  const asked = isObject(payload) ? String(payload.type) : "";
  const type = Object.hasOwn(ANSWER_TYPES, asked)
    ? ANSWER_TYPES[asked as BridgeRequest["type"]]
    : "error_response";
  try {
    const request = parseRequest(payload);
    await prepare();
    if (Date.now() > (request.deadline ?? Number.POSITIVE_INFINITY)) {
      const error = toErrorBody(
        new BridgeError(
          "timeout",
          "The request reached the browser after its deadline, and did not run.",
        ),
      );
      return { type, ok: false, error, late: true, now: Date.now() };
    }
    const caller = {
      agent: request.agent ?? { id: "anonymous" },
      timeoutMs: request.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    };
    const outcome = await handle(request, caller).catch(
      (error): Outcome => ({ ok: false, error: toErrorBody(error) }),
    );
    await saveRefs();
    logOutcome(request, caller.agent, outcome.error);
    return { type, ...withSecretsHidden(namingTab(outcome, caller)), now: Date.now() };
  } catch (error) {
    return { type, ok: false, error: toErrorBody(error), now: Date.now() };
  }
}

/** An error's remedy is for the tab that it came from, which may not be the caller's next one. */
function namingTab(outcome: Outcome, { agent }: Caller): Outcome {
  const { error, data } = outcome;
  if (!error || data?.tabId !== undefined) return outcome;
  return { ...outcome, error: { tabId: tabChosenFor(agent), ...error } };
}

async function demandNotStopped(): Promise<void> {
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
    .finally(demandNotStopped)
    .then((data): Outcome => ({ ok: true, data: { ...data } }));
  const inTime = await within(caller.timeoutMs, outcome, () => undefined);
  if (inTime) return inTime;
  await demandNotStopped();
  // The request's time is used up, so the run's id goes out at once.
  return caller.isOpeningFile ? runToOutcome(request, caller, () => outcome, 0) : noAnswer();
}

async function handle(request: BridgeRequest, caller: Caller): Promise<Outcome> {
  await demandNotStopped();
  const reading = (read: () => Promise<object>): Promise<Outcome> =>
    readWithConsent(request, caller, () => readInTime(request, caller, read()));
  switch (request.type) {
    case "perform_action":
      return performAction(request, caller);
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
    case "evaluate":
      return evaluate(request, caller);
    case "get_trail":
      return reading(() => trailOf(caller));
    case "list_tabs":
      return reading(() => listTabs(caller.agent));
    case "put_file_part":
      return { ok: true, data: { ...putFilePart(request, caller.agent) } };
    case "get_file_part":
      return reading(() => getFilePart(request, caller.agent));
  }
}

/** On Stop: end the runs, let go of every tab, and forget all that came from pages. */
export async function releaseEverything(): Promise<void> {
  await stopRuns();
  await Promise.all([releaseTabs(), forgetDownloads(), forgetEvidence(), forgetTrails()]);
  for (const forget of [forgetViews, forgetLooks, forgetChanges, forgetUploads]) forget();
}

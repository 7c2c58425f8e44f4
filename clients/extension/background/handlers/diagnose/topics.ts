// Each topic's verdict, and the evidence for it with the most telling first.

import type { Diagnose, SeenRequest } from "../../../protocol/generated.ts";
import { callOf, hasFailed } from "../../evidence/log.ts";
import { counted } from "../../privacy/clip.ts";
import {
  addressOf,
  durationOf,
  type Finding,
  tellAction,
  tellMessage,
  tellRequest,
} from "./finding.ts";
import {
  blockingOverlay,
  notHydrated,
  scriptError,
  sentToLogin,
  stoppedPage,
} from "./page-faults.ts";
import { emptyList, isBadNews, ownNoise, requestFailures, slowRequest } from "./request-faults.ts";
import { isPoll, pageScene, type Scene, since } from "./scope.ts";
import { closedSocket, symptom } from "./symptoms.ts";

export interface Answer {
  finding?: Finding;
  lines: string[];
}

export const TOPICS: Record<
  NonNullable<Diagnose["topic"]>,
  (scene: Scene, isNarrowed: boolean) => Answer
> = {
  why_failed: whyFailed,
  health,
  network,
  blocking,
  changes,
};

/** Causes come before what they cause: a failed request before the error that it throws. */
function findingsOf(scene: Scene): Finding[] {
  const failures = requestFailures(scene);
  const isMinor = ({ cause }: Finding) =>
    /^(stylesheet|frame|websocket|script)$/.test(cause?.resource ?? "");
  const overlay = blockingOverlay(scene);
  const wasObscured = scene.failedStep?.outcome === "target_obscured";
  return [
    stoppedPage(scene),
    wasObscured ? overlay : undefined,
    ...failures.filter((finding) => !isMinor(finding)),
    sentToLogin(scene),
    notHydrated(scene),
    ...failures.filter(({ cause }) => cause?.resource === "script"),
    scriptError(scene),
    ...failures.filter((finding) => isMinor(finding) && finding.cause?.resource !== "script"),
    slowRequest(scene),
    wasObscured ? undefined : overlay,
    emptyList(scene),
  ].filter((finding) => finding !== undefined);
}

function whyFailed(scene: Scene, isNarrowed: boolean): Answer {
  const whole = isNarrowed ? since(0, scene) : pageScene(scene);
  const [earlier] = findingsOf(whole);
  // A target that is not there may be missing because of what failed before the step.
  const looksBack = isNarrowed || (scene.failedStep && scene.failedStep.outcome !== "no_effect");
  const [recent] = findingsOf(scene);
  const finding = recent ?? (looksBack ? earlier : undefined) ?? symptom(scene);
  const told = !recent && looksBack && earlier ? whole : scene;
  const lines = chainOf(told, finding, isNarrowed);
  if (!recent && earlier && earlier !== finding)
    lines.push(`earlier, and not mended: ${earlier.line}`);
  return { finding, lines };
}

function chainOf(scene: Scene, finding: Finding | undefined, isNarrowed = false): string[] {
  const { action, failedStep, requests, messages, toasts, page, url, now } = scene;
  const cause = finding?.cause ?? closedSocket(scene);
  const steps = [...new Set([action, failedStep])].flatMap((step) =>
    step ? tellAction(step, url) : [],
  );
  const others = requests.filter((request) => !cause || callOf(request) !== callOf(cause));
  // With no request at fault, what the others answered may be why a script threw.
  const calls = finding?.cause
    ? others.filter(hasFailed)
    : [
        ...others.filter(({ resource }) => /fetch|document/.test(resource)),
        ...ownNoise(scene).filter(hasFailed),
      ];
  const levels = isNarrowed ? /./ : finding ? /error|exception/ : /error|exception|warning/;
  const logged = messages.filter(({ level }) => levels.test(level));
  return [
    ...steps,
    ...(cause ? [tellRequest(cause, url, now)] : []),
    ...(cause?.snippet ? [`body: ${cause.snippet}`] : []),
    // The first errors are the nearest to the cause.
    ...(isNarrowed ? logged.slice(-10) : logged.slice(0, 3)).map((each) => tellMessage(each, url)),
    ...toasts.slice(-2).map((text) => `toast: ${text}`),
    ...(finding ? [] : (page.alerts ?? []))
      .filter(isBadNews)
      .map((text) => `the page says: ${text}`),
    ...(page.invalid?.length ? [`invalid: ${page.invalid.join("; ")}`] : []),
    ...requestLines(calls, scene).slice(0, 3),
  ];
}

function health(last: Scene, isNarrowed: boolean): Answer {
  const scene = isNarrowed ? since(0, last) : pageScene(last);
  const { evidence, from, messages, url } = scene;
  // A step that failed says nothing of the page's health, but an error that it brought on does.
  const [finding = symptom({ ...last, failedStep: undefined }), ...others] = findingsOf(scene);
  const requests = evidence.requests?.filter(({ at }) => at >= from) ?? [];
  const failed = requests.filter(hasFailed);
  const logged = (levels: RegExp) =>
    messages
      .filter(({ level }) => levels.test(level))
      .reduce((sum, { count = 1 }) => sum + count, 0);
  const totals =
    `${counted(requests.length, "request")}, ${failed.length} failed ` +
    `(${failed.filter(({ incidental }) => incidental).length} incidental); ` +
    `${counted(logged(/error|exception/), "error")}, ${counted(logged(/warning/), "warning")}`;
  return {
    finding,
    lines: [
      totals,
      ...(finding?.cause?.snippet ? [`body: ${finding.cause.snippet}`] : []),
      ...new Set(others.map(({ kind, line }) => `${kind}: ${line}`)),
      ...messages
        .filter(({ level }) => isNarrowed || /error|exception|warning/.test(level))
        .reverse()
        .map((each) => tellMessage(each, url)),
      ...requestLines(
        failed.filter(({ incidental }) => incidental),
        scene,
      ),
    ],
  };
}

function network(last: Scene, isNarrowed: boolean): Answer {
  const scene = isNarrowed ? since(0, last) : pageScene(last);
  const aboutRequest = (each: Scene) =>
    requestFailures(each)[0] ?? slowRequest(each) ?? emptyList(each);
  const finding = aboutRequest(last) ?? aboutRequest(scene);
  const isWorthALine = (request: SeenRequest) =>
    isNarrowed || hasFailed(request) || !/^(script|stylesheet)$/.test(request.resource);
  const requests = scene.evidence.requests?.filter(
    (each) => each.at >= scene.from && isWorthALine(each),
  );
  return { finding, lines: requestLines(requests ?? [], scene, true) };
}

function blocking(scene: Scene): Answer {
  const { page, failedStep, url } = scene;
  const slow = slowRequest(scene);
  const pending = slow?.cause?.durationMs === undefined ? slow : undefined;
  const layers = [page.modal ?? [], page.banners ?? []].flat();
  return {
    finding: stoppedPage(scene) ?? blockingOverlay(scene, true) ?? notHydrated(scene) ?? pending,
    lines: [
      ...(failedStep ? [tellAction(failedStep, url)] : []),
      ...layers.map(({ mention, buttons }) => [`over the page: ${mention}`, ...buttons].join("; ")),
      ...(page.invalid?.length ? [`invalid: ${page.invalid.join("; ")}`] : []),
      ...(page.disabled?.length ? [`disabled: ${page.disabled.join("; ")}`] : []),
      ...(layers.length || page.isCovered || page.unread ? [] : ["Nothing lies over the page."]),
    ],
  };
}

/** What followed the last action, in its order. */
function changes(scene: Scene, isNarrowed: boolean): Answer {
  const { evidence, url, now } = scene;
  const from = isNarrowed ? 0 : scene.from;
  const timed = <Event extends { at: number }>(
    events: Event[] = [],
    tell: (event: Event) => string,
  ) => events.filter(({ at }) => at >= from).map((event) => ({ at: event.at, line: tell(event) }));
  const calls = evidence.requests?.filter(
    (each) =>
      !each.incidental &&
      /fetch|document|websocket/.test(each.resource) &&
      (isNarrowed || !isPoll(each, evidence)),
  );
  const events = [
    ...timed(evidence.actions, (action) => tellAction(action, url)),
    ...timed(calls, (request) => tellRequest(request, url, now)),
    ...timed(evidence.navigations, (each) => `navigated to ${addressOf(each.url, url)}`),
    ...timed(evidence.console, (message) => tellMessage(message, url)),
    ...timed(evidence.toasts, ({ text }) => `toast: ${text}`),
    ...timed(
      evidence.dialogs,
      ({ kind, message, answer }) => `${kind} dialog, ${answer}: ${message}`,
    ),
    ...timed(evidence.downloads, ({ name, state }) => `download ${name} ${state}`),
  ].sort((one, other) => one.at - other.at);
  const start = events[0]?.at ?? 0;
  return {
    finding: whyFailed(scene, isNarrowed).finding,
    lines: events.map(({ at, line }) => `+${durationOf(at - start)} ${line}`),
  };
}

/** Failures first, then the newest. A call that is repeated to the same end is one line. */
function requestLines(requests: SeenRequest[], { url, now }: Scene, withBodies = false): string[] {
  const weight = (request: SeenRequest) => (request.incidental ? 2 : hasFailed(request) ? 0 : 1);
  const sorted = requests.toReversed().sort((one, other) => weight(one) - weight(other));
  const groups = new Map<string, { newest: SeenRequest; count: number }>();
  for (const request of sorted) {
    const key = `${callOf(request)} ${request.status} ${request.error}`;
    const { newest = request, count = 0 } = groups.get(key) ?? {};
    groups.set(key, { newest, count: count + 1 });
  }
  return [...groups.values()].map(({ newest, count }) => {
    const body = withBodies && newest.snippet ? `; body: ${newest.snippet}` : "";
    return `${count > 1 ? `×${count} ` : ""}${tellRequest(newest, url, now)}${body}`;
  });
}

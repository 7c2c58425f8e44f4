// Each topic's verdict, and the evidence for it with the most relevant first.

import type { Diagnose, SeenRequest } from "../../../protocol/generated.ts";
import { endpointOf, hasFailed } from "../../evidence/log.ts";
import { counted } from "../../privacy/clip.ts";
import {
  type Finding,
  formatAction,
  formatDuration,
  formatMessage,
  formatRequest,
  formatUrl,
} from "./finding.ts";
import { sentToLogin } from "./logins.ts";
import {
  blockedPage,
  blockingOverlay,
  notHydrated,
  obscuredTarget,
  refusedPrompt,
  scriptError,
} from "./page-faults.ts";
import { emptyList, requestFailures, sameSiteNoise, slowRequest } from "./request-faults.ts";
import { isPoll, pageScope, type Scope, scopeSince } from "./scope.ts";
import { closedSocket, symptom } from "./symptoms.ts";

interface TopicResult {
  finding?: Finding;
  lines: string[];
}

type Topic = (scope: Scope, hasQuery: boolean) => TopicResult;

export const TOPICS: Record<NonNullable<Diagnose["topic"]>, Topic> = {
  why_failed: whyFailed,
  health,
  network,
  blocking,
  changes,
};

/** Causes come before what they cause: a failed request before the error that it throws. */
function findingsOf(scope: Scope): Finding[] {
  const failures = requestFailures(scope);
  const isMinor = ({ cause }: Finding) =>
    /^(stylesheet|frame|websocket|script)$/.test(cause?.resource ?? "");
  const major = failures.filter((finding) => !isMinor(finding));
  const obscured = obscuredTarget(scope);
  return [
    blockedPage(scope),
    obscured,
    // A refused sign-in prompt leaves a 401, but another failure is none of a prompt's doing.
    major.every(({ kind }) => kind === "login_expired") ? refusedPrompt(scope) : undefined,
    ...major,
    sentToLogin(scope),
    notHydrated(scope),
    ...failures.filter(({ cause }) => cause?.resource === "script"),
    scriptError(scope),
    ...failures.filter((finding) => isMinor(finding) && finding.cause?.resource !== "script"),
    slowRequest(scope),
    obscured ? undefined : blockingOverlay(scope),
    emptyList(scope),
  ].filter((finding) => finding !== undefined);
}

function whyFailed(scope: Scope, hasQuery: boolean): TopicResult {
  const whole = hasQuery ? scopeSince(0, scope) : pageScope(scope);
  const [earlier] = findingsOf(whole);
  // A target that is not there may be missing because of what failed before the step.
  const looksBack = hasQuery || (scope.failedStep && scope.failedStep.outcome !== "no_effect");
  const [recent] = findingsOf(scope);
  const finding = recent ?? (looksBack ? earlier : undefined) ?? symptom(scope);
  const reported = !recent && looksBack && earlier ? whole : scope;
  const lines = causalChain(reported, finding, hasQuery);
  if (!recent && earlier && earlier !== finding)
    lines.push(`earlier, and not mended: ${earlier.line}`);
  return { finding, lines };
}

function causalChain(scope: Scope, finding: Finding | undefined, hasQuery = false): string[] {
  const { action, failedStep, requests, evidence, page, url, now } = scope;
  const cause = finding?.cause ?? closedSocket(scope);
  const steps = [...new Set([action, failedStep])].flatMap((step) =>
    step ? formatAction(step, url) : [],
  );
  const others = requests.filter((request) => !cause || endpointOf(request) !== endpointOf(cause));
  // With no request at fault, what the others answered may be why a script threw.
  const calls = finding?.cause
    ? others.filter(hasFailed)
    : [
        ...others.filter(({ resource }) => /fetch|document/.test(resource)),
        ...sameSiteNoise(scope).filter(hasFailed),
      ];
  const levels = hasQuery ? /./ : finding ? /error|exception/ : /error|exception|warning/;
  const logged = scope.logged.filter(({ level }) => levels.test(level));
  return [
    ...steps,
    ...(cause ? [formatRequest(cause, url, now)] : []),
    ...(cause?.snippet ? [`body: ${cause.snippet}`] : []),
    // The first errors are the nearest to the cause.
    ...(hasQuery ? logged.slice(-10) : logged.slice(0, 3)).map((each) => formatMessage(each, url)),
    ...messageLines(scope),
    ...(evidence.pending?.length ? [`pending: ${evidence.pending.join("; ")}`] : []),
    ...(page.invalid?.length ? [`invalid: ${page.invalid.join("; ")}`] : []),
    ...requestLines(calls, scope).slice(0, 3),
  ];
}

/** Also the alerts that were there before, which decide nothing. */
function messageLines({ messages, evidence: { toasts = [] }, page }: Scope): string[] {
  const labelOf = (text: string) =>
    toasts.some((each) => each.text === text) ? "toast" : "message";
  const older = page.alerts?.filter((text) => !messages.includes(text)) ?? [];
  return [
    ...messages.slice(-3).map((text) => `${labelOf(text)}: ${text}`),
    ...older.map((text) => `an earlier alert: ${text}`),
  ];
}

function health(last: Scope, hasQuery: boolean): TopicResult {
  const scope = hasQuery ? scopeSince(0, last) : pageScope(last);
  const { evidence, from, logged, url } = scope;
  // A step that failed says nothing of the page's health, but an error that it brought on does.
  const [finding = symptom({ ...last, failedStep: undefined }), ...others] = findingsOf(scope);
  const requests = evidence.requests?.filter(({ at }) => at >= from) ?? [];
  const failed = requests.filter(hasFailed);
  const countOf = (levels: RegExp) =>
    logged.filter(({ level }) => levels.test(level)).reduce((sum, { count = 1 }) => sum + count, 0);
  const incidental = failed.filter((request) => request.incidental);
  const totals =
    `${counted(requests.length, "request")}, ${failed.length} failed ` +
    `(${incidental.length} incidental); ` +
    `${counted(countOf(/error|exception/), "error")}, ${counted(countOf(/warning/), "warning")}`;
  return {
    finding,
    lines: [
      totals,
      ...(finding?.cause?.snippet ? [`body: ${finding.cause.snippet}`] : []),
      ...new Set(others.map(({ kind, line }) => `${kind}: ${line}`)),
      ...messageLines(last),
      ...logged
        .filter(({ level }) => hasQuery || /error|exception|warning/.test(level))
        .reverse()
        .map((each) => formatMessage(each, url)),
      ...requestLines(incidental, scope),
    ],
  };
}

function network(last: Scope, hasQuery: boolean): TopicResult {
  const scope = hasQuery ? scopeSince(0, last) : pageScope(last);
  const aboutRequest = (each: Scope) =>
    requestFailures(each)[0] ?? slowRequest(each) ?? emptyList(each);
  const finding =
    blockedPage(last) ?? aboutRequest(last) ?? aboutRequest(scope) ?? refusedPrompt(last);
  const isListed = (request: SeenRequest) =>
    hasQuery || hasFailed(request) || !/^(script|stylesheet)$/.test(request.resource);
  const requests = scope.evidence.requests?.filter(
    (each) => each.at >= scope.from && isListed(each),
  );
  return { finding, lines: requestLines(requests ?? [], scope, true) };
}

function blocking(scope: Scope): TopicResult {
  const { page, failedStep, url } = scope;
  const slow = slowRequest(scope);
  const pending = slow?.cause?.durationMs === undefined ? slow : undefined;
  const obscured = obscuredTarget(scope);
  const isOffScreen = obscured?.kind === "off_screen";
  const layers = isOffScreen ? [] : [page.modal ?? [], page.banners ?? []].flat();
  return {
    finding:
      blockedPage(scope) ??
      refusedPrompt(scope) ??
      obscured ??
      blockingOverlay(scope, true) ??
      notHydrated(scope) ??
      pending,
    lines: [
      ...(failedStep ? [formatAction(failedStep, url)] : []),
      ...layers.map(({ mention, buttons }) => [`over the page: ${mention}`, ...buttons].join("; ")),
      ...(page.invalid?.length ? [`invalid: ${page.invalid.join("; ")}`] : []),
      ...(page.disabled?.length ? [`disabled: ${page.disabled.join("; ")}`] : []),
      ...(layers.length || obscured || page.isCovered || page.unread
        ? []
        : ["Nothing lies over the page."]),
    ],
  };
}

/** What followed the last action, in its order. */
function changes(scope: Scope, hasQuery: boolean): TopicResult {
  const { evidence, url, now } = scope;
  const from = hasQuery ? 0 : scope.from;
  const timed = <Event extends { at: number }>(
    events: Event[] = [],
    format: (event: Event) => string,
  ) =>
    events.filter(({ at }) => at >= from).map((event) => ({ at: event.at, line: format(event) }));
  const calls = evidence.requests?.filter(
    (each) =>
      !each.incidental &&
      /fetch|document|websocket/.test(each.resource) &&
      (hasQuery || !isPoll(each, evidence)),
  );
  const events = [
    ...timed(evidence.actions, (action) => formatAction(action, url)),
    ...timed(calls, (request) => formatRequest(request, url, now)),
    ...timed(evidence.navigations, (each) => `navigated to ${formatUrl(each.url, url)}`),
    ...timed(evidence.console, (message) => formatMessage(message, url)),
    ...timed(evidence.toasts, ({ text }) => `toast: ${text}`),
    ...timed(evidence.messages, ({ text }) => `message: ${text}`),
    ...timed(
      evidence.dialogs,
      ({ kind, message, answer }) => `${kind} dialog, ${answer}: ${message}`,
    ),
    ...timed(evidence.downloads, ({ name, state }) => `download ${name} ${state}`),
  ].sort((one, other) => one.at - other.at);
  const start = events[0]?.at ?? 0;
  return {
    finding: whyFailed(scope, hasQuery).finding,
    lines: events.map(({ at, line }) => `+${formatDuration(at - start)} ${line}`),
  };
}

/** Failures first, then the newest. A call that is repeated to the same end is one line. */
function requestLines(requests: SeenRequest[], { url, now }: Scope, withBodies = false): string[] {
  const weight = (request: SeenRequest) => (request.incidental ? 2 : hasFailed(request) ? 0 : 1);
  const sorted = requests.toReversed().sort((one, other) => weight(one) - weight(other));
  const groups = new Map<string, { newest: SeenRequest; count: number }>();
  for (const request of sorted) {
    const key = `${endpointOf(request)} ${request.status} ${request.error}`;
    const { newest = request, count = 0 } = groups.get(key) ?? {};
    groups.set(key, { newest, count: count + 1 });
  }
  return [...groups.values()].map(({ newest, count }) => {
    const body = withBodies && newest.snippet ? `; body: ${newest.snippet}` : "";
    return `${count > 1 ? `×${count} ` : ""}${formatRequest(newest, url, now)}${body}`;
  });
}

// What is wrong with the requests in a scope.

import type { SeenRequest } from "../../../protocol/generated.ts";
import { ERROR_IN_BODY, HTML_PAGE, INVALID_JSON, SIGN_IN_PAGE } from "../../evidence/bodies.ts";
import { hasFailed, isAborted } from "../../evidence/log.ts";
import {
  actCall,
  type Finding,
  formatDuration,
  formatUrl,
  RELOAD,
  requestName,
} from "./finding.ts";
import { HAND_OFF, isRedirectToLogin, isSignInAttempt } from "./logins.ts";
import { isBackground, isPoll, isUnprompted, type Scope } from "./scope.ts";
import { waitAdvice, withMessages } from "./unsettled.ts";

const SLOW_MS = 2000;

// The browser's own words and names for these errors.
const TIMED_OUT = /\bTimeoutError\b/;
const JSON_PARSE_ERROR = /JSON|Unexpected token/;
const RETRY = "then repeat the action.";

/** What to do next, for the kinds of fault where that is always the same. */
const ADVICE = {
  websocket_failed: `Check that the server takes WebSockets at that address, then ${RELOAD}`,
  login_expired: HAND_OFF,
  server_error: `Fix what the server's log says of this request, ${RETRY}`,
  api_error: `Mend what the body complains of, ${RETRY}`,
  broken_body: `Fix that route or the proxy before it, ${RETRY}`,
  connection_refused: `Start that server or correct its address, ${RETRY}`,
  request_blocked: `Check the page's Content Security Policy and any content blocker, ${RETRY}`,
  network_error: `Check that the server can be reached, ${RETRY}`,
};

type Fault = [kind: string, what: string, next: string];

function fault(kind: keyof typeof ADVICE, what: string): Fault {
  return [kind, what, ADVICE[kind]];
}

/** The likeliest cause first. */
export function requestFailures(scope: Scope): Finding[] {
  const { requests, failedStep } = scope;
  const own = requests.filter((request) => !isBackground(request, scope));

  const hasOwnAnswer = own.some(({ resource }) => resource === "fetch") && !failedStep;
  const findings = (hasOwnAnswer ? own : requests).flatMap((each) => failureOf(each, scope) ?? []);
  const rank = ({ kind, cause }: Finding) => {
    if (!cause || kind === "login_expired") return 0;
    if (!own.includes(cause)) return 5;
    if (/^(stylesheet|frame|websocket)$/.test(cause.resource)) return 4;
    return cause.method === "GET" && cause.resource !== "document" ? 2 : 1;
  };
  return findings.sort((one, other) => rank(one) - rank(other));
}

/** An app's own /track or /collect is not analytics if it is a failing step's only request. */
export function failureTakenForNoise(scope: Scope): Finding | undefined {
  const { requests } = scope;
  if (requests.some((each) => each.resource === "fetch" && !isBackground(each, scope)))
    return undefined;
  const cause = sameSiteNoise(scope).findLast(hasFailed);
  return cause && failureOf(cause, scope);
}

/** The calls to the page's own site that look like analytics by their path. */
export function sameSiteNoise({ evidence: { requests = [] }, from, url }: Scope): SeenRequest[] {
  return requests
    .filter((each) => each.at >= from && each.incidental && each.resource === "fetch")
    .filter((each) => formatUrl(each.url, url).startsWith("/"));
}

function failureOf(request: SeenRequest, scope: Scope): Finding | undefined {
  const found = faultOf(request, scope);
  return found && findingOf(found, request, scope);
}

function faultOf(request: SeenRequest, scope: Scope): Fault | undefined {
  const { status = 0, error = "", resource, redirectedTo } = request;
  const page = URL.parse(scope.url)?.origin;
  const isCrossOrigin = URL.parse(redirectedTo ?? request.url)?.origin !== page;
  const isCors =
    /^CORS |DOM_BAD_URI/.test(error) ||
    (error === "ERR_FAILED" && isCrossOrigin && resource === "fetch");

  if (resource === "websocket") {
    const why = status >= 400 ? `the handshake was answered ${status}` : error;
    return hasFailed(request) ? fault("websocket_failed", `WebSocket failed: ${why}`) : undefined;
  }
  // A sign-in page on another site never lets a script read it.
  if (redirectedTo && (isRedirectToLogin(request, scope) || (isCors && request.withheld))) {
    const to = formatUrl(redirectedTo, scope.url);
    return fault("login_expired", `was redirected to a login, ${to}: the browser is not signed in`);
  }
  if ([401, 440].includes(status) && !isSignInAttempt(request, scope))
    return fault("login_expired", `answered ${status}: the login has expired, or there is none`);
  if (status >= 500) return fault("server_error", `answered ${status}, a server error`);
  if (isCors) {
    const next = `Have that server allow the origin ${page}, ${RETRY}`;
    return ["cors", `was blocked by CORS (${error.replace("CORS ", "")})`, next];
  }
  if (status >= 400)
    return ["client_error", `answered ${status}, a client error`, clientErrorAdvice(request)];
  if (error === ERROR_IN_BODY)
    return fault("api_error", `answered ${status} with an error in its body`);
  const broken = brokenBodyOf(request, scope);
  if (broken) return fault("broken_body", `answered ${status}, but its body ${broken}`);
  if (!hasFailed(request)) return undefined;
  if (/CONNECTION_REFUSED/.test(error))
    return fault("connection_refused", "failed: connection refused");
  if (/BLOCKED/.test(error))
    return fault("request_blocked", `was blocked in the browser (${error})`);
  return fault("network_error", `failed: ${error}`);
}

function clientErrorAdvice({ status }: SeenRequest): string {
  if (status === 429) return actCall({ action: "wait", timeoutMs: 10_000 });
  if (status === 401) return `The sign-in was not accepted: ${HAND_OFF}`;
  if (status === 419) return `${RELOAD} for a fresh CSRF token.`;
  if (status === 403)
    return `If the body blames the session or a CSRF token, ${RELOAD}. Otherwise this account may not do that: tell the person.`;
  if (status === 404 || status === 405) return `Correct the address or the route, ${RETRY}`;
  return 'observe {"role":"field"}, and correct what the answer complains of.';
}

function brokenBodyOf(request: SeenRequest, scope: Scope): string | undefined {
  const { status, error, received, resource, url, sent, wantsJson } = request;
  if (!status) return undefined;
  const isParsed =
    wantsJson ||
    sent ||
    error === INVALID_JSON ||
    /\/api\/|\.json\b|graphql/.test(url) ||
    mentions(scope, JSON_PARSE_ERROR);
  const isPage = received === HTML_PAGE || received === SIGN_IN_PAGE;
  if (isPage && resource === "fetch" && isParsed) return "is an HTML page, not JSON";
  if (error === INVALID_JSON) return "is cut off or invalid JSON";
  if (error && !isAborted(error) && resource !== "stream") return `broke off (${error})`;
  return undefined;
}

/** A page may log the browser's error, or show it. */
function mentions({ logged, messages }: Scope, error: RegExp): boolean {
  return [...logged.map(({ text }) => text), ...messages].some((text) => error.test(text));
}

export function slowRequest(scope: Scope): Finding | undefined {
  const { requests, evidence, now } = scope;
  const hasTimedOut = mentions(scope, TIMED_OUT);
  const isSlow = ({ durationMs, status, error = "" }: SeenRequest) =>
    durationMs === undefined ||
    durationMs >= SLOW_MS ||
    (hasTimedOut && !status && isAborted(error));
  const timeOf = ({ at, durationMs }: SeenRequest) => durationMs ?? now - at;
  const [slowest] = requests
    .filter(({ resource }) => /^(fetch|document|script)$/.test(resource))
    .filter(isSlow)
    .filter((request) => !isPoll(request, evidence) && !isUnprompted(request, scope))
    .sort((one, other) => timeOf(other) - timeOf(one));
  if (!slowest) return undefined;
  const time = formatDuration(timeOf(slowest));
  const end = slowest.error ? "was given up after" : `answered ${slowest.status} after`;
  const found: Fault =
    slowest.durationMs === undefined
      ? ["slow_api", `is slow: still pending after ${time}`, waitAdvice(scope)]
      : ["slow_api", `is slow: it ${end} ${time}`, 'observe {"mode":"delta"}'];
  return withMessages(findingOf(found, slowest, scope), scope);
}

export function emptyList(scope: Scope): Finding | undefined {
  const { requests, evidence, failedStep } = scope;
  const own = requests.filter((request) => !isPoll(request, evidence));
  if (own.some(({ rows }) => rows) && !failedStep) return undefined;
  const empty = own.findLast((request) => request.rows === 0 && !isUnprompted(request, scope));
  // Deleting the last row leaves an empty list, as it should. A POST may be a search.
  const isAfterWrite = own.some((request) =>
    request === empty ? !/^(GET|POST)$/.test(request.method) : isWrite(request),
  );
  if (!empty || isAfterWrite) return undefined;
  const next = "Check the request's parameters, and that the backend has data for this user.";
  const what = `answered ${empty.status} with an empty list`;
  return withMessages(findingOf(["empty_list", what, next], empty, scope), scope);
}

function isWrite({ method, rows }: SeenRequest): boolean {
  return method !== "GET" && rows === undefined;
}

function findingOf([kind, what, next]: Fault, cause: SeenRequest, { url }: Scope): Finding {
  const grant = cause.grantable
    ? ` To see its path and body, have the person grant ${cause.url}.`
    : "";
  return { kind, line: `${requestName(cause, url)} ${what}`, next: next + grant, cause };
}

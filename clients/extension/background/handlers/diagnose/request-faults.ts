// What is wrong with the requests in a scope.

import type { SeenRequest } from "../../../protocol/generated.ts";
import { ERROR_IN_BODY, HTML_PAGE, INVALID_JSON } from "../../evidence/bodies.ts";
import { hasFailed, isAborted } from "../../evidence/log.ts";
import {
  actCall,
  type Finding,
  formatDuration,
  formatUrl,
  RELOAD,
  requestName,
} from "./finding.ts";
import { leadsToLogin } from "./logins.ts";
import { isBackground, isPoll, type Scope } from "./scope.ts";

const SLOW_MS = 2000;
const ERROR_WORDS =
  /error|fail|could(n.t| not)|can(no|.)t|unable|went wrong|invalid|incorrect|denied|try again|is required|already (been )?(taken|exists|in use)/i;
export const HAND_OFF = actCall({ action: "handoff", reason: "Please sign in again." });

const LOGIN_FLOW_URL = /log[_-]?(in|on|out|off)|sign[_-]?(in|out|up)|register|password/i;
const EXPIRED = /expired|not (logged|signed) in|not authenticated|unauthenticated/i;
const JSON_PARSE_ERROR = /JSON|Unexpected token/;
const BACKGROUND_PATH =
  /notif|alert|poll|update|event|unread|flag|announce|heartbeat|subscri|stream|socket\.io/i;
const TIMED_OUT = /TimeoutError|timed out|timeout of/i;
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

export function hasErrorWords(text: string): boolean {
  return ERROR_WORDS.test(text) && !/\b(no|0|without) (error|fail)/i.test(text);
}

/** The likeliest cause first. */
export function requestFailures(scope: Scope): Finding[] {
  const { requests, toasts, failedStep } = scope;
  const own = requests.filter((request) => !isBackground(request, scope));
  const wentWrong = failedStep || toasts.some(hasErrorWords);
  const hasOwnAnswer = own.some(({ resource }) => resource === "fetch") && !wentWrong;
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
  if (!LOGIN_FLOW_URL.test(request.url)) {
    // A sign-in page on another site never lets a script read it.
    const isLogin = (to: string) => leadsToLogin(request.url, to) || (isCors && request.withheld);
    if (redirectedTo && resource !== "frame" && isLogin(redirectedTo)) {
      const to = formatUrl(redirectedTo, scope.url);
      return fault("login_expired", `was redirected to a login, ${to}: the session has expired`);
    }
    const saysExpired = [403, 419].includes(status) && EXPIRED.test(request.snippet ?? "");
    if ([401, 440].includes(status) || saysExpired)
      return fault("login_expired", `answered ${status}: the login has expired, or there is none`);
  }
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

function clientErrorAdvice({ status, snippet = "" }: SeenRequest): string {
  if (status === 429) return actCall({ action: "wait", timeoutMs: 10_000 });
  if (/csrf|xsrf|authenticity/i.test(snippet))
    return `${RELOAD} for a fresh CSRF token. If it fails again, the page sends none.`;
  if (status === 403) return "This account may not do that. Tell the person.";
  if (status === 404 || status === 405) return `Correct the address or the route, ${RETRY}`;
  return 'observe {"role":"field"}, and correct what the answer complains of.';
}

function brokenBodyOf(request: SeenRequest, { messages, toasts }: Scope): string | undefined {
  const { status, error, received, resource, url, sent, wantsJson } = request;
  if (!status) return undefined;
  const isParsed =
    wantsJson ||
    sent ||
    error === INVALID_JSON ||
    /\/api\/|\.json\b|graphql/.test(url) ||
    messages.some(({ text }) => JSON_PARSE_ERROR.test(text)) ||
    toasts.some(hasErrorWords);
  if (received === HTML_PAGE && resource === "fetch" && isParsed)
    return "is an HTML page, not JSON";
  if (error === INVALID_JSON) return "is cut off or invalid JSON";
  if (error && !isAborted(error) && resource !== "stream") return `broke off (${error})`;
  return undefined;
}

export function slowRequest(scope: Scope): Finding | undefined {
  const { requests, evidence, messages, toasts, now } = scope;
  const hasTimedOut = [...messages.map(({ text }) => text), ...toasts].some((text) =>
    TIMED_OUT.test(text),
  );
  const isSlow = ({ durationMs, status, error = "" }: SeenRequest) =>
    durationMs === undefined ||
    durationMs >= SLOW_MS ||
    (hasTimedOut && !status && isAborted(error));
  const timeOf = ({ at, durationMs }: SeenRequest) => durationMs ?? now - at;
  const [slowest] = requests
    .filter(({ resource }) => /^(fetch|document|script)$/.test(resource))
    .filter(isSlow)
    .filter((request) => !isPoll(request, evidence) && !hasBackgroundPath(request, scope))
    .sort((one, other) => timeOf(other) - timeOf(one));
  if (!slowest) return undefined;
  const time = formatDuration(timeOf(slowest));
  if (slowest.durationMs === undefined) {
    const next = `${actCall({ action: "wait", timeoutMs: 5000 })}, then diagnose again. Do not repeat the action.`;
    return findingOf(["slow_api", `is slow: still pending after ${time}`, next], slowest, scope);
  }
  const end = slowest.error ? "was given up after" : `answered ${slowest.status} after`;
  const next = 'observe {"mode":"delta"}';
  return findingOf(["slow_api", `is slow: it ${end} ${time}`, next], slowest, scope);
}

export function emptyList(scope: Scope): Finding | undefined {
  const { requests, evidence, page, failedStep } = scope;
  const own = requests.filter((request) => !isPoll(request, evidence));
  // Deleting the last row leaves an empty list, as it should.
  const isAfterRemoval = own.some(
    ({ method, url }) => method === "DELETE" || /delete|remove|clear/i.test(url),
  );
  const showsOtherRows = own.some(({ rows }) => rows) && !page.saysEmpty && !failedStep;
  if (isAfterRemoval || showsOtherRows) return undefined;
  const isQuery = ({ method, url }: SeenRequest) =>
    method === "GET" || /search|query|graphql|list|filter/i.test(url);
  const empty = own.findLast(
    (request) => request.rows === 0 && isQuery(request) && !hasBackgroundPath(request, scope),
  );
  if (!empty) return undefined;
  const next = "Check the request's parameters, and that the backend has data for this user.";
  const what = `answered ${empty.status} with an empty list`;
  return findingOf(["empty_list", what, next], empty, scope);
}

/** Its path suggests background traffic, and it is not a step's only request. */
function hasBackgroundPath(request: SeenRequest, { requests, action }: Scope): boolean {
  const isAlone =
    requests.length === 1 && !!action && request.at - action.at <= (action.durationMs ?? 0);
  const isRead = request.method === "GET" && request.resource === "fetch";
  return isRead && !isAlone && BACKGROUND_PATH.test(request.url.split("?")[0] ?? "");
}

function findingOf([kind, what, next]: Fault, cause: SeenRequest, { url }: Scope): Finding {
  const grant = cause.grantable
    ? ` To see its path and body, have the person grant ${cause.url}.`
    : "";
  return { kind, line: `${requestName(cause, url)} ${what}`, next: next + grant, cause };
}

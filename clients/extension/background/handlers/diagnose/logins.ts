// Recognizes that the browser is not signed in. A path such as /login differs with the language of
// the site, so this goes by a sign-in form, and by what the protocols put in an address.

import type { SeenRequest } from "../../../protocol/generated.ts";
import { HTML_PAGE, SIGN_IN_PAGE } from "../../evidence/bodies.ts";
import { NAVIGATION_ACTIONS } from "../../evidence/log.ts";
import { actCall, type Finding, formatUrl } from "./finding.ts";
import type { Scope } from "./scope.ts";

export const HAND_OFF = actCall({ action: "handoff", reason: "Please sign in again." });

// Of OAuth and OpenID Connect, and of SAML.
const AUTHORIZATION_REQUEST = /[?&](response_type|SAMLRequest)=/;

export function isRedirectToLogin(request: SeenRequest, scope: Scope): boolean {
  const { url, redirectedTo, resource, received, method } = request;
  if (!redirectedTo || resource === "frame" || isSamePlace(url, redirectedTo)) return false;
  if (resource !== "document") {
    return (
      received === SIGN_IN_PAGE ||
      AUTHORIZATION_REQUEST.test(redirectedTo) ||
      // Where bodies are not seen, the way back has to do.
      ((received ?? HTML_PAGE) === HTML_PAGE && leadsBack(redirectedTo, url))
    );
  }
  if (!isAtLogin(scope) || !isSamePlace(redirectedTo, scope.url)) return false;
  // A wrong password leads back to its form, and a new account leads there with a message.
  const before = scope.evidence.navigations?.findLast(({ at }) => at < request.at);
  const isAnswer = scope.messages.length > 0 || (before && isSamePlace(before.url, redirectedTo));
  return method === "GET" || !isAnswer;
}

/** A sign-in form that was sent and is still there got its 401 for a wrong password. */
export function isSignInAttempt({ method, at, resource }: SeenRequest, scope: Scope): boolean {
  const hasMoved = scope.evidence.navigations?.some((navigation) => navigation.at > at);
  return method !== "GET" && !!scope.page.hasSignInForm && (resource === "document" || !hasMoved);
}

/** The page's own script, not the server, sent the tab to a login. */
export function sentToLogin(scope: Scope): Finding | undefined {
  const { evidence, action, from, url } = scope;
  const first = evidence.navigations?.find(({ at }) => at >= from);
  if (!action || !NAVIGATION_ACTIONS.test(action.action) || !first) return undefined;
  if (isSamePlace(first.url, url) || !isAtLogin(scope)) return undefined;
  const line = `the page went on to a login, ${formatUrl(url, url)}: the browser is not signed in`;
  return { kind: "login_expired", line, next: HAND_OFF };
}

function isAtLogin({ page, url }: Scope): boolean {
  return !!page.hasSignInForm || AUTHORIZATION_REQUEST.test(url);
}

/** A login is told where to return to, in a parameter of any name. */
function leadsBack(login: string, asked: string): boolean {
  const path = URL.parse(asked)?.pathname ?? "/";
  const values = [...(URL.parse(login)?.searchParams.values() ?? [])];
  return path !== "/" && values.some((value) => URL.parse(value, asked)?.pathname === path);
}

/** Many frameworks redirect only to add or drop a slash. A fragment counts if it is a route. */
function isSamePlace(one: string, other: string): boolean {
  const placeOf = (address: string) => address.replace(/\?[^#]*|#(?!!?\/).*/gs, "");
  return placeOf(one).replace(/\/$/, "") === placeOf(other).replace(/\/$/, "");
}

// No verdict depends on the words of a page, or on those of its addresses.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  HTML_PAGE,
  SIGN_IN_PAGE,
  summarizeBody,
} from "../../../../clients/extension/background/evidence/bodies.ts";
import { report } from "../../../../clients/extension/background/handlers/diagnose/report.ts";
import type { Evidence, SeenRequest } from "../../../../clients/extension/protocol/generated.ts";
import { OFF_SCREEN } from "../../../../clients/extension/protocol/input.ts";
import { afterClick, call, diagnosis, kind, SITE, step } from "./evidence.ts";

const TOPICS = ["why_failed", "health", "network", "blocking", "changes"];
const actions = [step(1000)];
const POST = { method: "POST" };

test("no topic or query calls a page healthy beside a message, an invalid field or work", () => {
  const requests = [call(1010, "/rows", 200)];
  for (const asked of [...TOPICS.map((topic) => ({ topic })), { query: "rows" }]) {
    const verdict = (more: Evidence, page = {}) =>
      diagnosis({ actions, requests, ...more }, page, asked).verdict;
    assert.equal(verdict({}), "healthy");
    for (const text of ["Error: not saved", "Saved, 0 failed", "Ошибка", "保存しました"]) {
      const said = [{ at: 1020, text }];
      assert.equal(verdict({ messages: said }), `message_shown: the page says "${text}"`);
      assert.equal(verdict({ toasts: said }), verdict({ messages: said }));
    }
    assert.match(verdict({}, { invalid: ["e1 textbox 名前"] }), /^error_shown: .*名前/);
    assert.match(verdict({ pending: ["a timer"] }), /^pending: .*a timer/);
  }
  assert.match(diagnosis({ actions, pending: ["a timer"] }).next, /Do not repeat/);
});

test("a message is new until the next action, and an alert for as long as it stands", () => {
  const toasts = [{ at: 1020, text: "Fehler" }];
  const later = [...actions, { ...step(2000), target: "Another" }];
  assert.equal(
    kind({ actions: [...actions, step(2000)], toasts }, { words: "-Fehler-" }),
    "message_shown",
  );
  assert.equal(kind({ actions: later, toasts }, { words: "-Fehler-" }), "healthy");
  assert.equal(kind({ actions: later, toasts }), "healthy");
  assert.equal(kind({ actions: later, toasts }, { alerts: ["Fehler"] }), "message_shown");
  const requests = [call(1010, "/join", 200, { ...POST, resource: "document" })];
  assert.equal(kind({ actions, requests }, { alerts: ["Fehler"] }), "message_shown");
  const earlier = [{ at: 500, text: "Fehler" }];
  assert.equal(
    kind({ actions, requests, messages: earlier }, { words: "Fehler" }),
    "message_shown",
  );
  assert.equal(kind({ actions: later, requests }, { alerts: ["Fehler"] }), "healthy");
});

test("a request that was only slow does not hide what the page then said", () => {
  const requests = [call(1010, "/pay", 200, { ...POST, durationMs: 6000 })];
  const { verdict } = diagnosis({ actions, requests, messages: [{ at: 7020, text: "Abgelehnt" }] });
  assert.match(verdict, /^slow_api: .*"Abgelehnt"/);
});

test("a 401 is an expired login, unless it was mended or answered a sign-in form", () => {
  const refused = call(1010, "/me", 401);
  assert.equal(afterClick(refused, call(1030, "/neu", 200), call(1050, "/me", 200)), "healthy");
  assert.equal(afterClick(refused, call(1050, "/me", 500)), "server_error");
  assert.equal(afterClick(refused, call(1050, "/marke", 200, POST)), "login_expired");
  const requests = [call(1010, "/anmelden", 401, POST)];
  assert.equal(kind({ actions, requests }), "login_expired");
  assert.equal(kind({ actions, requests }, { hasSignInForm: true }), "client_error");
  const signedIn = {
    actions: [step(1, "navigate"), step(1000), step(2000, "expect", "expectation_failed")],
    requests: [call(10, "/me", 401), call(1010, "/anmelden", 200, POST)],
  };
  assert.equal(kind(signedIn), "step_failed");
});

test("a call is redirected to a login if that asks for a password, or is told the way back", () => {
  const to = (path: string, received?: string) =>
    afterClick(call(1010, "/konto", 200, { redirectedTo: SITE + path, received }));
  const form = summarizeBody("<form><input name=p type='password'>", "text/html", 200);
  assert.equal(to("/anmelden", form.received), "login_expired");
  assert.equal(to("/anmelden?weiter=%2Fkonto", HTML_PAGE), "login_expired");
  assert.equal(to("/id?response_type=code"), "login_expired");
  assert.equal(to("/konto/", SIGN_IN_PAGE), "healthy");
  assert.equal(to("/login", "{name: string}"), "healthy");
});

test("a page is redirected to a login if it shows a sign-in form that it had not come from", () => {
  const url = `${SITE}/connexion`;
  const verdict = (more: Partial<SeenRequest>, from: string, hasSignInForm = true) => {
    const requests = [call(1010, "/x", 200, { resource: "document", redirectedTo: url, ...more })];
    const evidence = { actions, requests, navigations: [{ at: 10, url: from }] };
    return report({ tabId: 1, url, now: 9000, evidence, page: { hasSignInForm } }, {}).verdict;
  };
  assert.match(verdict({}, SITE), /^login_expired/);
  assert.match(verdict(POST, SITE), /^login_expired/);
  assert.equal(verdict(POST, url), "healthy");
  assert.equal(verdict({}, SITE, false), "healthy");
});

test("an empty list is no fault after a write, or if the page asked by itself", () => {
  const empty = (at: number, more = {}) => call(at, "/zeilen", 200, { rows: 0, ...more });
  assert.equal(afterClick(empty(1010)), "empty_list");
  assert.equal(afterClick(empty(1010, POST)), "empty_list");
  assert.equal(afterClick(call(1005, "/entfernen", 200, POST), empty(1020)), "healthy");
  assert.equal(afterClick(empty(4000)), "healthy");
});

test("a modal is blamed only for a target that it covered", () => {
  const page = { modal: { ref: "e1", mention: "e1 modal Form", buttons: ["e2 button Close"] } };
  const failed = (reason: string) => ({
    actions: [{ ...step(1000, "click", "target_obscured"), reason }],
  });
  for (const topic of ["why_failed", "health", "blocking"])
    assert.match(diagnosis(failed(`e9 option ${OFF_SCREEN}.`), page, { topic }).verdict, /^off_sc/);
  assert.match(diagnosis(failed("e9 link is covered by e1 modal Form."), page).next, /Close/);
  assert.doesNotMatch(diagnosis(failed("e9 link is covered by e12 bar."), page).verdict, /Form/);
  const typed = { actions: [step(1000, "navigate"), step(2000, "type")] };
  assert.equal(kind(typed, { modal: { ...page.modal, isInUse: true } }), "healthy");
});

test("a prompt of the browser is named with its remedy, in place of the 401 that it left", () => {
  const dialogs = [{ at: 1020, kind: "sign-in", message: "", answer: "dismissed: use handoff" }];
  const found = diagnosis({ actions, dialogs, requests: [call(1010, "/report", 401)] });
  assert.match(found.verdict, /^browser_prompt: .*sign-in/);
  assert.equal(found.next, "Use handoff.");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  operationOf,
  summarizeBody,
} from "../../../../clients/extension/background/evidence/bodies.ts";
import {
  append,
  appendMessage,
  newLog,
} from "../../../../clients/extension/background/evidence/log.ts";
import { isIncidental } from "../../../../clients/extension/background/evidence/noise.ts";
import type { Evidence } from "../../../../clients/extension/protocol/generated.ts";
import { afterClick, call, diagnosis, kind, SITE, step } from "./evidence.ts";

test("with nothing seen, nothing is called healthy", () => {
  assert.equal(kind({}), "not_observed");
  assert.equal(
    kind({ actions: [step(1, "read"), step(2, "click", "permission_denied")] }),
    "not_observed",
  );
  assert.match(diagnosis({}).next, /Reproduce/);
});

test("a retry may carry another time against caches", () => {
  const tries = (name: string) =>
    afterClick(
      call(1010, `/rows?${name}=1798226400000`, 503),
      call(1050, `/rows?${name}=1798226400100`, 200),
    );
  assert.deepEqual([tries("_"), tries("day")], ["healthy", "server_error"]);
});

test("a call that looks like analytics is the cause when nothing else can be", () => {
  const requests = [call(1010, "/track", 500, { method: "POST", incidental: true })];
  const quiet = { actions: [step(1000)], requests };
  assert.equal(kind(quiet), "healthy");
  assert.match(diagnosis(quiet).evidence.join(), /POST \/track → 500.*incidental/);
  const console = [{ at: 1020, level: "error" as const, text: "HTTP 500" }];
  const loud = { ...quiet, console, toasts: [{ at: 1020, text: "Something went wrong" }] };
  assert.equal(kind(loud), "server_error");
  assert.equal(
    kind({ ...loud, requests: [...requests, call(1011, "/save", 200)] }),
    "script_error",
  );
});

test("a request that the page timed out is slow, and one that it only called off is not", () => {
  const requests = [call(1010, "/rows", undefined, { durationMs: 800, error: "ERR_ABORTED" })];
  assert.equal(afterClick(...requests), "healthy");
  const console = [{ at: 1810, level: "error" as const, text: "TimeoutError: signal timed out" }];
  assert.equal(kind({ actions: [step(1000)], requests, console }), "slow_api");
});

test("a success with other parameters mends nothing that the same action set off", () => {
  assert.equal(
    afterClick(call(1010, "/rows?of=a", 500), call(1050, "/rows?of=b", 200)),
    "server_error",
  );
});

test("nor does one with another body, or of another operation", () => {
  const post = (at: number, status: number, more: object) =>
    call(at, "/rpc", status, { method: "POST", ...more });
  const failed = post(1010, 500, { bodyId: 1, operation: "Save" });
  assert.equal(afterClick(failed, post(1050, 200, { bodyId: 1, operation: "Save" })), "healthy");
  assert.equal(
    afterClick(failed, post(1050, 200, { bodyId: 2, operation: "Save" })),
    "server_error",
  );
  const requests = [failed, post(2010, 200, { operation: "List" })];
  assert.match(diagnosis({ actions: [step(1000), step(2000)], requests }).evidence.join(), /Save/);
  for (const [json, name] of [
    [{ query: "mutation Save($a: ID) { save }" }, "Save"],
    [{ query: "{ rows { id } }" }, "rows"],
    [{ jsonrpc: "2.0", method: "rows.list" }, "rows.list"],
    [{ query: "my {secret", method: "card" }, undefined],
  ])
    assert.equal(operationOf(json), name);
});

test("a closed socket is the cause only with a symptom, and if it stayed closed", () => {
  const socket = (at: number, closedAt?: number) =>
    call(at, "/live", 101, { resource: "websocket", closedAt });
  const actions = [step(1000, "click", "no_effect")];
  assert.equal(kind({ actions, requests: [socket(10, 500)] }), "websocket_failed");
  assert.equal(kind({ actions, requests: [socket(10, 500), socket(600)] }), "no_effect");
  assert.equal(afterClick(socket(10, 500)), "healthy");
});

test("an error that a click logs or alerts is its fault, and the page's chatter is not", () => {
  const logged = (at: number, text: string, count = 1) =>
    kind({ actions: [step(1000)], console: [{ at, level: "error", text, count }] });
  assert.equal(logged(1010, "保存できません"), "script_error");
  assert.equal(logged(1010, "Poll failed", 9), "healthy");
  const twice = [{ at: 2010, level: "error" as const, text: "Save failed", count: 2 }];
  assert.equal(kind({ actions: [step(1000), step(2000)], console: twice }), "script_error");
  assert.equal(logged(5000, "Ad failed"), "healthy");
  assert.equal(logged(1010, "Warning: invalid prop"), "healthy");
  const actions = [step(1000, "navigate"), step(2000, "expect", "expectation_failed")];
  for (const text of ["You provided a `value` prop to a form field", "Invalid DOM property"])
    assert.equal(kind({ actions, console: [{ at: 1010, level: "error", text }] }), "step_failed");
  const dialogs = [{ at: 1010, kind: "alert", message: "Could not save" }];
  assert.equal(kind({ actions: [step(1000)], dialogs }), "message_shown");
  const health = (evidence: Evidence) => diagnosis(evidence, {}, { topic: "health" }).verdict;
  assert.match(health({ actions: [step(1000)], dialogs }), /^message_shown/);
  assert.equal(health({ actions }), "healthy");
});

test("a 200 that complains is an error", () => {
  const error = (json: unknown) =>
    summarizeBody(JSON.stringify(json), "application/json", 200).error;
  for (const json of [
    { errors: { name: ["blank"] } },
    { errors: ["No"] },
    { error: true },
    { status: "fail" },
  ])
    assert.ok(error(json));
  for (const json of [
    { errors: { name: [] } },
    { errors: [{ id: 1 }] },
    { errors: 3, error: null },
  ])
    assert.equal(error(json), undefined);
});

test("a pending request is slow, and a stream is not", () => {
  assert.equal(afterClick(call(1010, "/report")), "slow_api");
  assert.equal(afterClick(call(1010, "/feed", undefined, { resource: "stream" })), "healthy");
});

test("a poll is not the cause when the action had its own answer, but retries are", () => {
  const thrice = (status: number, more = {}) =>
    [1020, 2000, 3000].map((at) => call(at, "/jobs", status, more));
  const requests = [call(20, "/jobs", 500), call(1010, "/save", 200), ...thrice(500)];
  const beside = diagnosis({ actions: [step(1000)], requests });
  assert.equal(beside.verdict, "healthy");
  assert.match(beside.evidence.join(), /not mended: GET \/jobs/);
  assert.equal(afterClick(...requests.slice(1)), "server_error");
  assert.equal(afterClick(...thrice(200, { rows: 0 })), "healthy");
  assert.equal(afterClick(...thrice(500)), "server_error");
});

test("typing does not hide the failure before it, and a missing target looks back", () => {
  const requests = [call(1010, "/rows", 500)];
  assert.equal(kind({ actions: [step(1000), step(2000, "fill")], requests }), "server_error");
  assert.equal(
    kind({ actions: [step(1000), step(2000, "click", "target_not_found")], requests }),
    "server_error",
  );
  assert.equal(kind({ actions: [step(1000), step(2000)], requests }), "healthy");
});

test("a modal is in the way when it came by itself, not when a click opened it", () => {
  const page = { modal: { ref: "e1", mention: "e1 dialog Cookies", buttons: ["e2 button OK"] } };
  assert.equal(kind({ actions: [step(1000, "navigate")] }, page), "blocking_overlay");
  assert.equal(kind({ actions: [step(1000)] }, page), "healthy");
});

test("a button with a handler that does nothing is not a page that never hydrated", () => {
  const actions = [step(1000, "click", "no_effect")];
  const page = { hasMount: true, hasIdleButtons: true };
  assert.equal(kind({ actions }, { ...page, hasListeners: true }), "no_effect");
  assert.equal(kind({ actions }, { ...page, hasListeners: false }), "not_hydrated");
});

test("only an answer that is nothing but an empty list is one", () => {
  const rows = (json: unknown) => summarizeBody(JSON.stringify(json), "application/json", 200).rows;
  for (const json of [[], { items: [], total: 0, page: 1 }, { data: { orders: [] } }])
    assert.equal(rows(json), 0);
  for (const json of [{ name: "Ann", tags: [] }, { ok: true, errors: [] }, {}])
    assert.equal(rows(json), undefined);
});

test("analytics are incidental, and an app's own metrics are not", () => {
  assert.ok(isIncidental("fetch", "POST", `${SITE}/api/analytics/event`, SITE));
  assert.ok(isIncidental("script", "GET", "https://www.googletagmanager.com/a.js", SITE));
  assert.ok(!isIncidental("fetch", "GET", `${SITE}/api/metrics`, SITE));
  assert.ok(!isIncidental("fetch", "POST", `${SITE}/api/tracks`, SITE));
  assert.ok(!isIncidental("fetch", "POST", `${SITE}/api/orders/7/tracking`, SITE));
});

test("failures outlive noise, and messages that are alike are one", () => {
  const log = newLog(0);
  const message = { at: 1, origin: SITE, file: "", line: 0 };
  append(log, "requests", { ...call(1, "/save", 500), origin: SITE });
  appendMessage(log, { ...message, level: "exception", text: "boom" });
  for (let at = 2; at < 500; at++) {
    append(log, "requests", { ...call(at, `/poll/${at}`, at % 2 ? 200 : 503), origin: SITE });
    appendMessage(log, { ...message, level: "warning", text: `tick ${at}` });
    appendMessage(log, { ...message, level: "log", text: "noise", line: at });
  }
  assert.deepEqual(
    [log.requests.length, log.requests[0]?.status, log.console.length],
    [200, 500, 60],
  );
  assert.equal(log.console[0]?.text, "boom");
  assert.equal(log.console.find(({ level }) => level === "warning")?.count, 498);
  append(log, "requests", { ...call(500, "/", 200, { resource: "document" }), origin: SITE });
  appendMessage(log, { ...message, at: 501, level: "warning", text: "tick 1" });
  assert.equal(log.console.at(-1)?.count, 1);
});

test("every topic keeps to its budget in any script, and still says what was not seen", () => {
  const long = "請求に失敗しました🙂".repeat(30);
  const requests = Array.from({ length: 100 }, (_, at) =>
    call(1000 + at, `/${at}/${long}`, 500, { snippet: long }),
  );
  const evidence = {
    actions: [step(1000)],
    requests,
    toasts: [{ at: 1001, text: long }],
    limits: ["Not seen: bodies."],
  };
  for (const topic of ["why_failed", "health", "network", "blocking", "changes"]) {
    for (const maxTokens of [250, 600]) {
      const { tokens = Infinity, evidence: lines } = diagnosis(evidence, {}, { topic, maxTokens });
      assert.ok(tokens <= maxTokens, `${topic}: ${tokens}`);
      assert.equal(lines.at(-1), "Not seen: bodies.");
    }
  }
});

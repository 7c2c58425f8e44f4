import assert from "node:assert/strict";
import { test } from "node:test";
import { BridgeError, toErrorBody } from "../../../clients/extension/protocol/errors.ts";
import { parseRequest } from "../../../clients/extension/protocol/parse.ts";

function refusal(payload: unknown) {
  try {
    parseRequest(payload);
  } catch (error) {
    assert.ok(error instanceof BridgeError);
    return toErrorBody(error);
  }
  assert.fail(`accepted ${JSON.stringify(payload)}`);
}

function batch(...steps: unknown[]) {
  return { type: "perform_action", steps };
}

test("nulls and unknown fields are dropped at every depth", () => {
  const step = { action: "click", ref: "e1" };
  const request = parseRequest({
    ...batch({ ...step, label: null, force: true }),
    agent: { id: "a", origins: null, admin: true },
    tabId: null,
    future: 1,
  });
  assert.deepEqual(request, { ...batch(step), agent: { id: "a" } });
});

test("a payload without a type is an invalid message", () => {
  for (const payload of [null, [], "observe", {}, { type: 7 }]) {
    assert.equal(refusal(payload).code, "invalid_message");
  }
});

test("an unknown type is unsupported, also one that every object inherits", () => {
  for (const type of ["eval", "constructor", "__proto__"]) {
    assert.equal(refusal({ type }).code, "unsupported_action");
  }
});

test("a restriction that is not understood refuses the request", () => {
  parseRequest({ type: "list_tabs", requires: ["agent.scope", "agent.origins"] });
  const error = refusal({ type: "list_tabs", requires: ["agent.scope", "agent.hours"] });
  assert.equal(error.code, "unsupported_action");
  assert.match(error.message, /agent\.hours/);
});

test("a bad value is named", () => {
  assert.match(refusal({ type: "observe", maxTokens: 5 }).message, /^maxTokens: /);
  assert.match(
    refusal({ type: "observe", agent: { id: "a", scope: "all" } }).message,
    /^agent\.scope: /,
  );
  assert.match(refusal({ type: "abort_run" }).message, /runId/);
  assert.match(refusal(batch()).message, /^steps: /);
});

for (const step of [
  { action: "back" },
  { action: "click", role: "button", name: "Send", within: "Inbox", nth: 1, dialog: "accept" },
  { action: "click", x: 0, y: 0 },
  { action: "fill", label: "Name", value: "" },
  { action: "fill", fields: [["Name", "Ada"]], within: "Billing" },
  { action: "check", ref: "e2", checked: false },
  { action: "press", key: "Enter" },
  { action: "press", key: "Enter", ref: "e2" },
  { action: "wait", timeoutMs: 10 },
  { action: "navigate", url: "https://a.example/x" },
]) {
  test(`accepts ${JSON.stringify(step)}`, () => {
    assert.deepEqual(parseRequest(batch(step)), batch(step));
  });
}

for (const [step, cause] of [
  [null, /steps\.1/],
  [{ action: "explode" }, /steps\.1\.action/],
  [{ action: "click", ref: "#send" }, /steps\.1\.ref/],
  [{ action: "click" }, /click needs target/],
  [{ action: "click", ref: "e1", text: "Send" }, /not a target/],
  [{ action: "click", x: 1 }, /not a target/],
  [{ action: "click", ref: "e1", value: "x" }, /does not take value/],
  [{ action: "back", nth: 0 }, /does not take nth/],
  [{ action: "fill", ref: "e1" }, /needs target and value, or fields/],
  [{ action: "fill", ref: "e1", value: "x", fields: [["a", "b"]] }, /needs/],
  [{ action: "expect", state: "visible" }, /expect needs/],
  [{ action: "navigate", url: "javascript:alert(1)" }, /http or https/],
  [{ action: "open_tab", url: "file:///notes.txt" }, /http or https/],
  [{ action: "navigate", url: "a.example" }, /http or https/],
] as const) {
  test(`refuses the batch with ${JSON.stringify(step)}`, () => {
    const error = refusal(batch({ action: "reload" }, step));
    assert.equal(error.code, "invalid_tool_input");
    assert.equal(error.step, 1);
    assert.match(error.message, cause);
  });
}

test("an unexpected error keeps its text to itself", (context) => {
  context.mock.method(console, "error", () => {});
  const error = toErrorBody(new Error('Cannot access "https://bank.example/account/7"'));
  assert.equal(error.code, "internal_error");
  assert.doesNotMatch(error.message, /bank/);
});

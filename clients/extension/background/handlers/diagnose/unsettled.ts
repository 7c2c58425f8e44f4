// What keeps a page from being called healthy, though no fault was found: work that is not over,
// a field that is marked invalid, or a message. Only the agent can tell whether a message is good
// news, so it is quoted and not judged.

import { clip } from "../../privacy/clip.ts";
import { actCall, type Finding } from "./finding.ts";
import type { Scope } from "./scope.ts";

const MAX_QUOTED = 2;

/** A bare `wait` ends with the work that the steps set off. For other work it has to pause. */
export function waitAdvice({ evidence }: Scope): string {
  const wait = actCall({ action: "wait", timeoutMs: evidence.pending?.length ? undefined : 5000 });
  return `${wait}, then diagnose again. Do not repeat the action.`;
}

export function unsettled(scope: Scope): Finding | undefined {
  return pendingWork(scope) ?? invalidFields(scope) ?? shownMessage(scope);
}

function pendingWork(scope: Scope): Finding | undefined {
  const { pending = [] } = scope.evidence;
  if (!pending.length) return undefined;
  const line = `the page is still at work: ${pending.join("; ")}`;
  return withMessages({ kind: "pending", line, next: waitAdvice(scope) }, scope);
}

function invalidFields(scope: Scope): Finding | undefined {
  const { invalid = [] } = scope.page;
  if (!invalid.length) return undefined;
  const line = `the page marks as invalid: ${invalid.join("; ")}`;
  const next =
    "Correct those fields. A form that was emptied has probably been sent, so check before you send it again.";
  return withMessages({ kind: "error_shown", line, next }, scope);
}

function shownMessage({ messages }: Scope): Finding | undefined {
  if (!messages.length) return undefined;
  const next = "Judge by those words whether the action worked, before you repeat it.";
  return { kind: "message_shown", line: pageSays(messages), next };
}

/** For a finding that may matter less than what the page says. */
export function withMessages(finding: Finding, { messages }: Scope): Finding {
  return messages.length ? { ...finding, line: `${finding.line}; ${pageSays(messages)}` } : finding;
}

function pageSays(messages: string[]): string {
  const quoted = messages.slice(-MAX_QUOTED).map((text) => `"${clip(text, 140)}"`);
  return `the page says ${quoted.join(" and ")}`;
}

// Tells the agent and the receipt what came of a held write.

import { BridgeError } from "../../../protocol/errors.ts";
import type { ErrorCode } from "../../../protocol/generated.ts";
import type { ShownWrite } from "../../../protocol/writes.ts";
import { recordHeldRequest } from "../../evidence/index.ts";
import { may, originOf } from "../../permissions/access.ts";
import { describeWrite } from "../../permissions/writes/describe.ts";
import type { BlockedRequest, HeldWrite } from "../../platform/write-hold.ts";
import { clip } from "../../privacy/clip.ts";
import { recordHeldWrite } from "../receipt/writes.ts";
import type { StepCause } from "./guard.ts";

const MAX_NAME_LENGTH = 150;
const MAX_LINE_LENGTH = 500;
const MAX_VALUE_LENGTH = 80;
const MAX_DRY_WRITES = 20;

export type Refusal =
  "denied" | "expired" | "withdrawn" | "unattended" | "crowded" | "superseded" | "dry run";

const REFUSALS: Record<
  Exclude<Refusal, "dry run">,
  [code: ErrorCode, why: string, advice: string]
> = {
  denied: [
    "approval_denied",
    "the person did not allow it",
    "Do not try again unless they tell you to.",
  ],
  expired: [
    "approval_denied",
    "the person did not answer within 10 minutes",
    "Ask them before you try again.",
  ],
  withdrawn: ["approval_denied", "the question about it was withdrawn", ""],
  unattended: [
    "permission_denied",
    "it needs approval, and this browser runs unattended",
    "Do not try another way to send it.",
  ],
  superseded: [
    "interrupted_by_user",
    "the person has sent it themselves",
    "Do not repeat the step.",
  ],
  crowded: ["rate_limited", "too many questions wait for the person", "Try again later."],
};

class Unsent extends BridgeError {
  /** For `effects.unsent`. */
  readonly line: string;

  constructor(request: string, code: ErrorCode, why: string, advice: string) {
    const message = `${request} was not sent: ${why}. The page may show it as done or as failed, or wait for it until it is reloaded. ${advice}`;
    super(code, message.trim(), { request });
    this.line = `${request}: ${why}`;
  }
}

/** Nobody has refused it, so its step may be repeated, unless that has sent something else. */
class Lost extends Unsent {}

interface Reported {
  cause: StepCause;
  write: BlockedRequest;
  name?: string;
}

/** Of a frame that the agent may not read, it learns the site at most. A query can hold a secret. */
export async function nameForAgent(
  { batch }: StepCause,
  { method, url, initiator }: BlockedRequest,
  path: string,
): Promise<string> {
  const isReadable = await may(batch.agent, "read", originOf(initiator) ?? originOf(url));
  const verb = url.startsWith("ws") ? "WebSocket" : method;
  return clip(`${verb} ${new URL(url).host}${isReadable ? path : ""}`, MAX_NAME_LENGTH);
}

export async function reportRefusal(
  held: Reported,
  shown: ShownWrite,
  refusal: Refusal,
): Promise<BridgeError | undefined> {
  const { cause, name = "" } = held;
  const { batch } = cause;
  const fate = refusal === "denied" || refusal === "dry run" ? refusal : "refused";
  recordHeldWrite(batch.agent, cause.tab.id, shown, fate);
  if (refusal === "dry run") {
    await reportDryWrite(held, shown);
    return undefined;
  }
  const [code, why, advice] = REFUSALS[refusal];
  const isInterrupted = refusal === "withdrawn" && batch.signal.reason instanceof BridgeError;
  return fail(
    cause,
    new Unsent(name, isInterrupted ? batch.signal.reason.code : code, why, advice),
  );
}

export function reportSent({ cause, name = "" }: Reported, how: "allowed" | "remembered"): void {
  tell(cause, "sent", name);
  if (how !== "allowed") return;
  cause.hasSent = true;
  if (cause.error instanceof Lost) {
    tell(cause, "unsent", cause.error.line);
    cause.error = undefined;
  }
}

/** Nobody was asked, so it is no failure: a search as one types cancels its own requests. */
export function reportDropped({ cause, name = "" }: Reported, shown: ShownWrite): void {
  recordHeldWrite(cause.batch.agent, cause.tab.id, shown, "abandoned");
  tell(cause, "unsent", `${name}: the page gave it up`);
}

export function reportAbandoned(
  { cause, name = "" }: Reported,
  shown: ShownWrite,
  mayRepeat: boolean,
): BridgeError | undefined {
  recordHeldWrite(cause.batch.agent, cause.tab.id, shown, "abandoned");
  const advice = mayRepeat
    ? "Repeat the step: the same request then goes unasked."
    : "Repeat the step if it is still needed.";
  return fail(
    cause,
    new Lost(name, "aborted", "it was allowed, but the page had given it up", advice),
  );
}

export function reportRetry(cause: StepCause, name: string, retry: HeldWrite): void {
  if (cause.batch.dryRun) recordHeldRequest(cause.tab, retry);
  const earlier = cause.batch.dryRun ? "a dry run had stopped" : "had been refused";
  tell(cause, "unsent", `${name}: the page tried again what ${earlier}. Reloading it ends that`);
}

/** For what the browser failed by a rule. */
export async function reportBlocked(
  cause: StepCause,
  request: BlockedRequest,
  isRepeat: boolean,
): Promise<void> {
  const raw = { ...request, headers: {}, isPartial: true };
  const shown = await describeWrite(raw, { entered: [], secrets: [] });
  const name = await nameForAgent(cause, request, shown.path);
  recordHeldWrite(
    cause.batch.agent,
    cause.tab.id,
    shown,
    cause.batch.dryRun ? "dry run" : "refused",
  );
  if (cause.batch.dryRun) return reportDryWrite({ cause, write: request, name }, shown);
  if (isRepeat) return tell(cause, "unsent", `${name}: an earlier one had not been allowed`);
  const why = "it could not be held for approval";
  const advice = "If it is needed, repeat the step, and the person will be asked.";
  // A page that opens a socket late may have done all that the step was for.
  if (request.url.startsWith("ws")) tell(cause, "unsent", `${name}: ${why}. ${advice}`);
  else fail(cause, new Lost(name, "permission_denied", why, advice));
}

async function reportDryWrite({ cause, write, name = "" }: Reported, shown: ShownWrite) {
  const { agent, dryRun } = cause.batch;
  recordHeldRequest(cause.tab, write);
  const isReadable = await may(agent, "read", originOf(write.initiator) ?? originOf(write.url));
  const fields = isReadable ? shown.fields : [];
  const pairs = fields.map(([key, value]) => `${key}=${clip(value, MAX_VALUE_LENGTH)}`);
  const content = [...pairs, ...(shown.isCut ? ["(cut)"] : [])].join(", ");
  const line = clip(content ? `${name}: ${content}` : name, MAX_LINE_LENGTH);
  if (!dryRun || dryRun.isOver) tell(cause, "unsent", `${name}: a dry run had set it off`);
  else if (dryRun.writes.length < MAX_DRY_WRITES) dryRun.writes.push(line);
  else dryRun.omitted++;
}

/** The step fails with it if it is still running. Otherwise the agent's next result tells of it. */
function fail(cause: StepCause, error: Unsent): BridgeError | undefined {
  const failsStep = !(error instanceof Lost && cause.hasSent);
  if (failsStep && cause.isRunning && !cause.error) cause.error = error;
  else if (!cause.isRunning || cause.error?.details.request !== error.details.request)
    tell(cause, "unsent", error.line);
  return error instanceof Lost ? undefined : error;
}

function tell({ tab, batch }: StepCause, kind: "sent" | "unsent", text: string): void {
  tab.effects.addFor(batch.agent, { kind, text });
}

// From a payload that reaches a paired browser to its answer. Nothing unsealed gets past this.

import { BridgeError, toErrorBody } from "../../protocol/errors.ts";
import { LIMITS, type NoticeReply, PURE_READS } from "../../protocol/generated.ts";
import { toJson } from "../../protocol/json.ts";
import type { ReplayGuard } from "../state/pairing/replay-guard.ts";
import type { Envelopes } from "./envelopes.ts";

/** Gives the answer to a request, as JSON. */
export type Respond = (request: unknown) => Promise<string>;

interface SealedRequestEvents {
  /** The MCP server has this browser's keys. Nothing runs until this resolves. */
  onTrusted(): Promise<void>;
  onReply(reply: NoticeReply): void;
}

// Well over the limit on requests, so that an honest server gets a sealed `browser_busy`.
const MAX_ENVELOPES = 4 * LIMITS.REQUESTS_PER_BROWSER;

export class SealedRequests {
  private inFlight = 0;

  constructor(
    private readonly envelopes: Envelopes,
    private readonly replayGuard: ReplayGuard,
    private readonly events: SealedRequestEvents,
  ) {}

  /** Gives the payload to send back, as JSON. Never throws. */
  async exchange(payload: unknown, respond: Respond): Promise<string> {
    this.inFlight++;
    try {
      if (this.inFlight > MAX_ENVELOPES) {
        throw new BridgeError("browser_busy", "This browser is flooded. Try again shortly.");
      }
      return await this.openAndAnswer(payload, respond);
    } catch (error) {
      // Never sealed: a relay could replay a request that ran, and pass this off as its answer.
      const refusal = { type: "error_response", ok: false, error: toErrorBody(error) };
      return toJson({ ...refusal, now: Date.now() });
    } finally {
      this.inFlight--;
    }
  }

  private async openAndAnswer(payload: unknown, respond: Respond): Promise<string> {
    const opened = await this.envelopes.open(payload);
    const { envelope, request, sealAnswer, prepareNext } = opened;
    const hasEffect = !PURE_READS.some((type) => type === request.type);
    const recorded =
      request.announced && !hasEffect
        ? this.replayGuard.admitAnnounced(envelope, opened.wasAnnounced)
        : this.replayGuard.admit(envelope, hasEffect);
    const answered = (hasEffect ? recorded : Promise.resolve()).then(() =>
      this.answer(request, respond),
    );
    const [answer] = await Promise.all([answered.then(sealAnswer), recorded]);
    prepareNext();
    return JSON.stringify(answer);
  }

  private async answer(request: Record<string, unknown>, respond: Respond): Promise<string> {
    const isReply = request.type === "notice_reply";
    if (!isReply || request.ok === true) await this.events.onTrusted();
    if (!isReply) return respond(request);
    this.events.onReply(request as unknown as NoticeReply);
    return toJson({ type: "notice_ack", ok: true });
  }
}

// One WebSocket to the relay, from its handshake to its end. A link is never used again, so an
// answer can only leave on the socket that brought its request.

import type { Failure } from "../../protocol/commands.ts";
import {
  ANSWER_TYPES,
  type Answer,
  type Auth,
  type BridgeRequest,
  type BrowserIdentity,
  CLOSE_REPLACED,
  CLOSE_REVOKED,
  type ErrorCode,
  FEATURE_KEEPALIVE_ACK,
  type Keepalive,
  LIMITS,
  PROTOCOL,
  type PresenceAnnounce,
  type SealedNotice,
} from "../../protocol/generated.ts";
import { isObject, parseObject, toJson } from "../../protocol/json.ts";
import { Liveness } from "./liveness.ts";

// Longer than the 5 s for which Chromium may hold a new WebSocket back.
const HANDSHAKE_TIMEOUT_MS = 8000;
const KEEPALIVE_MS = LIMITS.KEEPALIVE_SECONDS * 1000;
// Leaves the relay room to put the caller's longer id on the frame.
const MAX_ANSWER_BYTES = LIMITS.FRAME_BYTES - 2 * LIMITS.KIB;
// Base64 adds a third to what is sealed.
const MAX_SEALED_ANSWER_BYTES = Math.floor(MAX_ANSWER_BYTES * 0.75) - LIMITS.KIB;
const CLOSE_CAUSES: Record<number, Failure["cause"]> = {
  [CLOSE_REPLACED]: "replaced",
  [CLOSE_REVOKED]: "revoked",
  1012: "restarting",
  1013: "busy",
};

/** In a paired browser, every request goes through this channel. */
export interface SealedChannel {
  /** Both give a payload as JSON. */
  exchange(payload: unknown, respond: (request: unknown) => Promise<string>): Promise<string>;
  onNoticeRefused(noticeId: string, code: unknown): void;
}

interface LinkOptions {
  url: string;
  token: string;
  ticket?: string;
  identity: BrowserIdentity;
  sealed?: SealedChannel;
  answer(payload: unknown): Promise<Answer>;
  onConnected(): void;
  /** Called at most once, and never after `close`. */
  onFailed(failure: Failure): void;
}

export class Link {
  private readonly socket: WebSocket;
  private phase: "opening" | "authenticating" | "connected" | "closed" = "opening";
  /** The deadline of the current phase, or, once connected, the next keepalive. */
  private timer?: ReturnType<typeof setTimeout>;
  private keptAliveAt = 0;
  private readonly liveness: Liveness;
  private relayAnswersKeepalives = false;
  private requestsInFlight = 0;

  constructor(private readonly options: LinkOptions) {
    this.socket = new WebSocket(options.url);
    this.liveness = new Liveness(this.socket);
    this.socket.onopen = () => this.authenticate();
    this.socket.onmessage = ({ data }) => this.receive(parseObject(String(data)));
    this.socket.onclose = ({ code }) =>
      this.fail({ cause: CLOSE_CAUSES[code] ?? (this.isConnected ? "lost" : "unreachable") });
    this.setTimer(HANDSHAKE_TIMEOUT_MS, () => this.fail({ cause: "no_answer" }));
  }

  get isConnected(): boolean {
    return this.phase === "connected";
  }

  notify(notice: SealedNotice): void {
    this.write(toJson(notice), notice.id);
  }

  close(): void {
    this.phase = "closed";
    clearTimeout(this.timer);
    this.socket.close();
  }

  /**
   * A missed keepalive means that the machine slept. The relay has dropped us by then, though the
   * socket can look open for many minutes more.
   */
  failIfSlept(): void {
    if (this.phase === "connected" && Date.now() - this.keptAliveAt > 2 * KEEPALIVE_MS) {
      this.fail({ cause: "lost" });
    }
  }

  private authenticate(): void {
    this.phase = "authenticating";
    this.setTimer(LIMITS.AUTH_SECONDS * 1000, () => this.fail({ cause: "no_answer" }));
    const { token, ticket } = this.options;
    const features = [FEATURE_KEEPALIVE_ACK];
    this.send({ type: "auth", role: "extension", token, ticket, protocol: PROTOCOL, features });
  }

  private receive({ type, id, payload, error }: Record<string, unknown>): void {
    this.liveness.onFrame();
    const { type: kind, features } = isObject(payload) ? payload : {};
    const { sealed, identity } = this.options;
    if (this.phase === "authenticating") {
      if (type === "error" && isObject(error)) this.fail(handshakeFailure(error, !!sealed));
      else if (kind === "auth_success") this.onAuthenticated(features);
    } else if (this.phase === "connected" && type === "message") {
      if (kind === "browser_presence_request") {
        this.send({ type: "browser_presence_announce", ...identity });
      } else if (typeof id === "string") {
        void this.serve(id, payload);
      }
    } else if (type === "error" && typeof id === "string" && isObject(error)) {
      sealed?.onNoticeRefused(id, error.code);
    }
  }

  private onAuthenticated(features: unknown): void {
    this.phase = "connected";
    this.relayAnswersKeepalives =
      Array.isArray(features) && features.includes(FEATURE_KEEPALIVE_ACK);
    this.scheduleKeepalive();
    this.options.onConnected();
  }

  /**
   * A keepalive is a message, because WebSocket pings do not keep the service worker alive. See
   * test_a_minute_of_browsing_sends_only_keepalives.
   */
  private scheduleKeepalive(): void {
    this.keptAliveAt = Date.now();
    this.setTimer(KEEPALIVE_MS, () => {
      this.failIfSlept();
      if (this.relayAnswersKeepalives && !this.liveness.check()) this.fail({ cause: "lost" });
      this.send({ type: "extension_keepalive" });
      if (this.phase === "connected") this.scheduleKeepalive();
    });
  }

  private async serve(id: string, payload: unknown): Promise<void> {
    const { sealed } = this.options;
    const answer = sealed
      ? sealed.exchange(payload, (request) => this.respond(request, MAX_SEALED_ANSWER_BYTES))
      : this.respond(payload, MAX_ANSWER_BYTES);
    this.write(await answer, id);
  }

  /** The answer, as JSON. */
  private async respond(request: unknown, maxBytes: number): Promise<string> {
    // The person may have disconnected while the request was being opened.
    if (!this.isConnected)
      return errorAnswer(request, "browser_unavailable", "The link is closed.");
    if (this.requestsInFlight >= LIMITS.REQUESTS_PER_BROWSER) {
      const message = `This browser already has ${LIMITS.REQUESTS_PER_BROWSER} requests in flight. Try again shortly.`;
      return errorAnswer(request, "browser_busy", message);
    }
    this.requestsInFlight++;
    const json = toJson(await this.options.answer(request));
    this.requestsInFlight--;
    if (new TextEncoder().encode(json).length <= maxBytes) return json;
    const message = `The request ran, but its answer is over the frame limit of ${LIMITS.FRAME_BYTES} bytes. Ask for less, and look before repeating an action.`;
    return errorAnswer(request, "too_large", message);
  }

  private send(payload: Auth | PresenceAnnounce | Keepalive): void {
    this.write(toJson(payload));
  }

  private write(payloadJson: string, id?: string): void {
    if (this.phase === "closed") return;
    const head = toJson({ type: "message", id }).slice(0, -1);
    if (this.socket.bufferedAmount > LIMITS.UNSENT_BYTES) this.fail({ cause: "lost" });
    else this.liveness.send(`${head},"payload":${payloadJson}}`);
  }

  private fail(failure: Failure): void {
    if (this.phase === "closed") return;
    this.close();
    this.options.onFailed(failure);
  }

  private setTimer(delayMs: number, run: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(run, delayMs);
  }
}

function errorAnswer(request: unknown, code: ErrorCode, message: string): string {
  const kind = isObject(request) && typeof request.type === "string" ? request.type : "";
  const known = Object.hasOwn(ANSWER_TYPES, kind);
  const type = known ? ANSWER_TYPES[kind as BridgeRequest["type"]] : "error_response";
  return toJson({ type, ok: false, error: { code, message }, now: Date.now() } satisfies Answer);
}

function handshakeFailure({ code, message }: Record<string, unknown>, isPaired: boolean): Failure {
  // A valid token is never rate limited, so both codes mean a wrong one.
  if (code === "auth_failed" || code === "rate_limited") {
    return { cause: isPaired ? "pairing_refused" : "token_refused" };
  }
  // The relay is full or draining, or cannot reach its store.
  if (code === "connection_failed" || code === "store_unavailable") return { cause: "busy" };
  // The relay timed out before our token arrived, as it may on a bad network.
  if (code === "auth_required" || code === "timeout") return { cause: "no_answer" };
  return { cause: "refused", detail: String(message).slice(0, 200) };
}

// One WebSocket to the relay, from its handshake to its end. A link is never used again, so an
// answer can only leave on the socket that brought its request.

import type { Failure } from "../protocol/commands.ts";
import {
  ANSWER_TYPES,
  type Answer,
  type Auth,
  type BridgeRequest,
  type BrowserIdentity,
  CLOSE_REPLACED,
  type ErrorCode,
  type Keepalive,
  LIMITS,
  PROTOCOL,
  type PresenceAnnounce,
} from "../protocol/generated.ts";
import { isObject } from "../protocol/parse.ts";

// Longer than the 5 s for which Chromium may hold a new WebSocket back.
const HANDSHAKE_MS = 8000;
const KEEPALIVE_MS = LIMITS.KEEPALIVE_SECONDS * 1000;
// Leaves the relay room to put the caller's longer id on the frame.
const ANSWER_BYTES = LIMITS.FRAME_BYTES - 2 * LIMITS.KIB;

type Outgoing = Auth | PresenceAnnounce | Keepalive | Answer;

export interface LinkOptions {
  url: string;
  token: string;
  identity: BrowserIdentity;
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
  private requestsInFlight = 0;

  constructor(private readonly options: LinkOptions) {
    this.socket = new WebSocket(options.url);
    this.socket.onopen = () => this.authenticate();
    this.socket.onmessage = ({ data }) => this.receive(parseFrame(data));
    this.socket.onclose = ({ code }) => this.fail({ cause: this.causeOfClose(code) });
    this.after(HANDSHAKE_MS, () => this.fail({ cause: "no_answer" }));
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
    this.after(LIMITS.AUTH_SECONDS * 1000, () => this.fail({ cause: "no_answer" }));
    this.send({ type: "auth", role: "extension", token: this.options.token, protocol: PROTOCOL });
  }

  private receive({ type, id, payload, error }: Record<string, unknown>): void {
    const kind = isObject(payload) ? payload.type : undefined;
    if (this.phase === "authenticating") {
      if (type === "error" && isObject(error)) this.fail(refusalToConnect(error));
      else if (kind === "auth_success") this.becomeConnected();
    } else if (this.phase === "connected" && type === "message") {
      if (kind === "browser_presence_request") {
        this.send({ type: "browser_presence_announce", ...this.options.identity });
      } else if (typeof id === "string") {
        void this.serve(id, payload, String(kind));
      }
    }
  }

  private becomeConnected(): void {
    this.phase = "connected";
    this.scheduleKeepalive();
    this.options.onConnected();
  }

  /** A message, because WebSocket pings do not keep the service worker alive. */
  private scheduleKeepalive(): void {
    this.keptAliveAt = Date.now();
    this.after(KEEPALIVE_MS, () => {
      this.failIfSlept();
      this.send({ type: "extension_keepalive" });
      if (this.phase === "connected") this.scheduleKeepalive();
    });
  }

  private async serve(id: string, payload: unknown, kind: string): Promise<void> {
    if (this.requestsInFlight >= LIMITS.REQUESTS_PER_BROWSER) {
      const message = `This browser already has ${LIMITS.REQUESTS_PER_BROWSER} requests in flight. Try again shortly.`;
      this.send(refusal(kind, "browser_busy", message), id);
      return;
    }
    this.requestsInFlight++;
    const frame = encodeFrame(await this.options.answer(payload), id);
    this.requestsInFlight--;
    if (new TextEncoder().encode(frame).length <= ANSWER_BYTES) {
      this.write(frame);
    } else {
      const message = `The request ran, but its answer is over the frame limit of ${LIMITS.FRAME_BYTES} bytes. Ask for less, and look before repeating an action.`;
      this.send(refusal(kind, "too_large", message), id);
    }
  }

  private send(payload: Outgoing, id?: string): void {
    this.write(encodeFrame(payload, id));
  }

  private write(frame: string): void {
    if (this.phase === "closed") return;
    if (this.socket.bufferedAmount > LIMITS.UNSENT_BYTES) this.fail({ cause: "lost" });
    else this.socket.send(frame);
  }

  private causeOfClose(code: number): Failure["cause"] {
    if (code === CLOSE_REPLACED) return "replaced";
    return this.phase === "connected" ? "lost" : "unreachable";
  }

  private fail(failure: Failure): void {
    if (this.phase === "closed") return;
    this.close();
    this.options.onFailed(failure);
  }

  private after(delayMs: number, run: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(run, delayMs);
  }
}

/** What is not a JSON object reads as an empty frame, which means nothing. */
function parseFrame(data: unknown): Record<string, unknown> {
  try {
    const frame: unknown = JSON.parse(String(data));
    return isObject(frame) ? frame : {};
  } catch {
    return {};
  }
}

function encodeFrame(payload: Outgoing, id?: string): string {
  // Page text can hold half of a surrogate pair, and strict JSON parsers refuse the whole frame.
  return JSON.stringify({ type: "message", id, payload }, (_key, value) =>
    typeof value === "string" ? value.toWellFormed() : value,
  );
}

function refusal(kind: string, code: ErrorCode, message: string): Answer {
  const known = Object.hasOwn(ANSWER_TYPES, kind);
  const type = known ? ANSWER_TYPES[kind as BridgeRequest["type"]] : "error";
  return { type, ok: false, error: { code, message }, now: Date.now() };
}

function refusalToConnect({ code, message }: Record<string, unknown>): Failure {
  // A valid token is never rate limited, so both codes mean a wrong one.
  if (code === "auth_failed" || code === "rate_limited") return { cause: "token_refused" };
  // The relay ran out of patience before our token arrived, as it may on a bad network.
  if (code === "auth_required" || code === "timeout") return { cause: "no_answer" };
  return { cause: "refused", detail: String(message).slice(0, 200) };
}

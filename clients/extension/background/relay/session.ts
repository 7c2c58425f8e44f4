// What a paired browser does on one link: it finishes its pairing, and sends the person's notices.

import type {
  NoticeReply,
  PairingEnd,
  PairingRename,
  SealedNotice,
} from "../../protocol/generated.ts";
import { withTimeout } from "../lib/time.ts";
import {
  confirmAttempt,
  confirmedPairing,
  eraseTicket,
  type Pairing,
} from "../state/pairing/pairings.ts";
import type { ReplayGuard } from "../state/pairing/replay-guard.ts";
import { replayGuardOf } from "../state/pairing/replay-store.ts";
import { Envelopes } from "./envelopes.ts";
import type { SealedChannel } from "./link.ts";
import { type Respond, SealedRequests } from "./sealed-requests.ts";

// Under the 10 s for which the extension's pages wait for the worker.
const REPLY_MS = 8000;
const FIRST_HELLO_PAUSE_MS = 1000;
const LONGEST_HELLO_PAUSE_MS = 15_000;

const NO_SERVER =
  "The MCP server did not reply. Run “browserbridge doctor” beside it, and check this computer’s clock.";
const TOO_MANY = "That was too many tries. Wait a minute.";

export interface SessionEvents {
  send(notice: SealedNotice): void;
  onPaired(): Promise<void>;
  /** The MCP server turned the attempt down. */
  onDeclined(reason: string): void;
}

export class Session implements SealedChannel {
  private readonly requests: SealedRequests;
  private confirmed: Promise<void> | undefined;
  private nextHello?: ReturnType<typeof setTimeout>;
  private isOver = false;
  private readonly waiting = new Map<string, (reply: NoticeReply | Error) => void>();

  private constructor(
    private readonly pairing: Pairing,
    private readonly envelopes: Envelopes,
    seen: ReplayGuard,
    private readonly events: SessionEvents,
  ) {
    if (!pairing.secret) this.confirmed = Promise.resolve();
    this.requests = new SealedRequests(envelopes, seen, {
      onTrusted: () => this.confirm(),
      onReply: (reply) => this.hear(reply),
    });
  }

  static async of(pairing: Pairing, events: SessionEvents): Promise<Session> {
    const [envelopes, seen] = await Promise.all([Envelopes.of(pairing), replayGuardOf(pairing.id)]);
    return new Session(pairing, envelopes, seen, events);
  }

  get isConfirmed(): boolean {
    return this.confirmed !== undefined;
  }

  exchange(payload: unknown, respond: Respond): Promise<string> {
    return this.requests.exchange(payload, respond);
  }

  onNoticeRefused(noticeId: string, code: unknown): void {
    this.giveUp(noticeId, code === "rate_limited" ? TOO_MANY : NO_SERVER);
  }

  /** Call once the relay has let the browser in. */
  begin(label: string): void {
    if (this.pairing.ticket) eraseTicket(this.pairing.id).catch(console.error);
    this.sayHello(label, FIRST_HELLO_PAUSE_MS);
  }

  end(): void {
    this.isOver = true;
    clearTimeout(this.nextHello);
    for (const id of this.waiting.keys()) this.giveUp(id, "The connection was lost.");
  }

  async tell(notice: PairingEnd | PairingRename): Promise<void> {
    this.events.send(await this.envelopes.sealNotice(notice));
  }

  /** The `data` of the MCP server's reply. Throws an error that the person can read. */
  async ask(notice: object): Promise<Record<string, unknown>> {
    const sealed = await this.envelopes.sealNotice(notice);
    const replied = new Promise<NoticeReply | Error>((resolve) => {
      this.waiting.set(sealed.id, resolve);
    });
    this.events.send(sealed);
    const reply = await withTimeout(REPLY_MS, replied, () => new Error(NO_SERVER));
    this.waiting.delete(sealed.id);
    if (reply instanceof Error) throw reply;
    if (!reply.ok) throw new Error(reasonIn(reply));
    return reply.data ?? {};
  }

  private giveUp(noticeId: string, reason: string): void {
    this.waiting.get(noticeId)?.(new Error(reason));
  }

  private sayHello(label: string, pauseMs: number): void {
    if (this.confirmed || this.isOver) return;
    const sealed = confirmedPairing().then((earlier) => this.envelopes.sealHello(label, earlier));
    sealed.then(this.events.send, () => {
      this.events.onDeclined("The pairing string is damaged. Copy all of it again.");
    });
    const nextPauseMs = Math.min(2 * pauseMs, LONGEST_HELLO_PAUSE_MS);
    this.nextHello = setTimeout(() => this.sayHello(label, nextPauseMs), pauseMs);
  }

  private confirm(): Promise<void> {
    if (this.isOver) return Promise.resolve();
    this.confirmed ??= confirmAttempt(this.pairing.id).then(this.events.onPaired, (error) => {
      this.confirmed = undefined;
      throw error;
    });
    return this.confirmed;
  }

  private hear(reply: NoticeReply): void {
    if (this.confirmed) this.waiting.get(reply.noticeId)?.(reply);
    else if (!this.isOver) this.events.onDeclined(reasonIn(reply));
  }
}

function reasonIn({ error }: NoticeReply): string {
  return String(error?.message ?? "The MCP server refused.").slice(0, 300);
}

// What a paired browser does on one link: it finishes its pairing, and sends the person's notices.

import type {
  NoticeReply,
  PairingEnd,
  PairingRename,
  SealedNotice,
} from "../../protocol/generated.ts";
import { withTimeout } from "../lib/time.ts";
import { ownCommand } from "../permissions/presets.ts";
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
const REPLY_TIMEOUT_MS = 8000;
const FIRST_HELLO_DELAY_MS = 1000;
const MAX_HELLO_DELAY_MS = 15_000;

const noServer = () =>
  `The MCP server did not reply. Run “${ownCommand()} doctor” beside it, and check this computer’s clock.`;
const TOO_MANY = "That was too many tries. Wait a minute.";

interface SessionEvents {
  send(notice: SealedNotice): void;
  onPaired(): Promise<void>;
  /** The MCP server turned the attempt down. */
  onDeclined(reason: string): void;
}

export class Session implements SealedChannel {
  private readonly requests: SealedRequests;
  private confirmed: Promise<void> | undefined;
  private helloTimer?: ReturnType<typeof setTimeout>;
  private isClosed = false;
  private readonly pendingReplies = new Map<string, (reply: NoticeReply | Error) => void>();

  private constructor(
    private readonly pairing: Pairing,
    private readonly envelopes: Envelopes,
    replayGuard: ReplayGuard,
    private readonly events: SessionEvents,
  ) {
    if (!pairing.secret) this.confirmed = Promise.resolve();
    this.requests = new SealedRequests(envelopes, replayGuard, {
      onTrusted: () => this.confirm(),
      onReply: (reply) => this.onReply(reply),
    });
  }

  static async of(pairing: Pairing, events: SessionEvents): Promise<Session> {
    const [envelopes, replayGuard] = await Promise.all([
      Envelopes.of(pairing),
      replayGuardOf(pairing.id),
    ]);
    return new Session(pairing, envelopes, replayGuard, events);
  }

  get isConfirmed(): boolean {
    return this.confirmed !== undefined;
  }

  exchange(payload: unknown, respond: Respond): Promise<string> {
    return this.requests.exchange(payload, respond);
  }

  onNoticeRefused(noticeId: string, code: unknown): void {
    this.failRequest(noticeId, code === "rate_limited" ? TOO_MANY : noServer());
  }

  /** Call once the relay has let the browser in. */
  start(label: string): void {
    if (this.pairing.ticket) eraseTicket(this.pairing.id).catch(console.error);
    this.sendHello(label, FIRST_HELLO_DELAY_MS);
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.helloTimer);
    for (const id of this.pendingReplies.keys()) this.failRequest(id, "The connection was lost.");
  }

  async notify(notice: PairingEnd | PairingRename): Promise<void> {
    this.events.send(await this.envelopes.sealNotice(notice));
  }

  /** The `data` of the MCP server's reply. Throws an error that the person can read. */
  async request(notice: object): Promise<Record<string, unknown>> {
    const sealed = await this.envelopes.sealNotice(notice);
    const replied = new Promise<NoticeReply | Error>((resolve) => {
      this.pendingReplies.set(sealed.id, resolve);
    });
    this.events.send(sealed);
    const reply = await withTimeout(REPLY_TIMEOUT_MS, replied, () => new Error(noServer()));
    this.pendingReplies.delete(sealed.id);
    if (reply instanceof Error) throw reply;
    if (!reply.ok) throw new Error(errorMessageOf(reply));
    return reply.data ?? {};
  }

  private failRequest(noticeId: string, reason: string): void {
    this.pendingReplies.get(noticeId)?.(new Error(reason));
  }

  private sendHello(label: string, delayMs: number): void {
    if (this.confirmed || this.isClosed) return;
    const sealed = confirmedPairing().then((earlier) => this.envelopes.sealHello(label, earlier));
    sealed.then(this.events.send, (error) => {
      // Any failure to seal points to the keys in the pairing string.
      console.error(error);
      this.events.onDeclined("The pairing string is damaged. Copy all of it again.");
    });
    const nextDelayMs = Math.min(2 * delayMs, MAX_HELLO_DELAY_MS);
    this.helloTimer = setTimeout(() => this.sendHello(label, nextDelayMs), delayMs);
  }

  private confirm(): Promise<void> {
    if (this.isClosed) return Promise.resolve();
    this.confirmed ??= confirmAttempt(this.pairing.id).then(this.events.onPaired, (error) => {
      this.confirmed = undefined;
      throw error;
    });
    return this.confirmed;
  }

  private onReply(reply: NoticeReply): void {
    if (this.confirmed) this.pendingReplies.get(reply.noticeId)?.(reply);
    else if (!this.isClosed) this.events.onDeclined(errorMessageOf(reply));
  }
}

function errorMessageOf({ error }: NoticeReply): string {
  return String(error?.message ?? "The MCP server refused.").slice(0, 300);
}

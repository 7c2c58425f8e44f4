// The questions that wait for the person, oldest first. The prompt window and the expiry timer
// exist only while there is one.

import { BridgeError } from "../../protocol/errors.ts";
import type { Level } from "../../protocol/grant-rules.ts";
import type { Answered, Decision, Question } from "../../protocol/prompts.ts";
import { updateBadge } from "../state/badge.ts";
import { PromptWindow } from "./prompt-window.ts";

const MAX_PER_AGENT = 10;
const MAX_TOTAL = 30;
const EXPIRY_MS = 10 * 60_000;
const EXPIRY_CHECK_MS = 1000;

export interface Prompt {
  id: number;
  question: Question;
  ceiling: Level;
  expiresAt: number;
  resolve(decision: Decision): void;
}

export class PromptQueue {
  pending: Prompt[] = [];
  window?: PromptWindow;
  private lastId = 0;
  private expiryTimer?: ReturnType<typeof setInterval>;

  constructor(private readonly onAnswer: (answered: Answered) => void) {}

  add(question: Question, ceiling: Level, signal: AbortSignal): Promise<Decision> {
    const own = this.pending.filter((other) => other.question.agent.id === question.agent.id);
    if (own.length >= MAX_PER_AGENT || this.pending.length >= MAX_TOTAL) {
      const message = `Too many questions wait for the person: the limit is ${MAX_PER_AGENT} for an agent and ${MAX_TOTAL} in all. Wait for them with get_run, or withdraw some with abort_run.`;
      throw new BridgeError("rate_limited", message);
    }
    const { promise, resolve } = Promise.withResolvers<Decision>();
    const expiresAt = Date.now() + EXPIRY_MS;
    const prompt = { id: ++this.lastId, question, ceiling, expiresAt, resolve };
    const withdraw = () => this.resolve([prompt], { answer: "withdrawn" });
    signal.addEventListener("abort", withdraw);
    this.pending.push(prompt);
    this.render();
    return promise.finally(() => signal.removeEventListener("abort", withdraw));
  }

  resolve(prompts: Prompt[], decision: Decision): void {
    if (prompts.length === 0) return;
    for (const { resolve } of prompts) resolve(decision);
    this.pending = this.pending.filter((prompt) => !prompts.includes(prompt));
    this.render();
  }

  /** The prompt gets a new id, so that an answer to what the window showed before is ignored. */
  update(prompt: Prompt, changes: Partial<Prompt>): void {
    Object.assign(prompt, changes, { id: ++this.lastId });
    this.render();
  }

  expire(): void {
    const overdue = this.pending.filter(({ expiresAt }) => Date.now() >= expiresAt);
    this.resolve(overdue, { answer: "expired" });
  }

  private render(): void {
    void updateBadge({ questions: this.pending.length });
    const [oldest, ...others] = this.pending;
    if (!oldest) {
      clearInterval(this.expiryTimer);
      this.window?.close();
      this.expiryTimer = this.window = undefined;
      return;
    }
    // Expiry goes by the clock, since a timer stands still while the computer sleeps.
    this.expiryTimer ??= setInterval(() => this.expire(), EXPIRY_CHECK_MS);
    this.window ??= new PromptWindow({
      onAnswer: this.onAnswer,
      onClosed: () => {
        this.window = undefined;
        this.resolve(this.pending, { answer: "denied" });
      },
    });
    const { id, question, ceiling } = oldest;
    this.window.show({ id, question, ceiling, othersWaiting: others.length });
  }
}

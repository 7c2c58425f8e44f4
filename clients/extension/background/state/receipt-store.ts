// The details of the steps that ran, for the person's receipt. They hold values from pages, so they
// are kept for a day at most.

import { END_NOT_SEEN, type ReceiptStep, RUNNING } from "../../protocol/receipt.ts";
import { Cached } from "../lib/cached.ts";
import { serialQueue } from "../lib/serial-queue.ts";
import { loadSteps, type SavedStep, saveSteps } from "./saved-steps.ts";

export const RECEIPT_ALARM = "receipt expiry";
// Short of a day, since an alarm may be late.
const RETENTION_MS = 24 * 3600_000 - 5 * 60_000;
// They may all be private. Session storage holds 10 MB, and a character can take three bytes.
const MAX_CHARACTERS = 1_000_000;
const SAVE_AFTER_MS = 250;

class ReceiptStore {
  private readonly steps = new Map<string, { step: ReceiptStep; size: number }>();
  private readonly unsaved = new Set<string>();
  private readonly enqueue = serialQueue();
  private readonly loaded = new Cached(() => this.load());
  private saveTimer?: ReturnType<typeof setTimeout>;
  private alarmAt?: number;

  add(step: ReceiptStep): void {
    this.steps.set(step.id, { step, size: 0 });
    this.touch(step);
  }

  /** Call after each change to a step. One that was erased stays erased. */
  touch({ id }: ReceiptStep): void {
    if (!this.steps.has(id)) return;
    this.unsaved.add(id);
    this.saveTimer ??= setTimeout(() => this.save().catch(console.error), SAVE_AFTER_MS);
  }

  remove(step: ReceiptStep): void {
    this.touch(step);
    this.steps.delete(step.id);
  }

  /** Oldest first. What was done in private windows goes with the last of them. */
  async read(): Promise<ReceiptStep[]> {
    await this.loaded.get();
    const windows = await chrome.windows.getAll();
    if (!windows.some(({ incognito }) => incognito))
      for (const step of this.all()) if (step.isPrivate) this.remove(step);
    this.dropExpired();
    return this.all();
  }

  async clear(): Promise<void> {
    await this.loaded.get();
    for (const step of this.all()) this.remove(step);
    await this.save();
  }

  /** Also erases the steps that are too old, and comes back for the next of them. */
  save(): Promise<void> {
    return this.enqueue(async () => {
      // First, so that a failure does not keep later changes from being saved.
      this.saveTimer = undefined;
      await this.loaded.get();
      this.dropExpired();
      const changed = this.measureUnsaved();
      this.dropExcess();
      clearTimeout(this.saveTimer);
      this.saveTimer = undefined;
      const gone = [...this.unsaved].filter((id) => !this.steps.has(id));
      const kept = changed.filter(({ id }) => this.steps.has(id));
      this.unsaved.clear();
      await saveSteps(kept, gone);
      await this.setAlarm();
    });
  }

  private all(): ReceiptStep[] {
    const steps = [...this.steps.values()].map(({ step }) => step);
    return steps.sort((one, other) => one.time - other.time);
  }

  private measureUnsaved(): SavedStep[] {
    const changed: SavedStep[] = [];
    for (const id of this.unsaved) {
      const held = this.steps.get(id);
      if (!held) continue;
      const json = JSON.stringify(held.step);
      held.size = json.length;
      changed.push({ id, json, isPrivate: held.step.isPrivate });
    }
    return changed;
  }

  private dropExpired(): void {
    for (const { step } of this.steps.values())
      if (Math.abs(Date.now() - step.time) >= RETENTION_MS) this.remove(step);
  }

  /** Steps without a write go first, so that many idle clicks cannot push out the one that counts. */
  private dropExcess(): void {
    let excess = [...this.steps.values()].reduce((sum, { size }) => sum + size, -MAX_CHARACTERS);
    if (excess <= 0) return;
    const all = this.all();
    const isIdle = ({ events }: ReceiptStep) => !events.some(({ kind }) => kind === "write");
    const older = all.slice(0, all.length * 0.75);
    for (const step of new Set([...older.filter(isIdle), ...all])) {
      if (excess <= 0) return;
      excess -= this.steps.get(step.id)?.size ?? 0;
      this.remove(step);
    }
  }

  private async setAlarm(): Promise<void> {
    const [oldest] = this.all();
    const when = oldest && oldest.time + RETENTION_MS;
    if (when === this.alarmAt) return;
    this.alarmAt = when;
    await (when
      ? chrome.alarms.create(RECEIPT_ALARM, { when })
      : chrome.alarms.clear(RECEIPT_ALARM));
  }

  private async load(): Promise<void> {
    for (const json of await loadSteps()) {
      const step = cutShort(JSON.parse(json));
      this.steps.set(step.id, { step, size: json.length });
    }
  }
}

export const receiptStore = new ReceiptStore();

/** The last worker did not live to see the end of what was under way. */
function cutShort(step: ReceiptStep): ReceiptStep {
  if (step.outcome === RUNNING) step.outcome = "outcome_unknown";
  for (const event of step.events) if (event.kind === "write") event.status ??= END_NOT_SEEN;
  return step;
}

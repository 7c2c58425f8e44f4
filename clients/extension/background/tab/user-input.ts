// The person's own keys and clicks in a tab, as its content scripts report them.

import type { Notice } from "../../protocol/content-messages.ts";
import { BridgeError } from "../../protocol/errors.ts";
import type { InputKind } from "../../protocol/input.ts";
import { poll } from "../lib/time.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import { type Frame, ignorePageError } from "./frame.ts";

/** For this long after a key or a click, the person counts as being at work. */
const PAUSE_MS = 1500;

export class UserInput {
  /** When they last typed or clicked here, in ms since 1970. */
  lastAt = 0;
  readonly lastOf: Record<InputKind, number> = { look: 0, edit: 0, press: 0, repeat: 0 };
  /** The documents in which an agent may have the focus. */
  readonly focusedByAgent = new Set<Frame>();
  /** The document that held the person's cursor when an agent last began. */
  cursorFrame: Frame | undefined;
  private readonly events = new EventTarget();

  /** The listener lasts until the signal aborts. */
  onInput(listener: (kind: InputKind) => void, signal?: AbortSignal): void {
    const tell = (event: Event) => listener((event as CustomEvent<InputKind>).detail);
    this.events.addEventListener("input", tell, { signal });
  }

  async onNotice(
    source: Frame,
    { kind, stray }: Extract<Notice, { notice: "input" }>,
  ): Promise<void> {
    this.lastAt = this.lastOf[kind] = Date.now();
    this.events.dispatchEvent(new CustomEvent("input", { detail: kind }));
    if (!stray) return this.returnFocus(source);
    const to = this.cursorFrame;
    const replay = () => stray.stroke && to?.call("replayKey", stray.stroke);
    // These fail for a document that is gone, and the cursor with it.
    await Promise.all([to?.call("returnCursor"), replay()]).catch(ignorePageError);
    source.notify("yieldFocus");
    this.returnFocus();
  }

  /** Tells each document that the focus is the person's again. `informed` knows it already. */
  returnFocus(informed?: Frame): void {
    for (const frame of this.focusedByAgent) if (frame !== informed) frame.notify("yieldFocus");
    this.focusedByAgent.clear();
  }
}

/**
 * Waits until the person's last key or click is a moment past, and throws at their next.
 * `unheardAt` is the latest time of one that came before we listened.
 */
export async function awaitPause(
  { id, userInput }: { id: number; userInput: UserInput },
  check: () => void = () => {},
  unheardAt = 0,
): Promise<void> {
  const { lastAt } = userInput;
  await poll(PAUSE_MS, () => {
    check();
    if (userInput.lastAt !== lastAt) throw interruption(id);
    return Date.now() - Math.max(lastAt, unheardAt) >= PAUSE_MS;
  });
}

export function interruption(tabId: number): BridgeError {
  return new BridgeError(
    "interrupted_by_user",
    `The person is typing or clicking in tab ${tabNumberOf(tabId)}, so it was left as it is. Try again when they are done.`,
  );
}

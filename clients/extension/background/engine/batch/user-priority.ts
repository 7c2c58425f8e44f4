// The person comes first. A step that would disturb them starts only when they pause, and the batch
// ends at their next key or click. Their cursor is put back when the batch is over.

import type { PersonState } from "../../../content/person/turns.ts";
import type { ErrorBody, Step } from "../../../protocol/generated.ts";
import { poll } from "../../lib/time.ts";
import { tabNumberOf } from "../../state/tab-numbers.ts";
import { type Frame, ignoreFrameGone, ignorePageError } from "../../tab/frame.ts";
import type { Freshness, Snapshot } from "../../tab/snapshot.ts";
import type { Tab } from "../../tab/tab.ts";
import { awaitPause, interruption } from "../../tab/user-input.ts";
import { hasTarget } from "../targets/targets.ts";

const DISTURBS_NOBODY = /^(read|wait|expect|open_tab|focus_tab|handoff)$/;
const LEAVES_THE_FOCUS = /^(scroll|hover|highlight|viewport)$/;
// These ask nothing of the page, so that one which hangs can still be left.
const LEAVES_THE_PAGE = /^(navigate|reload|back|forward|close_tab)$/;
// These have the page confirm, before they touch it, that the turn could begin without a wait.
const CONFIRMS_TURN = /^(click|double_click|right_click)$/;
// What else goes wrong in a step that the person has interrupted is not the page's fault.
const OUTRANKS_INTERRUPTION =
  /^(stopped_by_user|aborted|approval_denied|permission_denied|tab_not_found)$/;
// A little over the 5 s for which a browser remembers a key or a click.
const ACTIVATION_MS = 5500;

// The batch's use of a tab's focus. It lasts from the first step that could disturb the person
// until the batch leaves the tab or asks them something.
interface FocusLease {
  tab: Tab;
  frames: Set<Frame>;
  hasFocus: boolean;
  ended: AbortController;
}

// The part of `Batch` that is used here. Importing the class would make a cycle.
interface Host {
  readonly steps: Step[];
  readonly step: Step;
  readonly index: number;
  readonly stepSent: boolean;
  readonly currentTab: Tab | undefined;
  readonly tab: Tab;
  assertRunning(): void;
  snapshot(freshness: Freshness): Promise<Snapshot>;
}

export class UserPriority {
  private lease: FocusLease | undefined;
  private interruptedIn: Tab | undefined;

  constructor(private readonly batch: Host) {}

  /** Call before a step touches its tab. */
  async beforeStep(): Promise<void> {
    const { step, tab } = this.batch;
    if (step.action === "handoff") {
      await this.end();
      await tab.callAll("forgetAgentsFocus");
    }
    if (DISTURBS_NOBODY.test(step.action)) return;
    if (LEAVES_THE_PAGE.test(step.action)) return awaitPause(tab, () => this.batch.assertRunning());
    const lease = this.openLease ?? (await this.begin());
    if (lease.hasFocus || LEAVES_THE_FOCUS.test(step.action)) return;
    lease.hasFocus = true;
    const resumes = /^(press|type)$/.test(step.action) && !hasTarget(step);
    const taking = [...lease.frames].map((at) => at.defer("takeFocus", resumes));
    if (!resumes) return;
    for (const frame of lease.frames) frame.flush();
    // The step finds out for itself if its own document is gone.
    await Promise.all(taking.map((answer) => answer.catch(ignorePageError)));
  }

  /** Call with the documents that a step comes into. */
  join(frames: Frame[]): void {
    const lease = this.openLease;
    if (!lease || this.interruptedIn) return;
    const { userInput } = lease.tab;
    for (const frame of frames.filter((other) => !lease.frames.has(other))) {
      lease.frames.add(frame);
      userInput.focusedByAgent.add(frame);
      frame.notify("beginTurn", true);
      if (userInput.cursorFrame?.isOpen) frame.notify("noteCursorElsewhere");
      if (lease.hasFocus) frame.notify("takeFocus", false);
    }
  }

  get isPaused(): boolean {
    return this.lease !== undefined && !this.openLease;
  }

  get isInterrupted(): boolean {
    return this.interruptedIn !== undefined;
  }

  /** Steps that only read may run on, unless a later one would disturb the person. */
  throwIfInterrupted(): void {
    const { steps, index } = this.batch;
    if (this.interruptedIn && wouldDisturb(steps.slice(index)))
      throw interruption(this.interruptedIn.id);
  }

  /** The error to give for a step that failed. */
  explain(error: ErrorBody): ErrorBody {
    const { batch } = this;
    // It says what became of a write, which decides whether the step may be repeated.
    if ("request" in error) return error;
    const isOurs = error.code === "interrupted_by_user";
    const tab = this.interruptedIn ?? (isOurs ? batch.currentTab : undefined);
    const mayBeCaused = !DISTURBS_NOBODY.test(batch.step.action);
    if (!tab || !(isOurs || (mayBeCaused && !OUTRANKS_INTERRUPTION.test(error.code)))) return error;
    const { index, stepSent } = batch;
    const ran = ["No step ran.", "Step 0 ran."][index] ?? `Steps 0 to ${index - 1} ran.`;
    const progress = [
      (index > 0 || !stepSent) && ran,
      stepSent && `Step ${index} had begun, and may be partly done.`,
    ].filter(Boolean);
    return {
      code: "interrupted_by_user",
      message: `The person is typing or clicking in tab ${tabNumberOf(tab.id)}, so the batch gave way. ${progress.join(" ")} Let them finish, or ask them. Then observe with tabId ${tabNumberOf(tab.id)}, and go on from step ${index}.`,
    };
  }

  /** The person is asked something, and may look around the tab meanwhile. */
  pause(): void {
    for (const frame of this.endTurn()) frame.flush();
  }

  /** Gives the documents, which hear of it with their next message. */
  private endTurn(): Frame[] {
    const lease = this.openLease;
    lease?.ended.abort();
    const frames = [...(lease?.frames ?? [])];
    for (const frame of frames) void frame.defer("endTurn");
    return frames;
  }

  /** Gives the cursor back, unless that would close a list or a menu: then their next key does. */
  async end(): Promise<void> {
    const { lease } = this;
    this.endTurn();
    this.lease = this.interruptedIn = undefined;
    if (!lease) return;
    const { userInput } = lease.tab;
    const frames = [...lease.frames].filter(({ isOpen }) => isOpen);
    const { cursorFrame } = userInput;
    if (!cursorFrame?.isOpen) {
      for (const frame of frames) void frame.defer("forgetCursor");
      return;
    }
    if (lease.tab.dialogs.isOpen) return;
    const answers = frames.map((frame) => frame.call("leaveFocus").catch(ignorePageError));
    if ((await Promise.all(answers)).some(Boolean)) return;
    await cursorFrame.call("returnCursor").catch(ignorePageError);
    userInput.returnFocus();
  }

  private get openLease(): FocusLease | undefined {
    return this.lease?.ended.signal.aborted ? undefined : this.lease;
  }

  private async begin(): Promise<FocusLease> {
    const { batch } = this;
    const { tab } = batch;
    const { userInput } = tab;
    const ended = new AbortController();
    const lease: FocusLease = { tab, frames: new Set(), hasFocus: false, ended };
    userInput.onInput(() => (this.interruptedIn = tab), ended.signal);
    const awaitsReturn = userInput.focusedByAgent.size > 0 && userInput.cursorFrame?.isOpen;
    const check = () => batch.assertRunning();
    const [only, ...others] = tab.openFrames();
    if (only?.wasTurnPlain && !others.length && CONFIRMS_TURN.test(batch.step.action)) {
      this.lease = lease;
      await awaitPause(tab, check);
      this.beginWithNextCall(lease, only, !!awaitsReturn);
      return lease;
    }
    const states = new Map<Frame, PersonState | undefined>();
    const enter = (frames: Frame[]) =>
      Promise.all(
        frames.map(async (frame) => {
          lease.frames.add(frame);
          userInput.focusedByAgent.add(frame);
          // A frame that hangs must not keep the step from the others.
          const ignore = frame.frameId ? ignorePageError : ignoreFrameGone;
          states.set(frame, await frame.call("beginTurn", false).catch(ignore));
        }),
      );
    try {
      await enter(tab.openFrames());
      const top = tab.topFrame;
      if (top && states.get(top)?.cursorFrame !== undefined) {
        const { frames } = await batch.snapshot("shape");
        await enter(frames.filter((frame) => !lease.frames.has(frame)));
      }
      if (!awaitsReturn) userInput.cursorFrame = top && frameWithCursor(top, states);
      const { cursorFrame } = userInput;
      const isInUnwatchedFrame = cursorFrame && states.get(cursorFrame)?.cursorFrame !== undefined;
      const unheardAt = [...states.values()].map((state) => state?.unheardAt ?? 0);
      await awaitPause(tab, check, Math.max(...unheardAt));
      if (top && isInUnwatchedFrame) await awaitActivationExpiry(top, check);
      for (const frame of cursorFrame ? userInput.focusedByAgent : [])
        if (frame !== cursorFrame) frame.notify("noteCursorElsewhere");
      if (top) top.wasTurnPlain = states.get(top)?.cursorFrame === undefined;
    } finally {
      this.lease = lease;
    }
    return lease;
  }

  /** If the person's cursor turns out to be in a frame, the turn pauses, and begins the long way. */
  private beginWithNextCall(lease: FocusLease, top: Frame, awaitsReturn: boolean): void {
    const { userInput } = lease.tab;
    lease.frames.add(top);
    userInput.focusedByAgent.add(top);
    top.defer("beginTurn", false).then(({ hasCursor, cursorFrame }) => {
      top.wasTurnPlain = cursorFrame === undefined;
      if (this.openLease !== lease) return;
      if (!top.wasTurnPlain) this.pause();
      else if (!awaitsReturn) userInput.cursorFrame = hasCursor ? top : undefined;
    }, ignorePageError);
  }
}

/** The person's cursor is in a frame that we are not in, and only the browser can tell of them. */
async function awaitActivationExpiry(top: Frame, check: () => void): Promise<void> {
  const hasExpired = await poll(ACTIVATION_MS, async () => {
    check();
    return !(await top.call("isActivated").catch(ignoreFrameGone));
  });
  if (!hasExpired) throw interruption(top.tabId);
}

/** The innermost document that we are in, on the way to the person's cursor. */
function frameWithCursor(
  frame: Frame,
  states: Map<Frame, PersonState | undefined>,
): Frame | undefined {
  const state = states.get(frame);
  if (!state?.hasCursor) return undefined;
  const inner = [...states.keys()].find(
    ({ owner }) => owner?.frame === frame && owner.id === state.cursorFrame,
  );
  return inner ? frameWithCursor(inner, states) : frame;
}

/** Whether one of these steps would disturb the person before the batch moves to a new tab. */
function wouldDisturb(steps: Step[]): boolean {
  const next = steps.find(({ action }) => action === "open_tab" || !DISTURBS_NOBODY.test(action));
  return next !== undefined && next.action !== "open_tab";
}

// A page that gives a request up in seconds could never be answered in time. So one that was allowed
// too late may go once, when the agent repeats its step or the page tries again.

import { BridgeError } from "../../../protocol/errors.ts";
import type { ShownWrite } from "../../../protocol/writes.ts";

const MAX_PASSES = 20;

/** The part of `StepCause` that is used here. Importing it would make a cycle. */
interface Cause {
  step?: object;
  isRunning: boolean;
  describe(): unknown;
}

export class Passes {
  /** Each with the step that set it off. */
  private readonly open = new Map<string, Cause>();
  /** The page has used a pass after its agent was told to repeat the step. */
  private taken: { cause: Cause; name: string } | undefined;

  /** Gives whether it has one now. */
  add(shown: ShownWrite, cause: Cause): boolean {
    if (shown.isCut || this.open.size >= MAX_PASSES) return false;
    this.open.set(JSON.stringify(shown), cause);
    return true;
  }

  take(shown: ShownWrite, name: string, current: Cause): boolean {
    const key = JSON.stringify(shown);
    const cause = this.open.get(key);
    if (cause && !cause.isRunning && !(current.isRunning && isSameStep(cause, current)))
      this.taken = { cause, name };
    return this.open.delete(key);
  }

  /** Refuses once the repeat that would send it a second time. */
  assertNotSent(next: Cause): void {
    if (!this.taken || !isSameStep(this.taken.cause, next)) return;
    const { name } = this.taken;
    this.taken = undefined;
    const message = `This step did not run: the page has meanwhile tried ${name} again, and that was sent. Repeat the step only to send a second one.`;
    throw new BridgeError("aborted", message, { request: name });
  }
}

/** The wording names the control, however the step found it. But it does so only once it is found. */
export function isSameStep(one: Cause, other: Cause): boolean {
  const areEqual = (a: unknown, b: unknown) => !!a && JSON.stringify(a) === JSON.stringify(b);
  return areEqual(one.step, other.step) || areEqual(one.describe(), other.describe());
}

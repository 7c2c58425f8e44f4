// Runs a step, and where it lacks a grant that the person could give, asks them and tries again.

import type { Step } from "../../protocol/generated.ts";
import { lapseApproval, seekApproval } from "../consent/approval.ts";
import { canAskAbout } from "../consent/asking.ts";
import type { NotGranted } from "../page/access.ts";
import type { Batch } from "./batch.ts";

// A step can need its tab's site, a frame's and a destination's.
const MOST_QUESTIONS = 4;

export async function withApproval(
  batch: Batch,
  run: (step: Step) => Promise<void>,
): Promise<void> {
  await lapseApproval(batch);
  let step = batch.step;
  for (let asked = 0; ; asked++) {
    try {
      return await run(step);
    } catch (error) {
      if (!(await canAskAbout(batch.agent, error))) throw error;
      const refusal = error as NotGranted;
      // A `fill` goes on from the field that was refused. Nothing else is ever sent again.
      const field = refusal.details.field as number | undefined;
      if (field) [step, asked] = [{ ...step, fields: step.fields?.slice(field) }, 0];
      else if (batch.stepSent || asked === MOST_QUESTIONS) throw error;
      batch.stepSent = false;
      const left = [step, ...batch.steps.slice(batch.index + 1)];
      await seekApproval(batch, refusal, left);
    }
  }
}

// Runs a step, and where it lacks a grant that the person could give, asks them and tries again.

import type { Step } from "../../protocol/generated.ts";
import type { Question } from "../../protocol/prompts.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { expireApproval } from "../engine/consent/approval.ts";
import { approvalVoided, askAboutPage, askUser, canAskAbout } from "../engine/consent/ask-user.ts";
import { allowCrossings, askAboutCrossings, CrossingRefused } from "../engine/consent/crossings.ts";
import { locate, withRetry } from "../engine/locate.ts";
import type { NotGrantedError } from "../permissions/access.ts";
import { levelFor } from "../permissions/grants.ts";
import { allowOnce, downgradeOneTimeGrants } from "../permissions/one-time-grants.ts";
import { locatorsOf, type Preview, previewOf } from "./preview.ts";
import { crossingsInPreview } from "./preview-crossings.ts";

// A step can need its tab's site, a frame's and a destination's.
const MAX_QUESTIONS = 4;

export async function withApproval(
  batch: Batch,
  run: (step: Step) => Promise<void>,
): Promise<void> {
  await expireApproval(batch);
  let step = batch.step;
  for (let asked = 0; ; asked++) {
    try {
      return await run(step);
    } catch (error) {
      const crosses = error instanceof CrossingRefused;
      if (!crosses && !(await canAskAbout(batch.agent, error))) throw error;
      const refusal = error as NotGrantedError;
      // A `fill` goes on from the field that was refused. Nothing else is ever sent again.
      const field = refusal.details.field as number | undefined;
      if (field) [step, asked] = [{ ...step, fields: step.fields?.slice(field) }, 0];
      else if (batch.stepSent || asked === MAX_QUESTIONS) throw error;
      batch.stepSent = false;
      const left = [step, ...batch.steps.slice(batch.index + 1)];
      await (crosses ? askAboutCrossings(batch, error) : seekApproval(batch, refusal, left));
    }
  }
}

/** Asks for what was refused. `steps` are those left, from the current one on. */
async function seekApproval(batch: Batch, refusal: NotGrantedError, steps: Step[]): Promise<void> {
  const { origin, need } = refusal;
  const { agent } = batch;
  if (need === "read") {
    await askUser(batch, { kind: "access", agent, origin, need, steps: [] });
    return allowOnce(agent, need, origin);
  }
  const isConfirming = (await levelFor(agent, origin)) === "confirm";
  if (isConfirming) await awaitTarget(batch, steps[0] as Step);
  const shown = await previewOf(batch, steps);
  const crossings = await crossingsInPreview(batch, steps, shown, origin);
  const asking = { agent, origin, steps: shown.sentences, crossings };
  const question: Question = isConfirming
    ? { ...asking, kind: "confirm" }
    : { ...asking, kind: "access", need };
  await askAboutPage(batch, question, shown.page ? batch.tab.id : undefined);
  if (serialized(shown) !== serialized(await previewOf(batch, steps))) throw approvalVoided();
  await allowCrossings(agent, crossings);
  // The person has granted the site instead, and is asked about what the steps send.
  if ((await levelFor(agent, origin)) === "guard") return;

  downgradeOneTimeGrants(agent);
  batch.approval = { ...shown, firstStep: batch.index };
  await allowOnce(agent, "act", origin);
  // The person saw which steps go into which frame.
  const fingerprints = [...shown.fingerprints.values()].flatMap((ofStep) => [...ofStep.values()]);
  for (const other of new Set(fingerprints.flatMap((fingerprint) => fingerprint?.origins ?? []))) {
    if ((await levelFor(agent, other)) === "confirm") await allowOnce(agent, "act", other);
  }
}

/** The person is not asked about a step that would fail anyway, or before its element is there. */
async function awaitTarget(batch: Batch, step: Step): Promise<void> {
  const [first] = locatorsOf(step);
  if (!first || !batch.currentTab || step.optional) return;
  const [locator, prefers] = first;
  await withRetry(batch, locator, () => locate(batch, locator, prefers, "read"));
}

function serialized({ page, sentences, fingerprints }: Preview): string {
  return JSON.stringify([page, sentences, [...fingerprints.values()].map((ofStep) => [...ofStep])]);
}

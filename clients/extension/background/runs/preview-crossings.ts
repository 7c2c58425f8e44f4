// The crossings of the steps that the person is about to be shown, so that one question covers both.

import type { Step } from "../../protocol/generated.ts";
import type { Crossing } from "../../protocol/prompts.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { FOCUSED } from "../engine/consent/approval.ts";
import { crossingsOfStep, crossingsOfTarget, onePerPair } from "../engine/consent/crossings.ts";
import { locatorKey } from "../engine/targets/targets.ts";
import { holdsSecret } from "../privacy/tool-arguments.ts";
import { locatorsOf, type Preview } from "./preview.ts";

/** An element that is not on the page yet is taken to be on `origin`. */
export async function crossingsInPreview(
  batch: Batch,
  steps: Step[],
  { fingerprints }: Preview,
  origin: string,
): Promise<Crossing[]> {
  const crossings: Crossing[] = [];
  for (const [offset, step] of steps.slice(0, fingerprints.size).entries()) {
    crossings.push(...(await crossingsOfStep(batch, step)));
    const shown = fingerprints.get(batch.index + offset);
    for (const locator of step.fields ? locatorsOf(step).map(([field]) => field) : [step]) {
      const element = shown?.get(locatorKey(locator)) ?? shown?.get(FOCUSED);
      const isSecret = step.arguments ? holdsSecret(step) : (element?.isSecret ?? true);
      const to = { origin: element?.origins[0] ?? origin, isSecret };
      crossings.push(...(await crossingsOfTarget(batch.agent, steps.slice(offset), locator, to)));
    }
  }
  return onePerPair(crossings);
}

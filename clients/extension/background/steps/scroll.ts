// scroll.

import type { Step } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { locate, withRetry } from "../engine/locate.ts";
import { beginObserving, settle } from "../engine/settle.ts";
import { hasTarget } from "../engine/targets/targets.ts";
import type { Frame } from "../tab/frame.ts";

export async function scroll(batch: Batch, step: Step): Promise<void> {
  const target = hasTarget(step)
    ? await withRetry(batch, step, (isFirst) => locate(batch, step, "content", "read", isFirst))
    : undefined;
  const frame = target?.frame ?? ((await batch.snapshot("shape")).frames[0] as Frame);
  const baseline = await beginObserving(batch.tab);
  batch.markSent();
  batch.scrolled = true;
  if (!step.direction) await frame.call("scrollIntoView", target?.id as number);
  else if (!(await frame.call("scrollPage", target?.id ?? null, step.direction)))
    batch.noEffect.add(batch.index);
  await settle(batch, baseline, "value");
}

// What the page tells about the values in its requests.

import type { Step } from "../../../protocol/generated.ts";
import type { WriteContext } from "../../permissions/writes/describe.ts";
import { fieldsOf } from "../targets/targets.ts";
import type { WriteGuard } from "./guard.ts";

const MAX_ENTERED = 200;

export function noteEntered({ entered }: WriteGuard, step: Step | undefined): void {
  if (!step || !/^(fill|type)$/.test(step.action)) return;
  entered.push(
    ...(step.fields ? fieldsOf(step).flatMap(([, values]) => values) : [step.value ?? ""]),
  );
  entered.splice(0, entered.length - MAX_ENTERED);
}

export async function contextOf({ tab, entered }: WriteGuard): Promise<WriteContext> {
  const secrets = tab.openFrames().flatMap(({ masked }) => masked.map(({ value }) => value));
  return { entered, secrets };
}

// Notes for the log between which sites a text was not let through. It never notes the text.

import type { Agent } from "../../../protocol/generated.ts";
import type { Crossing } from "../../../protocol/prompts.ts";
import { activityLog } from "../../state/activity-log.ts";
import { requestStateOf } from "../../state/request-state.ts";

const MAX_CROSSINGS = 5;

export async function recordRefusedCrossings(
  agent: Agent,
  crossings: Crossing[] = [],
): Promise<void> {
  if (!crossings.length) return;
  // A site that the log does not name yet may have been read in a private window.
  const logged = new Set((await activityLog.read()).map(({ origin }) => origin));
  const state = requestStateOf(agent);
  state.refusedCrossings = crossings.slice(0, MAX_CROSSINGS).map(({ from, to }) => ({
    from: logged.has(from) && !state.isPrivate ? from : undefined,
    to: state.isPrivate ? undefined : to,
  }));
}

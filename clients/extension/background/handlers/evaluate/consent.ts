// The person's consent to a script.

import { assertNotConsentPage } from "../../../protocol/consent-page.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import type { Agent } from "../../../protocol/generated.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { approvalVoided, askUser, voidOnNavigation } from "../../engine/consent/ask-user.ts";
import {
  allowCrossings,
  askAboutCrossings,
  CrossingRefused,
  crossingsOf,
} from "../../engine/consent/crossings.ts";
import { NotGrantedError, originOf, recordOriginUse } from "../../permissions/access.ts";
import { ceilingFor, levelFor, scriptAccessFor } from "../../permissions/grants.ts";
import { allowOnce } from "../../permissions/one-time-grants.ts";
import { mayPrompt } from "../../permissions/prompts.ts";
import { readPolicy } from "../../state/policy.ts";
import type { Frame } from "../../tab/frame.ts";
import { retryAcrossNavigation } from "../../tab/tab.ts";

/** The top document of the batch's tab, once this script may run there. */
export async function enterForScript(batch: Batch, script: string): Promise<Frame> {
  const { agent, tab } = batch;
  const enter = () => retryAcrossNavigation(() => tab.enter(batch, "act"));
  const navigationListener = new AbortController();
  const navigated = voidOnNavigation(tab.id, navigationListener.signal);
  try {
    const { url } = await tab.info();
    assertNotConsentPage(url);
    // Without an origin, entering waits for a first page or says what is wrong.
    const origin = originOf(url) ?? (await enter()).origin;
    recordOriginUse(agent, "act", origin);
    const access = await scriptAccessFor(agent, origin);
    if (access === "refuse") throw await refusal(agent, origin);
    const crossings = await crossingsOf(agent, [{ text: script }], { origin });
    if (access === "run" && crossings.length)
      await askAboutCrossings(batch, new CrossingRefused(crossings));
    if (access !== "run") {
      if (!(await mayPrompt())) throw unattended(origin);
      const mayLast = access === "ask";
      await askUser(
        batch,
        { kind: "script", agent, origin, script, mayLast, crossings },
        navigated,
      );
      await allowCrossings(agent, crossings);
      // The person may have changed their mind while the script waited for its turn.
      if ((await scriptAccessFor(agent, origin)) === "refuse") throw await refusal(agent, origin);
      await allowOnce(agent, "act", origin);
    }
    const top = await enter();
    if (access !== "run" && (navigated.aborted || top.origin !== origin)) throw approvalVoided();
    if (top.origin !== origin) throw originChanged();
    return top;
  } finally {
    navigationListener.abort();
  }
}

export function originChanged(): BridgeError {
  return new BridgeError(
    "permission_denied",
    "The tab went to another site, so the script did not run. Observe before you try again.",
  );
}

async function refusal(agent: Agent, origin: string): Promise<BridgeError> {
  if ((await readPolicy()).blockScripts) {
    return new BridgeError("permission_denied", "This browser's policy forbids scripts. Use act.");
  }
  const level = (await levelFor(agent, origin)) ?? (await ceilingFor(agent, origin));
  return new NotGrantedError("act", origin, level);
}

function unattended(origin: string): BridgeError {
  return new BridgeError(
    "permission_denied",
    `Scripts are not granted on ${origin}, and this browser runs unattended. Its presets need act on that site, and --allow-scripts ${origin}.`,
    { origin },
  );
}

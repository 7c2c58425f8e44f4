// Refuses text that holds one of our masks. An agent that writes back what it has read would
// otherwise replace a secret with its mask.

import { BridgeError } from "../../../protocol/errors.ts";
import { MASK } from "../../../protocol/find-secrets.ts";
import type { Step } from "../../../protocol/generated.ts";
import { STEP_RULES } from "../../../protocol/generated.ts";
import { SECRET_MASK } from "../../privacy/flow-secret-mask.ts";
import { argumentTexts } from "../../privacy/tool-arguments.ts";
import { URL_MASK } from "../../privacy/urls.ts";
import { maskedInside } from "../../tab/masked-values.ts";
import type { Target } from "./targets.ts";

// Also with other quotes or spaces, or escaped for Markdown or an address.
const TEXT_MASK = /\[secret,\s*reveal:\s*true\\?\]|(\[|%5B)secret(,|%2C)(\+|%20)reveal/i;
const FIELD_MASK = /^\s*\[secret(, filled)?\]\s*$/;
const ADDRESS_MASK = /[=/](…|%E2%80%A6)(?=[&#;/?]|$)/i;
const ADDRESSES = /\bhttps?:\/\/[^\s"'<>)]+/g;

const TEXT_REMEDY =
  "To change the text around a secret, use type with replace, on a passage without the mask. " +
  "For the value itself, read with reveal:true.";
const ADDRESS_REMEDY = "Click the link instead, or read it with reveal:true.";

function textsOf(step: Step): string[] {
  const { action, value, fields, replace, promptText, secretOrigin } = step;
  const writes = STEP_RULES[action].level === "act" && secretOrigin === undefined;
  const values = writes ? [value, replace, ...(fields ?? []).flatMap((at) => at.slice(1))] : [];
  return [...values, ...argumentTexts(step), promptText].filter((text) => text !== undefined);
}

function refusal(mask: string, remedy: string): BridgeError {
  return new BridgeError(
    "invalid_tool_input",
    `${mask} is a mask, and would be written in place of the real value. ${remedy}`,
  );
}

/** Call before any step of the batch runs. */
export function assertNoMask(step: Step): void {
  const texts = textsOf(step);
  if (texts.some((text) => TEXT_MASK.test(text))) throw refusal(MASK, TEXT_REMEDY);
  if (texts.some((text) => FIELD_MASK.test(text)))
    throw refusal(SECRET_MASK, "Leave that field out, and it keeps its value.");
  const addresses = texts.flatMap((text) => text.match(ADDRESSES) ?? []);
  if (step.url && (step.action === "navigate" || step.action === "open_tab"))
    addresses.push(step.url);
  const isMasked = (url: string) =>
    ADDRESS_MASK.test(url) || TEXT_MASK.test(url) || url.includes(SECRET_MASK);
  if (addresses.some(isMasked))
    throw refusal(`The address's ${URL_MASK} or ${SECRET_MASK}`, ADDRESS_REMEDY);
}

/** The mask of a flow's secret is also an ordinary word, so it counts only where one stands. */
export function assertKeepsSecrets(step: Step, { frame, node }: Target): void {
  if (!textsOf(step).some((text) => text.includes(SECRET_MASK))) return;
  if (maskedInside(frame, node).length) throw refusal(SECRET_MASK, TEXT_REMEDY);
}

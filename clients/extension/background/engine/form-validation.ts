// Whether the form that a step sent was turned down: by the browser, the page or the server.

import type { InvalidField } from "../../protocol/activity.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { maskText } from "../../protocol/find-secrets.ts";
import { originOf } from "../permissions/access.ts";
import { clip } from "../privacy/clip.ts";
import { type Frame, ignorePageError } from "../tab/frame.ts";
import { retryAcrossNavigation } from "../tab/tab.ts";
import { refs } from "../view/refs.ts";
import type { Batch } from "./batch/batch.ts";
import type { Baseline } from "./settle.ts";

const MAX_FIELDS_NAMED = 8;
const LEAVES = /^(navigate|open_tab|back|forward|reload|close_tab)$/;
// Bad Request and Unprocessable Content.
const INVALID_INPUT: unknown[] = [400, 422];

/** Call before a click on the element, or Enter in it, that may send its form. */
export async function watchForm(
  frame: Frame,
  id: number,
  by: "click" | "enter" | "submit",
): Promise<void> {
  await frame.call("watchForm", id, by);
}

export async function assertFormAccepted(
  batch: Batch,
  frame: Frame,
  baseline: Baseline,
): Promise<void> {
  const attempt = batch.tab.activity.formIn(frame);
  if (attempt?.invalid.length && frame.isOpen) throw formInvalid(frame, attempt.invalid);
  if (attempt?.fieldNames.length && !frame.isOpen) {
    const next = await successorOf(batch, frame).catch(ignorePageError);
    const returned = await next
      ?.call("invalidFieldsAfterLoad", attempt.fieldNames)
      .catch(ignorePageError);
    if (next && returned?.length) throw formInvalid(next, returned);
  }
  if (attempt && batch.tab.activity.hasSubmitted && batch.tab.dialogs.stays > baseline.stays) {
    throw new BridgeError(
      "navigation_failed",
      'The page asked to stay, so the form was not sent. To send it, add "dialog":"accept" to the step.',
    );
  }
  if (attempt) assertServerAccepted(batch, frame, baseline);
  // The next step would leave the page before its answer was read.
  if (LEAVES.test(batch.steps[batch.index + 1]?.action ?? "")) {
    await batch.snapshot("shape").catch(ignorePageError);
    batch.tab.activity.collectMessages();
  }
}

/** A request that failed beside one that went well, such as a page's analytics, decides nothing. */
function assertServerAccepted({ tab }: Batch, frame: Frame, baseline: Baseline): void {
  const writes = tab.activity.writes().filter(({ at }) => at >= baseline.at);
  const own = writes.filter(({ url }) => originOf(url) === frame.origin);
  const deciding = own.length ? own : writes;
  if (!deciding.length || !deciding.every(({ outcome }) => INVALID_INPUT.includes(outcome))) return;
  throw new BridgeError(
    "form_invalid",
    `The server turned the form down with status ${deciding[0]?.outcome}.`,
  );
}

/** The document that has taken its place, if the agent may read that. */
async function successorOf(batch: Batch, { frameId }: Frame): Promise<Frame | undefined> {
  if (frameId === 0) return retryAcrossNavigation(() => batch.tab.enter(batch, "read"));
  return (await batch.snapshot()).frames.find((frame) => frame.frameId === frameId);
}

function formInvalid(frame: Frame, fields: InvalidField[]): BridgeError {
  const named = fields.slice(0, MAX_FIELDS_NAMED).map(({ id, name, reason }) => {
    const why = reason && ` (${clip(maskText(reason), 100)})`;
    return `${refs.refOf(frame, id)} ${clip(maskText(name), 60)}${why}`;
  });
  const more = fields.length > named.length ? `; and ${fields.length - named.length} more` : "";
  return new BridgeError(
    "form_invalid",
    `The form was turned down. Correct: ${named.join("; ")}${more}`,
  );
}

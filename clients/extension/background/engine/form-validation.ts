// Whether the form that a step sent was turned down: by the browser, the page or the server.

import type { InvalidField } from "../../content/fields/forms.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { maskText } from "../../protocol/find-secrets.ts";
import { clip } from "../privacy/clip.ts";
import { type Frame, ignorePageError } from "../tab/frame.ts";
import { retryAcrossNavigation } from "../tab/tab.ts";
import { refs } from "../view/refs.ts";
import type { Batch } from "./batch/batch.ts";
import type { Baseline } from "./settle.ts";

const MAX_FIELDS_NAMED = 8;

/** Call before a click on the element, or Enter in it, that may send its form. */
export async function watchForm(
  frame: Frame,
  id: number,
  by: "click" | "enter" | "submit",
): Promise<void> {
  frame.sentFieldNames = await frame.call("watchForm", id, by);
}

export async function assertFormAccepted(
  batch: Batch,
  frame: Frame,
  baseline: Baseline,
): Promise<void> {
  const fieldNames = frame.sentFieldNames;
  frame.sentFieldNames = undefined;
  if (!fieldNames) return;
  const madeRequest = batch.tab.traffic.requests > baseline.requests;
  const refused = await frame.call("invalidFields", madeRequest).catch(ignorePageError);
  if (refused?.length) throw formInvalid(frame, refused);
  if (refused || !fieldNames.length) return;
  const next = await successorOf(batch, frame).catch(ignorePageError);
  const returned = await next?.call("invalidFieldsAfterLoad", fieldNames).catch(ignorePageError);
  if (next && returned?.length) throw formInvalid(next, returned);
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

// upload: to a file input, through the button that opens its picker, or onto a drop zone.

import type { FileMetadata } from "../../content/fields/upload.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { LIMITS, type Step } from "../../protocol/generated.ts";
import { levelOf } from "../../protocol/step-rules.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { approvalVoided, askUser } from "../engine/consent/ask-user.ts";
import { locate, withRetry } from "../engine/locate.ts";
import { clickOn } from "../engine/pointer.ts";
import { recordFiles } from "../engine/receipt/recorder.ts";
import { type Baseline, beginObserving, settle } from "../engine/settle.ts";
import { ensureActionable } from "../engine/targets/actionability.ts";
import { exactFingerprintOf, isUnchanged } from "../engine/targets/fingerprint.ts";
import { elementError, type Target } from "../engine/targets/targets.ts";
import { recordChange } from "../engine/undo.ts";

import { openFile, readFilePart } from "../files/store.ts";
import { UploadRequests } from "../files/upload-requests.ts";

import { poll } from "../lib/time.ts";
import { type Frame, ignoreFrameGone, ignorePageError } from "../tab/frame.ts";
import { withFilePickerShim } from "../tab/shims/file-picker-shim.ts";
import { locateField } from "./fill.ts";
import { assertNotRefused, type Reaction, watchReaction } from "./upload-verdict.ts";

const USUAL_PICKER_MS = 700;
// For this long after a click, the browser lets a page open a picker.
const PICKER_TIMEOUT_MS = 5000;
const UPLOAD_TIMEOUT_MS = 30_000;
const REACTION_TIMEOUT_MS = 1500;

/** Begun just before the page gets the files. */
interface Handover {
  baseline: Baseline;
  reaction: (uploads: UploadRequests) => Promise<Reaction>;
}

export async function upload(batch: Batch, step: Step): Promise<void> {
  const files = step.files
    ? await Promise.all(step.files.map(({ id }) => openFile(batch.agent, id)))
    : await pickFiles(batch, step);
  recordFiles(batch, files);
  const metadata = files.map(({ name, type }) => ({ name, mimeType: type }));
  const target = await withRetry(batch, step, async (isFirst) => {
    const opened = await locateField(batch, step, isFirst);
    // A file input is often hidden on purpose.
    if (opened.field.kind !== "file" || (await opened.frame.call("isVisibleById", opened.id)))
      await ensureActionable(opened, true);
    return opened;
  });
  const { frame, id, field } = target;
  const watching = new AbortController();
  try {
    await frame.call("beginUpload");
    await sendBytes(batch, frame, files);
    const uploads = new UploadRequests(batch.tab.id, files, watching.signal);
    const { baseline, reaction } =
      field.kind === "file" && (await frame.call("chooseInputIn", id))
        ? await setFiles(batch, target, metadata)
        : await withFilePickerShim(frame, () => uploadVia(batch, target, metadata));
    recordChange(batch);
    await settle(batch, baseline, "value");

    // A page may read a large file for a while before it shows or sends anything.
    await poll(REACTION_TIMEOUT_MS, async () => (await reaction(uploads)).sign === "clear");
    if (uploads.inFlight.size) {
      await poll(UPLOAD_TIMEOUT_MS, () => !uploads.inFlight.size || batch.isInterrupted);
      await settle(batch, baseline, "value");
    }
    assertNotRefused(await reaction(uploads), uploads);
    if (uploads.inFlight.size) assertNoActionFollows(batch);
  } finally {
    watching.abort();
    await frame.call("endUpload").catch(ignorePageError);
  }
}

async function sendBytes(batch: Batch, frame: Frame, files: File[]): Promise<void> {
  for (const [index, file] of files.entries()) {
    for (let offset = 0; offset < file.size; offset += LIMITS.FILE_PART_BYTES) {
      batch.assertRunning();
      await frame.call("addFilePart", index, await readFilePart(file, offset));
    }
  }
}

async function beginHandover(batch: Batch, frame: Frame): Promise<Handover> {
  const reaction = await watchReaction(batch, frame);
  const baseline = await beginObserving(batch.tab);
  batch.markSent();
  return { baseline, reaction };
}

async function setFiles(
  batch: Batch,
  { frame, id }: Target,
  metadata: FileMetadata[],
): Promise<Handover> {
  const handover = await beginHandover(batch, frame);
  await frame.call("setInputFiles", id, metadata).catch(ignoreFrameGone);
  return handover;
}

/** For a target that is no file input: tries what a person would, the surest way first. */
async function uploadVia(
  batch: Batch,
  target: Target,
  metadata: FileMetadata[],
): Promise<Handover> {
  const { frame, id, node } = target;
  const mayClick = !(await frame.call("clickWouldLeave", id));
  const opensPicker = (timeoutMs: number) =>
    mayClick && poll(timeoutMs, () => frame.call("hasFileInput"));
  if (mayClick) await withRetry(batch, batch.step, () => clickOn(batch, target));
  if ((await opensPicker(USUAL_PICKER_MS)) || (await frame.call("chooseInputIn", id)))
    return setFiles(batch, target, metadata);

  const handover = await beginHandover(batch, frame);
  if (await frame.call("dropFiles", id, metadata)) return handover;
  if ((await opensPicker(PICKER_TIMEOUT_MS)) || (await frame.call("chooseInputBeside", id)))
    return setFiles(batch, target, metadata);
  const remedy = mayClick
    ? " It was clicked: if that opened a menu, upload to the menu's item."
    : "";
  const cause = `opens no file picker and takes no dropped file.${remedy}`;
  throw elementError("unsupported_action", node, cause);
}

/** The result names an unfinished upload as pending work, but a form must not be sent without it. */
function assertNoActionFollows({ steps, index }: Batch): void {
  if (steps.slice(index + 1).every((step) => levelOf(step) === "read")) return;
  throw new BridgeError(
    "outcome_unknown",
    "The page is still sending the file, so the later steps did not run. Wait, and do not upload it again.",
  );
}

/** For a step without files: the person picks them, for that element in that document alone. */
async function pickFiles(batch: Batch, step: Step): Promise<File[]> {
  const { agent, tab } = batch;
  const target = await withRetry(batch, step, () => locate(batch, step, "field", "act"));
  const shown = await exactFingerprintOf(target);
  const rules = await target.frame.call("fileRules", target.id);
  // Meanwhile, a dialog in the page is the person's to answer.
  tab.dialogs.answer = undefined;
  const files = await askUser(batch, {
    kind: "pick",
    agent,
    origin: target.frame.origin,
    element: shown.name,
    ...rules,
  });
  tab.dialogs.answer = step;
  const now = await locate(batch, step, "field", "act").catch(ignorePageError);
  if (!now || !isUnchanged(shown, await exactFingerprintOf(now))) throw approvalVoided();
  return files;
}

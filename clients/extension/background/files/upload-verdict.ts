// Whether a page took the files that it was given. Many pages empty the input either way, so
// this goes by what the page then sent and showed.

import type { UploadFeedback, UploadMessage } from "../../content/fields/upload-feedback.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { maskText } from "../../protocol/find-secrets.ts";
import { clip } from "../privacy/clip.ts";
import type { UploadRequests } from "./upload-requests.ts";

const REJECTION_WORDS =
  /\b(too (large|big|small|many)|not (allowed|supported|accepted|permitted|valid|uploaded)|unsupported|invalid|rejected|refused|failed|exceeds?|(could not|couldn't|cannot|can't|unable to) (be )?(upload|attach|read|process))|^error\b/i;
const SUCCESS_WORDS = /\b(uploaded|uploading|attached|imported|added|received|selected|success)/i;
// A caption has room for the file's size beside its name, and no more.
const MAX_CAPTION_LENGTH = 14;
// More new text than this is the file's content on show, in which any word may stand.
const MAX_MESSAGES = 12;

export function assertUploadAccepted(
  files: File[],
  reaction: UploadFeedback,
  requests: UploadRequests,
): void {
  const [failure] = requests.failures.values();
  if (failure) throw rejectedError(`The page sent the file, and that failed: ${failure}.`);
  if (requests.inFlight.size)
    throw outcomeUnknownError("The page is still sending the file. Wait, then observe.");
  if (reaction.invalid)
    throw rejectedError(`The page refused the file: ${quoted(reaction.invalid)}.`);

  const withoutNames = (text: string) =>
    files.reduce((rest, { name }) => rest.replaceAll(name, ""), text).trim();
  const alerts = requests.alerts.map((text): UploadMessage => ({ text, tone: "alert" }));
  const remarks = [...alerts, ...reaction.remarks];
  const showsContent = remarks.length > MAX_MESSAGES;
  const refusal = remarks.find(({ text, tone }) => {
    if (showsContent && !tone) return false;
    const words = withoutNames(text);
    if (REJECTION_WORDS.test(words)) return true;
    // Text that is styled as an error counts in any language.
    const looksLikeError =
      tone === "error" || (tone === "alert" && !reaction.isHeld && !requests.writes);
    return looksLikeError && !SUCCESS_WORDS.test(words);
  });
  if (refusal) throw rejectedError(`The page refused the file: ${quoted(refusal.text)}.`);

  const listsFile = remarks.some(({ text }) => {
    const words = withoutNames(text);
    return SUCCESS_WORDS.test(words) || (words !== text && words.length <= MAX_CAPTION_LENGTH);
  });
  if (reaction.isHeld || reaction.showsPicture || requests.writes || listsFile || showsContent)
    return;
  const [remark] = remarks;
  if (!remark) throw rejectedError("The page neither holds, shows nor sent the file.");
  throw outcomeUnknownError(
    `The page got the file and now says ${quoted(remark.text)}. Judge by that before you try again.`,
  );
}

function quoted(text: string): string {
  return `"${clip(maskText(text), 150)}"`;
}

function rejectedError(message: string): BridgeError {
  return new BridgeError("value_not_kept", message);
}

function outcomeUnknownError(message: string): BridgeError {
  return new BridgeError("outcome_unknown", message);
}

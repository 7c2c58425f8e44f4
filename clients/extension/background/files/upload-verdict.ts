// Whether a page took the files that it was given. Many pages empty the input either way, so
// this goes by what the page then sent and showed.

import type { UploadFeedback, UploadMessage } from "../../content/fields/upload-feedback.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { maskText } from "../../protocol/find-secrets.ts";
import { clip } from "../privacy/clip.ts";
import type { UploadRequests } from "./upload-requests.ts";

const REFUSING =
  /\b(too (large|big|small|many)|not (allowed|supported|accepted|permitted|valid|uploaded)|unsupported|invalid|rejected|refused|failed|exceeds?|(could not|couldn't|cannot|can't|unable to) (be )?(upload|attach|read|process))|^error\b/i;
const ACCEPTING = /\b(uploaded|uploading|attached|imported|added|received|selected|success)/i;
// Beside a file's name, room for its size and no more.
const LONGEST_CAPTION = 14;
// More new text than this is the file's content on show, in which any word may stand.
const MOST_REMARKS = 12;

export function assertUploadAccepted(
  files: File[],
  reaction: UploadFeedback,
  sendings: UploadRequests,
): void {
  const [failure] = sendings.failures.values();
  if (failure) throw refused(`The page sent the file, and that failed: ${failure}.`);
  if (sendings.inFlight.size)
    throw unknown("The page is still sending the file. Wait, then observe.");
  if (reaction.invalid) throw refused(`The page refused the file: ${quoted(reaction.invalid)}.`);

  const withoutNames = (text: string) =>
    files.reduce((rest, { name }) => rest.replaceAll(name, ""), text).trim();
  const alerts = sendings.alerts.map((text): UploadMessage => ({ text, tone: "alert" }));
  const remarks = [...alerts, ...reaction.remarks];
  const showsContent = remarks.length > MOST_REMARKS;
  const refusal = remarks.find(({ text, tone }) => {
    if (showsContent && !tone) return false;
    const words = withoutNames(text);
    if (REFUSING.test(words)) return true;
    // In any language, an error's looks say enough.
    const isAlarming =
      tone === "error" || (tone === "alert" && !reaction.isHeld && !sendings.writes);
    return isAlarming && !ACCEPTING.test(words);
  });
  if (refusal) throw refused(`The page refused the file: ${quoted(refusal.text)}.`);

  const listsFile = remarks.some(({ text }) => {
    const words = withoutNames(text);
    return ACCEPTING.test(words) || (words !== text && words.length <= LONGEST_CAPTION);
  });
  if (reaction.isHeld || reaction.showsPicture || sendings.writes || listsFile || showsContent)
    return;
  const [remark] = remarks;
  if (!remark) throw refused("The page neither holds, shows nor sent the file.");
  throw unknown(
    `The page got the file and now says ${quoted(remark.text)}. Judge by that before you try again.`,
  );
}

function quoted(text: string): string {
  return `"${clip(maskText(text), 150)}"`;
}

function refused(message: string): BridgeError {
  return new BridgeError("value_not_kept", message);
}

function unknown(message: string): BridgeError {
  return new BridgeError("outcome_unknown", message);
}

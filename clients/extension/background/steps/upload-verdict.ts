// Whether a page refused the files that it was given. This goes by its requests and by the state of
// its input. What the page says is in the result's messages, for the agent to judge.

import { BridgeError } from "../../protocol/errors.ts";
import { maskText } from "../../protocol/find-secrets.ts";
import type { Batch } from "../engine/batch/batch.ts";
import type { UploadRequests } from "../files/upload-requests.ts";
import { clip } from "../privacy/clip.ts";
import { type Frame, ignoreFrameGone } from "../tab/frame.ts";
import { showsChange, wordsOf } from "../view/messages.ts";
import type { TreeNode } from "../view/nodes.ts";

export interface Reaction {
  /** The page's reason for marking the field as invalid, which may be empty. */
  invalid?: string;
  /**
   * `clear`: the page holds the files, sent them or shows something new. Many empty the input anyway.
   * `weak`: only a number has changed, which may be a count of files or a clock.
   */
  sign?: "clear" | "weak";
}

/** Call just before the page gets the files. The result tells how it has reacted since. */
export async function watchReaction(batch: Batch, frame: Frame) {
  const { activity, dialogs } = batch.tab;
  const answers = () => activity.messages.count + dialogs.count;
  const before = await treesOf(batch);
  activity.collectMessages();
  const answersBefore = answers();

  const signInPage = async (): Promise<Reaction["sign"]> => {
    const pairs = [...(await treesOf(batch))].map(([key, now]) => [before.get(key), now] as const);
    activity.collectMessages();
    if (answers() > answersBefore || pairs.some(([old, now]) => !old || showsChange(old, now)))
      return "clear";
    return pairs.some(([old, now]) => old && wordsOf(old) !== wordsOf(now)) ? "weak" : undefined;
  };
  return async (requests: UploadRequests): Promise<Reaction> => {
    // A page that has left holds nothing.
    const state = await frame.call("uploadState").catch(ignoreFrameGone);
    const isTaken = state?.isHeld || state?.hasNewPreview || requests.writes > 0;
    return { invalid: state?.invalid, sign: isTaken ? "clear" : await signInPage() };
  };
}

async function treesOf(batch: Batch): Promise<Map<string, TreeNode>> {
  const { frames } = await batch.snapshot("shape");
  return new Map(frames.flatMap(({ key, tree }) => (tree ? [[key, tree.root]] : [])));
}

export function assertNotRefused({ invalid, sign }: Reaction, requests: UploadRequests): void {
  const [failure] = requests.failures.values();
  if (failure) throw refused(`The page sent the file, and that failed: ${failure}.`);
  if (invalid) throw refused(`The page refused the file: "${clip(maskText(invalid), 150)}".`);
  if (invalid !== undefined) throw refused("The page marked the field as invalid.");
  if (!sign) throw refused("The page neither holds, shows nor sent the file.");
  if (sign === "weak")
    throw new BridgeError(
      "outcome_unknown",
      "The page got the file, and changed only a number. Judge by the delta before you try again.",
    );
}

function refused(message: string): BridgeError {
  return new BridgeError("value_not_kept", message);
}

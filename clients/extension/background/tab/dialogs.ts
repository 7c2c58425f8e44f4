// alert, confirm, prompt and beforeunload. One that a step opens is answered as the step says.
// Any other is the person's to answer, unless a later step says how.

import { BridgeError } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import { ignoreBrowserError } from "../lib/errors.ts";
import { may, originOf } from "../permissions/access.ts";
import { getTab } from "./browser-tabs.ts";
import type { Debugger } from "./debugger.ts";
import type { EffectLog } from "./effects.ts";
import type { Frame } from "./frame.ts";

export type DialogAnswer = Pick<Step, "dialog" | "promptText">;

interface Dialog {
  type: string;
  message: string;
  url: string;
  defaultPrompt?: string;
}

export class Dialogs {
  /** Set while a step runs. */
  answer: DialogAnswer | undefined;
  /** The person's answer to `beforeunload` during this step. It overrides the step's own answer. */
  mayLeave: boolean | undefined;
  /** Counts the dialogs that were reported. */
  count = 0;
  /** Counts the times that a page was left as it is, because it asked to stay. */
  stays = 0;
  /** Counts the questions of the page that were answered with no. */
  declined = 0;
  /** We have opened a blocked pop-up for this step. */
  hasOpenedPopup = false;
  onAskedToStay: (() => void) | undefined;
  /** The frames whose dialog functions are replaced for this step, for want of the debugger. */
  readonly shimmedFrames = new Set<Frame>();
  /** The frames that answer this step's question whether to leave, in place of the browser. */
  readonly leaveAnswered = new Set<Frame>();
  private open: Dialog | undefined;

  constructor(
    private readonly tabId: number,
    private readonly session: Debugger,
    private readonly effects: EffectLog,
    onBlocked: (error: BridgeError) => void,
  ) {
    session.on("Page.javascriptDialogOpening", (dialog: Dialog) => {
      this.open = dialog;
      if (this.answer) void this.close(this.answer);
      else onBlocked(blockedBy(dialog));
    });
    session.on("Page.fileChooserOpened", () => this.reportPicker());
    session.on("Page.javascriptDialogClosed", () => {
      this.open = undefined;
    });
  }

  get isOpen(): boolean {
    return this.open !== undefined && this.session.isAttached;
  }

  get acceptsLeaving(): boolean {
    return this.mayLeave ?? accepts(this.answer ?? {});
  }

  assertNoneOpen(): void {
    if (this.open && this.isOpen && !this.answer) throw blockedBy(this.open);
  }

  async close(answer: DialogAnswer): Promise<void> {
    const dialog = this.open;
    if (!dialog) return;
    this.open = undefined;
    const { actor } = this.effects;
    if (dialog.url === "about:blank") dialog.url = (await this.writersAddress()) ?? dialog.url;
    // A frame of any site can open one, but only a granted site gets a yes.
    const accept =
      (dialog.type === "beforeunload" ? this.mayLeave : undefined) ??
      (accepts(answer) && !!actor && (await may(actor, "act", originOf(dialog.url))));
    if (dialog.type === "beforeunload") this.onAskedToStay?.();
    if (dialog.type === "beforeunload" && !accept) this.stays++;
    this.report(dialog, accept);
    await this.session.trySend("Page.handleJavaScriptDialog", {
      accept,
      promptText: answer.promptText ?? dialog.defaultPrompt,
    });
  }

  /** For a window that a page wrote. If it has frames, the dialog could be any of theirs. */
  private async writersAddress(): Promise<string | undefined> {
    const { tabId } = this;
    const frames = await chrome.webNavigation.getAllFrames({ tabId }).catch(ignoreBrowserError);
    return frames?.length === 1 ? (await getTab(tabId))?.url : undefined;
  }

  onShimNotice(frame: Frame, type: string, message: string): void {
    const isLeaving = type === "beforeunload";
    if (!this.answer || !(isLeaving || this.shimmedFrames.has(frame))) return;
    const accept = isLeaving ? this.acceptsLeaving : accepts(this.answer);
    if (isLeaving && !accept) this.stays++;
    this.report({ type, message, url: frame.origin }, accept);
  }

  reportPicker(): void {
    const answer = "dismissed: use upload";
    this.effects.add({ kind: "dialogs", type: "file picker", message: "", url: "", answer });
  }

  /** The next dialog or file picker may come of the person's own click, and is theirs to answer. */
  leaveToUser(): void {
    if (!this.answer) return;
    this.endStep();
    this.interceptFilePicker(false);
  }

  /** A file picker that a step opens would come up on the person's screen. */
  interceptFilePicker(enabled: boolean): void {
    void this.session.trySend("Page.setInterceptFileChooserDialog", { enabled });
  }

  endStep(): void {
    this.hasOpenedPopup = false;
    this.mayLeave = undefined;
    this.answer = this.onAskedToStay = undefined;
    for (const frame of this.shimmedFrames) void frame.defer("removeDialogShims");
    this.shimmedFrames.clear();
    for (const frame of this.leaveAnswered) void frame.defer("endLeaveAnswer");
    this.leaveAnswered.clear();
  }

  private report({ type, message, url }: Dialog, accepted: boolean): void {
    this.count++;
    if (!accepted && type !== "alert") this.declined++;
    const answer = accepted ? "accepted" : "dismissed";
    this.effects.add({ kind: "dialogs", type, message, url, answer });
  }
}

export function accepts({ dialog, promptText }: DialogAnswer): boolean {
  return dialog === "accept" || (dialog === undefined && promptText !== undefined);
}

function blockedBy({ type }: Dialog): BridgeError {
  return new BridgeError(
    "dialog_open",
    `The page shows a ${type} dialog. Answer it with a step that has \`dialog\`, such as {"action":"read","dialog":"dismiss"}.`,
  );
}

// alert, confirm, prompt and beforeunload. One that a step opens is answered as the step says.
// Any other is the person's to answer, unless a later step says how.

import { BridgeError } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import type { Debugger } from "./debugger.ts";
import type { EffectLog } from "./effects.ts";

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
  /** Counts the times that a page was left as it is, because it asked to stay. */
  stays = 0;
  onFileChooser: ((backendNodeId: number) => void) | undefined;
  private open: Dialog | undefined;

  constructor(
    private readonly session: Debugger,
    private readonly effects: EffectLog,
    onBlocked: (error: BridgeError) => void,
  ) {
    session.on("Page.javascriptDialogOpening", (dialog: Dialog) => {
      this.open = dialog;
      if (this.answer) void this.close(this.answer);
      else onBlocked(blockedBy(dialog));
    });
    session.on("Page.fileChooserOpened", ({ backendNodeId }: { backendNodeId: number }) => {
      if (this.onFileChooser) this.onFileChooser(backendNodeId);
      else
        effects.add({
          kind: "dialogs",
          type: "file picker",
          message: "",
          url: "",
          answer: "dismissed: use upload",
        });
    });
    session.on("Page.javascriptDialogClosed", () => {
      this.open = undefined;
    });
  }

  get isOpen(): boolean {
    return this.open !== undefined && this.session.isAttached;
  }

  demandNone(): void {
    if (this.open && this.isOpen && !this.answer) throw blockedBy(this.open);
  }

  async close({ dialog: wanted, promptText }: DialogAnswer): Promise<void> {
    if (!this.open) return;
    const { type, message, url, defaultPrompt } = this.open;
    const accept = wanted === "accept" || (wanted === undefined && promptText !== undefined);
    this.open = undefined;
    if (type === "beforeunload" && !accept) this.stays++;
    this.effects.add({
      kind: "dialogs",
      type,
      message,
      url,
      answer: accept ? "accepted" : "dismissed",
    });
    await this.session.offer("Page.handleJavaScriptDialog", {
      accept,
      promptText: promptText ?? defaultPrompt,
    });
  }
}

function blockedBy({ type }: Dialog): BridgeError {
  return new BridgeError(
    "dialog_open",
    `The page shows a ${type} dialog. Answer it with a step that has \`dialog\`, such as {"action":"wait","dialog":"dismiss"}.`,
  );
}

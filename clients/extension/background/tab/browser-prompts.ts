// The browser's own prompts: print, permissions, sign-in, and opening another application. One that
// follows an agent's step is refused before it shows, and reported. That lasts until the person
// uses the tab, or a while after the last step. `shims/prompt-shim.ts` is the part in the page.

import { appSchemeOf } from "../../protocol/app-links.ts";
import type { PromptType } from "../../protocol/content-messages.ts";
import { PROMPT_EVENTS } from "../../protocol/page-events.ts";
import { listen } from "../lib/listen.ts";
import { platform } from "../platform/index.ts";
import type { Debugger } from "./debugger.ts";
import type { EffectLog } from "./effects.ts";
import type { Frame } from "./frame.ts";
import { promptShim } from "./shims/prompt-shim.ts";

// A page may prepare a report for a long time before it prints.
const CAUSED_WITHIN_MS = 30_000;
const ON_NEW_DOCUMENT = `(${promptShim})(${JSON.stringify(PROMPT_EVENTS)}, true)`;

const REMEDIES: Record<PromptType, string> = {
  print: "nothing was printed. Read the page, or use handoff",
  permission: "only the person can allow it. Go on without it, or use handoff",
  "sign-in": "only the person can sign in. Use handoff, and ask them to try it again",
  "open in app": "no app was opened. Go on in the page, or use handoff",
  "full screen": "the screen is the person's. Go on without it",
  share: "only the person can choose where. Use handoff",
  payment: "only the person can pay this way. Use handoff",
  picker: "use fill or select on the field",
  "file picker": "only the person can use this kind. Use handoff",
};

interface Host {
  id: number;
  lock: { isHeld: boolean };
  debugger: Debugger;
  effects: EffectLog;
  openFrames(): Frame[];
}

export class BrowserPrompts {
  /** The scheme of an address that we could not stop. The browser asks whether to open its app. */
  standingApp: string | undefined;
  private refusing: AbortController | undefined;
  private readonly told = new Set<Frame>();
  private lapse: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly tab: Host) {}

  /** Call before a step acts. */
  refuse(): void {
    clearTimeout(this.lapse);
    const lapse = () => (this.tab.lock.isHeld ? this.refuse() : this.allow());
    this.lapse = setTimeout(lapse, CAUSED_WITHIN_MS);
    if (!this.refusing) {
      this.refusing = new AbortController();
      this.tab.debugger.keepScript(ON_NEW_DOCUMENT, this.refusing.signal);
      this.watchRequests(this.refusing.signal);
    }
    for (const frame of this.tab.openFrames()) this.join(frame);
  }

  /** Call with each document that the worker connects to. */
  join(frame: Frame): void {
    if (!this.refusing || this.told.has(frame)) return;
    for (const other of this.told) if (!other.isOpen) this.told.delete(other);
    this.told.add(frame);
    void frame.defer("refusePrompts");
  }

  /** From now on, a prompt is the person's to answer. They have also seen to any that was open. */
  leaveToUser(): void {
    this.standingApp = undefined;
    this.allow();
  }

  private allow(): void {
    clearTimeout(this.lapse);
    this.refusing?.abort();
    this.refusing = undefined;
    for (const frame of this.told) if (frame.isOpen) frame.notify("allowPrompts");
    this.told.clear();
  }

  report(type: PromptType, message: string, url: string): void {
    const answer = `dismissed: ${REMEDIES[type]}`;
    this.tab.effects.add({ kind: "dialogs", type, message, url, answer });
  }

  private watchRequests(signal: AbortSignal): void {
    const events = chrome.webRequest;
    const filter = { urls: ["http://*/*", "https://*/*"], tabId: this.tab.id };
    const onPageRequest = (request: chrome.webRequest.OnSendHeadersDetails) => {
      // The person has used the address bar or a bookmark.
      if (!platform.initiatorOf(request) && !this.tab.lock.isHeld) this.leaveToUser();
    };
    listen(signal, events.onSendHeaders, onPageRequest, { ...filter, types: ["main_frame"] });
    const onRedirect = ({ url, redirectUrl }: chrome.webRequest.OnBeforeRedirectDetails) =>
      this.onAppRequested(redirectUrl, url);
    const types = ["main_frame", "sub_frame"] as const;
    listen(signal, events.onBeforeRedirect, onRedirect, { ...filter, types: [...types] });
    const onFrameStart = ({ url }: { url: string }) => this.onAppRequested(url, "");
    this.tab.debugger.on("Page.frameStartedNavigating", onFrameStart, signal);

    if (!platform.cancelsSignIn) return;
    const onChallenge = ({ isProxy, url }: chrome.webRequest.OnAuthRequiredDetails) => {
      // Another extension may hold the password of a proxy.
      if (isProxy) return undefined;
      this.report("sign-in", "HTTP authentication", url);
      return { cancel: true };
    };
    listen(signal, events.onAuthRequired, onChallenge, filter, ["blocking"]);
  }

  /** A redirect or a frame's markup leads there with no event that could be cancelled. */
  private onAppRequested(address: string, url: string): void {
    const message = appSchemeOf(address);
    if (!message) return;
    this.standingApp = message;
    const answer = "open: only the person can answer. Use handoff, or reload to close it";
    this.tab.effects.add({ kind: "dialogs", type: "open in app", message, url, answer });
  }
}

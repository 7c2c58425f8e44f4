// The states in which a tab has no page that answers. A frozen tab is woken. Any other state is
// named, with the step that ends it. See test_tab_states.py.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent } from "../../protocol/generated.ts";
import { ignoring } from "../lib/errors.ts";
import { listen } from "../lib/listen.ts";
import { withTimeout } from "../lib/time.ts";
import { may, originOf } from "../permissions/access.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import { hasCrashed, runInPage } from "./browser-tabs.ts";
import type { Debugger } from "./debugger.ts";

/** `cause` and `remedy` are whole sentences, with no text of the page. */
export interface BrowserState {
  name: "unloaded" | "crashed" | "frozen" | "unresponsive" | "prompt";
  cause: string;
  remedy: string;
}

const CAUSES: Record<BrowserState["name"], string> = {
  unloaded: "The browser discarded this tab to save memory, so its page is unloaded.",
  crashed: "The page in this tab has crashed.",
  frozen: "The browser has frozen this tab, and it could not be woken.",
  unresponsive:
    "The page is not responding: it is busy, a script has hung, or a dialog or print preview is open that only the person can close.",
  prompt:
    "The page asked to open another app. The browser takes no input here until the person answers its prompt.",
};

// The MCP server waits only a second longer for an answer than the request may take.
const ANSWER_TIMEOUT_MS = 500;

interface Host {
  id: number;
  debugger: Debugger;
  dialogs: { isOpen: boolean };
  prompts: { standingApp: string | undefined };
  info(): Promise<chrome.tabs.Tab>;
}

export class TabHealth {
  /** The browser has frozen the tab since `watch` was called. */
  hasFrozen = false;
  /** At the last `check`, the tab had no page that answers. The debugger would wait for it. */
  isDown = false;
  private watched: AbortSignal | undefined;

  constructor(private readonly tab: Host) {
    tab.debugger.on("Inspector.targetCrashed", () => void tab.debugger.detach());
  }

  watch(signal: AbortSignal): void {
    if (this.watched === signal) return;
    this.watched = signal;
    listen(signal, chrome.tabs.onUpdated, (tabId, { frozen }) => {
      if (tabId === this.tab.id && frozen !== undefined) this.hasFrozen = frozen;
    });
  }

  /** Wakes a frozen tab, and throws if the tab has no page. Call it after the grant's check. */
  async assertAwake(info: chrome.tabs.Tab): Promise<void> {
    const name = await this.wake(info);
    if (name) throw this.errorFor(name);
  }

  errorFor(name: BrowserState["name"]): BridgeError {
    const { cause, remedy } = this.describe(name);
    return new BridgeError(
      name === "prompt" ? "dialog_open" : "unsupported_page",
      `${cause} ${remedy}`,
    );
  }

  /** Call before a step that leaves the page, so that nothing waits for one that is down. */
  async check(agent: Agent): Promise<void> {
    const info = await this.tab.info();
    if (info.frozen && (await may(agent, "read", originOf(info.url)))) await this.wake(info);
    this.isDown = info.status === "unloaded" || !!info.discarded || !(await this.answers());
    // The browser also waits forever for `beforeunload` in a page that has a debugger.
    if (this.isDown) await this.tab.debugger.detach();
  }

  /** What keeps the page from working now, if anything. Call it after the grant's check. */
  async state(): Promise<BrowserState | undefined> {
    const name = await this.wake(await this.tab.info());
    if (name) return this.describe(name);
    if (!(await this.answers())) return this.describe("unresponsive");
    return this.tab.prompts.standingApp ? this.describe("prompt") : undefined;
  }

  /** A page that waits behind a dialog which we can answer is not at fault. */
  async answers(): Promise<boolean> {
    if (this.tab.dialogs.isOpen) return true;
    const asking = runInPage({ tabId: this.tab.id, frameId: 0 }, "ISOLATED", () => true);
    const answered = asking.then(() => true);
    return withTimeout(ANSWER_TIMEOUT_MS, answered, () => false);
  }

  /** Gives the state that remains. */
  private async wake(info: chrome.tabs.Tab): Promise<BrowserState["name"] | undefined> {
    const session = this.tab.debugger;
    if (info.discarded || info.status === "unloaded")
      return (await hasCrashed(info)) ? "crashed" : "unloaded";
    this.hasFrozen = false;
    if (!info.frozen) return undefined;
    // A frozen page runs no script of an extension. https://github.com/w3c/webextensions/issues/527
    const wasAttached = session.isAttached;
    await session.attach().catch(ignoring("timeout"));
    const woken = await session.trySend("Page.setWebLifecycleState", { state: "active" });
    if (!wasAttached) await session.detach();
    return woken ? undefined : "frozen";
  }

  private describe(name: BrowserState["name"]): BrowserState {
    const call = `act {"tabId":${tabNumberOf(this.tab.id)},"steps":[{"action":"reload"}]}`;
    const remedy = /^(unloaded|crashed)$/.test(name)
      ? `Ask the person to open it if you may only read the site. Otherwise reload it: ${call}`
      : `To keep what is on the page, wait or use handoff. Otherwise reload it: ${call}`;
    return { name, cause: CAUSES[name], remedy };
  }
}

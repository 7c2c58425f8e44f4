// The debugger sessions in which Chromium pauses requests: a tab's own, which covers its dedicated
// workers, and one for each of its cross-site frames and service workers.

import { withTimeout } from "../lib/time.ts";
import { isolatedTabs } from "./isolated-tabs.ts";
import { type Session, send } from "./paused-write.ts";

const ARM_TIMEOUT_MS = 3000;
// A pattern cannot name a method, so reads of these types pause for a moment too.
const PATTERNS = ["Document", "XHR", "Fetch", "Ping", "Other"].map((resourceType) => ({
  resourceType,
}));
const AUTO_ATTACH = {
  autoAttach: true,
  waitForDebuggerOnStart: true,
  flatten: true,
  // A dedicated worker waits for the debugger even if it is not listed, and then for ever. See
  // test_the_write_is_refused.
  filter: [{ type: "iframe" }, { type: "service_worker" }, { type: "worker" }],
};

export interface Attached {
  sessionId: string;
  targetInfo: { type: string; targetId: string; url: string };
}

interface Child {
  session: Session;
  /** Of a service worker. */
  worker?: { targetId: string; origin: string; isPausing: boolean };
  ready: Promise<boolean>;
}

export class FetchSessions {
  readonly armed = new Set<number>();
  /** Each with whether it bypasses its service worker. */
  private readonly wanted = new Map<number, boolean>();
  private readonly children = new Map<string, Child>();

  /** `onChange` resolves once the rules fit what is covered now. */
  constructor(private readonly onChange: () => Promise<void>) {}

  get serviceWorkerOrigins(): string[] {
    return [...this.children.values()].flatMap(({ worker }) => worker?.origin ?? []);
  }

  get tabIds(): number[] {
    return [...this.wanted.keys()];
  }

  /** Undefined for a session that is no service worker's. */
  workerOriginOf({ sessionId = "" }: Session): string | undefined {
    return this.children.get(sessionId)?.worker?.origin;
  }

  /**
   * Gives whether all of the tab's requests pause. The browser answers only once they do. It is
   * asked each time, since it can end a session without an event.
   */
  async arm(tabId: number, bypass: boolean): Promise<boolean> {
    const session = { tabId };
    const arming = async () => {
      const enabled =
        (this.armed.has(tabId) && (await pauses(session))) || (await this.enable(session));
      const own = [...this.children.values()].filter((child) => child.session.tabId === tabId);
      // A child that has gone meanwhile sends nothing either.
      await Promise.all(own.map(({ ready }) => ready));
      return enabled;
    };
    // A service worker could keep a refused write, and send it later. Its own session covers it
    // until the page has taken this, so nothing waits for a page that may be busy.
    if (this.wanted.get(tabId) !== bypass || !this.armed.has(tabId))
      void send(session, "Network.setBypassServiceWorker", { bypass });
    this.wanted.set(tabId, bypass);
    const isArmed = await withTimeout(ARM_TIMEOUT_MS, arming(), () => false);
    if (isArmed && this.wanted.has(tabId)) this.armed.add(tabId);
    else this.armed.delete(tabId);
    await this.onChange();
    return this.armed.has(tabId);
  }

  /** A page from the back/forward cache still has the loaders that it had before. */
  async rearm(tabId: number): Promise<void> {
    if (this.armed.has(tabId)) await this.enable({ tabId });
  }

  disarm(tabId: number): void {
    const session = { tabId };
    void send(session, "Network.setBypassServiceWorker", { bypass: false });
    void send(session, "Fetch.disable");
    void send(session, "Target.setAutoAttach", {
      autoAttach: false,
      waitForDebuggerOnStart: false,
      flatten: true,
    });
    this.forget(tabId);
  }

  forget(tabId: number): void {
    this.wanted.delete(tabId);
    this.armed.delete(tabId);
    for (const [id, { session }] of this.children) if (session.tabId === tabId) this.onDetached(id);
  }

  onAttached(tabId: number, { sessionId, targetInfo: { type, targetId, url } }: Attached): void {
    const session = { tabId, sessionId };
    const resume = () => void send(session, "Runtime.runIfWaitingForDebugger");
    if (!this.wanted.has(tabId)) return void resume();
    const worker =
      type === "service_worker"
        ? { targetId, origin: new URL(url).origin, isPausing: false }
        : undefined;
    const isolation = isolatedTabs.get(tabId);
    if (worker && worker.origin === isolation?.origin) return void resume();
    const child: Child = { session, worker, ready: Promise.resolve(true) };
    this.children.set(sessionId, child);
    const prepared = (type === "worker" && isolation?.prepareWorker(session)) || true;
    const covered = worker ? this.coverWorker(targetId) : this.enable(session);
    child.ready = covered.finally(async () => (await prepared) && resume());
  }

  onDetached(sessionId: string): void {
    const { worker } = this.children.get(sessionId) ?? {};
    this.children.delete(sessionId);
    if (worker) this.coverWorker(worker.targetId).catch(console.error);
  }

  /** Each tab of its site has a session with it. Two that paused would ask twice. */
  private async coverWorker(targetId: string): Promise<boolean> {
    const all = [...this.children.values()].filter(({ worker }) => worker?.targetId === targetId);
    const [first] = all;
    let isCovered = true;
    if (first?.worker && !all.some(({ worker }) => worker?.isPausing)) {
      first.worker.isPausing = true;
      isCovered = await send(first.session, "Fetch.enable", { patterns: PATTERNS });
    }
    await this.onChange();
    return isCovered;
  }

  private async enable(session: Session): Promise<boolean> {
    const answers = await Promise.all([
      send(session, "Fetch.enable", { patterns: PATTERNS }),
      send(session, "Target.setAutoAttach", AUTO_ATTACH),
    ]);
    return answers.every(Boolean);
  }
}

/** Enabling it again would wait for the page. Any other answer than this one counts as a no. */
function pauses(session: Session): Promise<boolean> {
  return chrome.debugger.sendCommand(session, "Fetch.continueRequest", { requestId: "none" }).then(
    () => false,
    (error: Error) => error.message.includes("Invalid InterceptionId"),
  );
}

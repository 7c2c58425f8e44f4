// The size, colour scheme and locale that an agent has given a tab. They last while that agent works
// there. The debugger session holds them, so the browser drops them when the session ends.

import type { Agent, Step } from "../../protocol/generated.ts";
import { isBelow, type Level } from "../../protocol/grant-rules.ts";
import { listen } from "../lib/listen.ts";
import { poll } from "../lib/time.ts";
import { may, originOf } from "../permissions/access.ts";
import { levelFor } from "../permissions/grants.ts";
import { forgetViewport, noteViewport, takeUndoneViewport } from "../state/viewports.ts";
import type { Debugger } from "./debugger.ts";
import { type Frame, ignorePageError } from "./frame.ts";
import { isFromBrowserUi } from "./transitions.ts";
import type { UserInput } from "./user-input.ts";

type Settings = Pick<Step, "width" | "height" | "mobile" | "colorScheme" | "locale">;

interface Host {
  id: number;
  debugger: Debugger;
  userInput: UserInput;
  lock: { isHeld: boolean };
  frame(frameId: number): Promise<Frame>;
}

interface Emulation {
  agent: Agent;
  isMobile: boolean;
  /** The site that the tab shows, and the agent's grant there as it came to it. */
  site: { origin: string; level: Level | undefined };
  ended: AbortController;
}

const CAUSES = {
  idle: "you left the tab idle for a minute",
  stop: "BrowserBridge was stopped or disconnected",
  person: "the person used the tab",
  agent: "another agent acted in the tab",
  grant: "you may not act on the tab's site",
  debugger: "the browser ended the debugger session",
};
export type EndCause = keyof typeof CAUSES;

export const IDLE_MS = 60_000;
const ZOOM_TIMEOUT_MS = 1000;

/** Empty for a step that resets. */
export function describeViewport({ width, height, mobile, colorScheme, locale }: Settings): string {
  return [width && `${width}x${height}`, mobile && "mobile", colorScheme, locale]
    .filter(Boolean)
    .join(", ");
}

export class Viewport {
  private current: Emulation | undefined;
  private idleTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly tab: Host) {}

  isSetBy({ id }: Agent): boolean {
    return this.current?.agent.id === id;
  }

  /** Replaces all that was set before. */
  async set(agent: Agent, origin: string, settings: Settings): Promise<void> {
    const site = { origin, level: await levelFor(agent, origin) };
    this.current?.ended.abort();
    const emulation = { agent, site, isMobile: !!settings.mobile, ended: new AbortController() };
    this.current = emulation;
    this.watch(emulation);
    this.keepAlive(agent);
    // Saved first, since a worker that is killed can say nothing more.
    await noteViewport(this.tab.id, agent.id, "the extension restarted");
    const zoom = settings.mobile ? 1 : await chrome.tabs.getZoom(this.tab.id);
    if (this.current !== emulation) return;
    await Promise.all(commandsFor(settings, zoom).map((one) => this.tab.debugger.send(...one)));
  }

  /** At the agent's own wish, so there is nothing to tell it later. */
  async reset(agent: Agent): Promise<void> {
    await Promise.all([this.clear(), forgetViewport(this.tab.id, agent.id)]);
  }

  async end(cause: EndCause): Promise<void> {
    const agent = this.current?.agent;
    if (agent)
      await Promise.all([this.clear(), noteViewport(this.tab.id, agent.id, CAUSES[cause])]);
  }

  /** Call when an agent is about to act. */
  async yieldTo(agent: Agent): Promise<void> {
    if (!this.isSetBy(agent)) await this.end("agent");
  }

  /** Another agent's looks keep the tab from being released, but not this. */
  keepAlive(agent: Agent): void {
    if (!this.isSetBy(agent)) return;
    clearTimeout(this.idleTimer);
    const onIdle = () => (this.tab.lock.isHeld ? this.keepAlive(agent) : this.end("idle"));
    this.idleTimer = setTimeout(onIdle, IDLE_MS);
  }

  /** For the agent's next result in this tab, once. */
  async takeNotice(agent: Agent): Promise<string | undefined> {
    // A grant can run out with no event.
    if (this.current) await this.review(this.current);
    const cause = !this.isSetBy(agent) && (await takeUndoneViewport(this.tab.id, agent.id));
    return cause ? `Undone, because ${cause}. The tab is as the person has it.` : undefined;
  }

  /**
   * A phone shows only a part of a page that is too wide. Points and pictures go by the whole, so
   * this zooms out. See test_clicks_land_on_a_phone.
   */
  async zoomOut(top: Frame): Promise<void> {
    if (!this.current?.isMobile) return;
    const isWhole = async () => !(await top.call("environment").catch(ignorePageError))?.isZoomedIn;
    if (await isWhole()) return;
    await this.tab.debugger.trySend("Emulation.setPageScaleFactor", { pageScaleFactor: 0.01 });
    await poll(ZOOM_TIMEOUT_MS, isWhole);
    await awaitPaint(top);
  }

  private async clear(): Promise<void> {
    if (!this.current) return;
    this.current.ended.abort();
    this.current = undefined;
    clearTimeout(this.idleTimer);
    await Promise.all(commandsFor({}).map((one) => this.tab.debugger.trySend(...one)));
  }

  private watch(emulation: Emulation): void {
    const { tab } = this;
    const { signal } = emulation.ended;
    tab.userInput.onInput(() => void this.end("person"), signal);
    tab.debugger.ended.addEventListener("abort", () => void this.end("debugger"), { signal });
    // The timeout lets the caches see the change first.
    listen(signal, chrome.storage.onChanged, ({ grants, settings }, area) => {
      if (grants || settings || area === "managed") setTimeout(() => this.review(emulation));
    });
    listen(signal, chrome.webNavigation.onCommitted, async (details) => {
      if (details.tabId !== tab.id || details.frameId !== 0) return;
      if (isFromBrowserUi(details) && !tab.lock.isHeld) return this.end("person");
      const origin = originOf(details.url);
      if (!origin || origin === emulation.site.origin) return;
      const level = await levelFor(emulation.agent, origin);
      const mayAct = level === "confirm" || (await may(emulation.agent, "act", origin));
      if (mayAct) emulation.site = { origin, level };
      else if (!signal.aborted) await this.end("grant");
    });
    // Only a content script hears the person, and a page may reload itself between steps.
    listen(signal, chrome.webNavigation.onDOMContentLoaded, async ({ tabId, frameId, url }) => {
      if (tabId === tab.id && frameId === 0 && (await may(emulation.agent, "read", originOf(url))))
        await tab.frame(0).catch(ignorePageError);
    });
  }

  private async review(emulation: Emulation): Promise<void> {
    const { origin, level } = emulation.site;
    const now = await levelFor(emulation.agent, origin);
    // With no grant at all, the person had allowed the step once.
    const isLowered = level ? !now || isBelow(now, level) : now === "deny";
    if (isLowered && this.current === emulation) await this.end("grant");
  }
}

/** The browser learns of a new size or scale from the page's next frame. */
export async function awaitPaint(top: Frame): Promise<void> {
  await top.call("requestPaint").catch(ignorePageError);
  await poll(
    ZOOM_TIMEOUT_MS,
    async () => (await top.call("hasPainted").catch(ignorePageError)) ?? true,
  );
}

/** What is absent goes back to the browser's own. The size is in CSS pixels, whatever the zoom. */
function commandsFor(settings: Settings, zoom = 1): [method: string, parameters: object][] {
  const { width, height, mobile = false, colorScheme = "", locale } = settings;
  const size = width &&
    height && { width: Math.round(width * zoom), height: Math.round(height * zoom) };
  const acceptLanguage = locale && [...new Set([locale, locale.split("-")[0]])].join();
  return [
    size
      ? ["Emulation.setDeviceMetricsOverride", { ...size, mobile, deviceScaleFactor: 0 }]
      : ["Emulation.clearDeviceMetricsOverride", {}],
    ["Emulation.setTouchEmulationEnabled", { enabled: mobile }],
    [
      "Emulation.setEmulatedMedia",
      { features: [{ name: "prefers-color-scheme", value: colorScheme }] },
    ],
    ["Emulation.setLocaleOverride", { locale }],
    // An empty user agent leaves the browser's own.
    ["Emulation.setUserAgentOverride", { userAgent: "", acceptLanguage }],
  ];
}

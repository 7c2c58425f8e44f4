// What happened in a tab since its agent's last result.

import { maskText } from "../../protocol/find-secrets.ts";
import type { Agent } from "../../protocol/generated.ts";
import { describeDownload } from "../files/downloads.ts";
import { disclosedUrl, may, originOf } from "../permissions/access.ts";
import { clip } from "../privacy/clip.ts";
import { redactText, redactUrl } from "../privacy/redact.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import type { Effects } from "../view/trim-effects.ts";
import { getTab } from "./browser-tabs.ts";
import { adoptTab } from "./own-tabs.ts";

export type Effect =
  | { kind: "navigated" }
  | { kind: "openedTabs"; tabId: number; url: string }
  | { kind: "dialogs"; url: string; type: string; message: string; answer: string }
  | { kind: "downloads"; id: string }
  | { kind: "copied"; url: string; at: number; describe: () => object }
  | { kind: "stoppedNavigations"; origin: string }
  | { kind: "sent" | "unsent" | "viewport"; text: string }
  | { kind: "messages" | "dragged" | "toasts" | "errors"; url: string; text: string }
  | {
      kind: "failedRequests";
      initiator: string;
      url: string;
      method: string;
      status: number | string;
    };

/** The recorder of a tab's evidence, as this layer knows it. */
export interface EffectObserver {
  /** Calls `tell` with the agent that caused the effect, if one did, by the next `flush`. */
  onEffect(effect: Effect, tell: (agentId: string) => void): void;
  flush(): void;
  redactor(): Promise<Redact>;
  release(): void;
}

type Redact = (text: string) => string;

export const WAIT_ADVICE = 'Not over yet: use {"action":"wait"}, and do not repeat the step.';

const MAX_PER_KIND = 10;
const MAX_MESSAGES = 30;
const MAX_TEXT_LENGTH = 200;

/** The tab, as its effects know it. */
interface Host {
  observer: EffectObserver | undefined;
  viewport: { takeNotice(agent: Agent): Promise<string | undefined> };
  activity: {
    collectMessages(): void;
    messages: { onToast(origin: string, text: string): void };
    work: { report(agent: Agent, describe: DescribeUrl): Promise<Effects> };
  };
}

/** Gives undefined for a request of a page that the agent may not read. */
export type DescribeUrl = (request: {
  url: string;
  initiator: string;
}) => Promise<string | undefined>;

export class EffectLog {
  /** The agent whose batch was here last. */
  actor: Agent | undefined;
  /** Counts every effect, also those already reported. */
  count = 0;
  downloads = 0;
  /** For the receipt. */
  onEffect: ((effect: Effect) => void) | undefined;
  /** The writes that the person is being asked about. */
  readonly awaitingApproval = new Map<object, [agentId: string, request: string]>();
  private pending: { agentId: string; effect: Effect }[] = [];

  constructor(private readonly tab: Host) {}

  add(effect: Effect): void {
    const { actor } = this;
    const { observer } = this.tab;
    observer?.onEffect(effect, (agentId) => actor && this.keep(agentId, effect));
    if (!actor) return;
    this.onEffect?.(effect);
    if (effect.kind === "openedTabs") void adoptTab(actor, effect.tabId);
    if (effect.kind === "toasts") this.tab.activity.messages.onToast(effect.url, effect.text);
    // A message is found in a tree, later than the change that made it.
    if (effect.kind !== "messages") this.count++;
    if (effect.kind === "downloads") this.downloads++;
    if (!observer) this.keep(actor.id, effect);
  }

  /** For an effect whose cause is known, even if the person has used the tab since. */
  addFor(agent: Agent, effect: Effect): void {
    this.count++;
    this.keep(agent.id, effect);
  }

  private keep(agentId: string, effect: Effect): void {
    const entry = { agentId, effect };
    const alike = this.pending.filter((other) => other.effect.kind === effect.kind);
    // Two dialogs with one text were still two dialogs, and the last viewport is the tab's.
    const repeats =
      !/^(dialogs|viewport)$/.test(effect.kind) &&
      alike.some((other) => JSON.stringify(other) === JSON.stringify(entry));
    if (repeats) return;
    if (alike.length >= (effect.kind === "messages" ? MAX_MESSAGES : MAX_PER_KIND))
      this.pending = this.pending.filter((other) => other !== alike[0]);
    this.pending.push(entry);
  }

  /** Moves the agent's effects to `effects`, as far as it may see them. */
  async drain(agent: Agent, pageUrl: string, effects: Effects = {}): Promise<Effects> {
    const undone = await this.tab.viewport.takeNotice(agent);
    if (undone) this.addFor(agent, { kind: "viewport", text: undone });
    this.tab.activity.collectMessages();
    this.tab.observer?.flush();
    const own = this.pending.filter(({ agentId }) => agentId === agent.id);
    this.pending = this.pending.filter(({ agentId }) => agentId !== agent.id);
    const mayEcho = own.some(({ effect }) => /^(errors|failedRequests)$/.test(effect.kind));
    const redact = (mayEcho && (await this.tab.observer?.redactor())) || redactText;
    for (const { effect } of own) {
      const shown = await disclose(effect, agent, pageUrl, redact);
      const earlier = effects[effect.kind];
      if (shown === true) effects[effect.kind] = true;
      else if (shown) effects[effect.kind] = [...(Array.isArray(earlier) ? earlier : []), shown];
    }
    const work = await this.tab.activity.work.report(agent, this.urlDescriber(agent, pageUrl));
    Object.assign(effects, work);
    const asked = [...this.awaitingApproval.values()].filter(([agentId]) => agentId === agent.id);
    const lines = asked.map(([, request]) => `${request} waits for the person's approval`);
    if (lines.length > 0) effects.pending = [...new Set(lines), WAIT_ADVICE];
    return effects;
  }

  /** It asks the page for its secrets only once there is an address to redact. */
  urlDescriber(agent: Agent, pageUrl: string): DescribeUrl {
    let redactor: Promise<Redact> | undefined;
    return async (request) => {
      redactor ??= this.tab.observer?.redactor();
      return describeUrl(request, agent, pageUrl, (await redactor) ?? redactText);
    };
  }
}

async function describeUrl(
  { url, initiator }: { url: string; initiator: string },
  agent: Agent,
  pageUrl: string,
  redact: Redact,
): Promise<string | undefined> {
  if (!(await may(agent, "read", originOf(initiator)))) return undefined;
  // A query string can carry a token or a typed secret.
  const address = (await disclosedUrl(agent, url)).replace(/[?#].*/s, "");
  const site = originOf(address) ?? "";
  const path = redact(redactUrl(address.slice(site.length)));
  return clip(site === originOf(pageUrl) ? path : site + path, MAX_TEXT_LENGTH);
}

async function disclose(
  effect: Effect,
  agent: Agent,
  pageUrl: string,
  redact: Redact,
): Promise<unknown> {
  switch (effect.kind) {
    case "navigated":
      return true;
    case "stoppedNavigations":
      return clip(effect.origin, MAX_TEXT_LENGTH);
    case "sent":
    case "unsent":
    case "viewport":
      return effect.text;
    case "downloads":
      return describeDownload(agent, effect.id);
    case "openedTabs": {
      // A download link opens a tab that closes by itself.
      const tab = await getTab(effect.tabId);
      const shown = [tab?.pendingUrl, tab?.url].find((at) => /^https?:/.test(at ?? ""));
      const url = await disclosedUrl(agent, shown ?? effect.url);
      return tab && { tabId: tabNumberOf(effect.tabId), url: clip(url, MAX_TEXT_LENGTH) };
    }
    case "dialogs": {
      const { type, answer, message, url } = effect;
      const readable = message && (await may(agent, "read", originOf(url)));
      return {
        type,
        ...(readable && { message: clip(maskText(message), MAX_TEXT_LENGTH) }),
        answer,
      };
    }
    case "failedRequests": {
      const url = await describeUrl(effect, agent, pageUrl, redact);
      return url !== undefined && { method: effect.method, url, status: effect.status };
    }
    case "copied":
      return (await may(agent, "read", originOf(effect.url))) && effect.describe();
    case "messages":
      // It was masked where it was found.
      return (await may(agent, "read", originOf(effect.url))) && effect.text;
    default: {
      const mask = effect.kind === "errors" ? redact : maskText;
      const readable = await may(agent, "read", originOf(effect.url));
      return readable && clip(mask(effect.text), MAX_TEXT_LENGTH);
    }
  }
}

// From an agent's log to what it may learn of it.

import type {
  Agent,
  Coverage,
  Evidence,
  GetFacts,
  SeenDownload,
  SeenRequest,
} from "../../protocol/generated.ts";
import { describeDownload } from "../files/downloads.ts";
import { may, originOf } from "../permissions/access.ts";
import { levelFor } from "../permissions/grants.ts";
import { platform } from "../platform/index.ts";
import { clip } from "../privacy/clip.ts";
import { assetsOf } from "./assets.ts";
import { discloseDetails, nameFilter } from "./disclose-details.ts";
import { type Drops, droppedUntil } from "./drops.ts";
import type { KnownSecrets } from "./known-secrets.ts";
import type { Log, StopCause, WithOrigin } from "./log.ts";
import { redactLog } from "./session-store.ts";
import type { TabRecorder } from "./tab-recorder.ts";

const MAX_TEXT_LENGTH = 300;
const STOP_REASONS: Record<StopCause, string> = {
  input: "the person used this tab",
  navigation: "the tab navigated, and no step asked for that",
  agent: "another agent worked in this tab",
  idle: "the tab was idle for a minute",
  restart: "the extension restarted",
};

type IsReadable = (url: string | undefined) => Promise<boolean>;

export type Wanted = Pick<GetFacts, "details" | "after" | "assets"> & { beacons?: boolean };

export async function disclose(
  recorder: TabRecorder,
  agent: Agent,
  wanted: Wanted,
): Promise<Evidence> {
  const { secrets } = recorder;
  const whole = recorder.logOf(agent);
  const assets = wanted.assets ? assetsOf(whole) : { requests: [], dropped: 0 };
  const logged = new Set(whole.requests.map(({ id }) => id));
  // A beacon breaks no page, so it does not matter to a diagnosis.
  const hasBeacons = wanted.beacons || wanted.details;
  const asked = [...whole.requests, ...assets.requests.filter(({ id }) => !logged.has(id))].filter(
    ({ id, resource }) => id > (wanted.after ?? 0) && (hasBeacons || resource !== "beacon"),
  );
  if (wanted.details) {
    const essential = asked.filter(({ incidental }) => !incidental);
    await recorder.sourceMaps.lookUp(
      agent,
      essential.flatMap(({ details }) => details?.stack ?? []),
    );
  }
  const log = redactLog({ ...whole, requests: asked }, secrets);
  const isReadable: IsReadable = (url) => may(agent, "read", originOf(url?.replace(/^ws/, "http")));
  const address = async (url = "") => ((await isReadable(url)) ? clipText(url) : siteOf(url));
  const readable = async <Event extends { at: number }>(
    events: WithOrigin<Event>[],
    convert: (event: Event) => Event | Promise<Event> = (event) => event,
  ) => {
    const allowed = await Promise.all(events.map(({ origin }) => isReadable(origin)));
    const kept = events.filter((_, at) => allowed[at]).sort((one, other) => one.at - other.at);
    return Promise.all(kept.map(({ origin: _, ...event }) => convert(event as unknown as Event)));
  };

  const isShown = nameFilter(secrets);
  const requests = await readable<SeenRequest>(log.requests, async (request) => {
    const shown = await discloseRequest(request, agent, isReadable);
    if (log.gap) shown.besideOthers = true;
    const details = wanted.details && asked.find(({ id }) => id === request.id)?.details;
    if (!details || shown.withheld) return shown;
    // A path that was cut would match no route.
    const url = request.url.toWellFormed();
    return {
      ...shown,
      url,
      details: await discloseDetails(details, recorder, isReadable, isShown),
    };
  });
  const actions = [];
  for (const { origin, target = "", reason, ...action } of log.actions) {
    actions.push({
      ...action,
      target: originOf(target) ? await address(target) : target,
      ...(reason && (await isReadable(origin)) && { reason: clipText(reason) }),
    });
  }
  return {
    since: log.since,
    dropped: log.dropped,
    limits: limitsOf(log, recorder.tab.debugger.isAttached),
    coverage: coverageOf(recorder.logOf(agent), assets, recorder.tab.debugger.isAttached),
    actions,
    requests,
    console: await readable(log.console, async (message) => ({
      ...message,
      text: clipText(message.text),
      file: await address(message.file),
    })),
    toasts: await readable(log.toasts),
    messages: await readable(log.messages),
    dialogs: await readable(log.dialogs, (each) => ({ ...each, message: clipText(each.message) })),
    downloads: await downloadsOf(log, agent, secrets),
    navigations: await readable(log.navigations, ({ at, url }) => ({ at, url: clipText(url) })),
  };
}

/** Of a request to a site that is not granted, the agent gets the origin and the outcome alone. */
async function discloseRequest(
  request: SeenRequest,
  agent: Agent,
  isReadable: IsReadable,
): Promise<SeenRequest> {
  const { url, redirectedTo, snippet, ...rest } = request;
  const [startsOpen, endsOpen] = [await isReadable(url), await isReadable(redirectedTo ?? url)];
  if (startsOpen && endsOpen) {
    const texts = {
      redirectedTo: redirectedTo && clipText(redirectedTo),
      snippet: snippet && clipText(snippet),
    };
    return { ...rest, url: clipText(url), ...texts };
  }
  const { at, id, method, resource, status, error, durationMs, incidental, closedAt, held } =
    request;
  const site = originOf(url);
  const leftThePage = resource === "document" || resource === "frame";
  return {
    ...{
      at,
      id,
      method,
      resource,
      durationMs,
      incidental,
      held,
      withheld: true,
      pageAt: request.pageAt,
    },
    ...(!leftThePage && { status, error, closedAt }),
    ...(site && !redirectedTo && !(await levelFor(agent, site)) && { grantable: true }),
    url: startsOpen ? clipText(url) : siteOf(url),
    redirectedTo: redirectedTo && siteOf(redirectedTo),
  };
}

async function downloadsOf(log: Log, agent: Agent, secrets: KnownSecrets): Promise<SeenDownload[]> {
  const disclosed = log.downloads.map(async ({ at, id }) => {
    const download = (await describeDownload(agent, id)) as Partial<SeenDownload> | undefined;
    if (!download) return [];
    return [{ at, name: secrets.redactText(download.name ?? ""), state: download.state ?? "" }];
  });
  return (await Promise.all(disclosed)).flat();
}

function coverageOf(log: Log, assets: Drops, hasDebugger: boolean): Coverage {
  const { gap } = log;
  const stoppedUntil = gap ? (gap.to ?? Date.now()) : 0;
  const hasBodies = hasDebugger || !!platform.readResponse;
  return { stoppedUntil, droppedUntil: droppedUntil(log, assets), hasDebugger, hasBodies };
}

function limitsOf({ gap, dropped }: Log, hasDebugger: boolean): string[] {
  const limits: string[] = [];
  if (!hasDebugger) {
    const bodies = platform.readResponse ? "" : "bodies, ";
    limits.push(`Not seen without the debugger: ${bodies}console.log, errors as a page starts.`);
  }
  if (gap) {
    const ago = (moment: number) => `${Math.round((Date.now() - moment) / 1000)} s ago`;
    const again = gap.to ? `It began again ${ago(gap.to)}.` : "Your next step starts it again.";
    // First, since the last notes are cut from a small budget.
    limits.unshift(`Recording stopped ${ago(gap.from)}: ${STOP_REASONS[gap.cause]}. ${again}`);
  }
  if (dropped) limits.push(`${dropped} older events were dropped, failures last.`);
  return limits;
}

function siteOf(url: string): string {
  return /^(http|ws)s?:\/\/[^/?#]*/.exec(url)?.[0] ?? "";
}

function clipText(text: string): string {
  return clip(text, MAX_TEXT_LENGTH).toWellFormed();
}

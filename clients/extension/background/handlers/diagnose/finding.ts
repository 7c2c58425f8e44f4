// One fault, and the words for the evidence of one.

import type { SeenAction, SeenConsole, SeenRequest } from "../../../protocol/generated.ts";
import { clip } from "../../privacy/clip.ts";

export interface Finding {
  kind: string;
  line: string;
  next: string;
  cause?: SeenRequest;
}

const MAX_URL_LENGTH = 120;
export const RELOAD = actCall({ action: "reload" });

/** A URL on the page's own site is shown as its path. */
export function formatUrl(url: string, pageUrl: string): string {
  const { origin = "" } = URL.parse(pageUrl) ?? {};
  const isOwn = origin && url.startsWith(`${origin}/`);
  return clip(isOwn ? url.slice(origin.length) : url, MAX_URL_LENGTH);
}

export function requestName({ method, url, operation }: SeenRequest, pageUrl: string): string {
  return `${method} ${formatUrl(url, pageUrl)}${operation ? ` (${operation})` : ""}`;
}

export function formatDuration(milliseconds: number): string {
  return milliseconds < 1000 ? `${milliseconds} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

export function formatRequest(request: SeenRequest, pageUrl: string, now: number): string {
  const { status, error, durationMs, redirectedTo, sent, received, requestId } = request;
  const time =
    durationMs === undefined
      ? `pending for ${formatDuration(now - request.at)}`
      : `in ${formatDuration(durationMs)}`;
  const redirect = redirectedTo && `redirected to ${formatUrl(redirectedTo, pageUrl)}`;
  const outcome = [redirect, status, error, time].filter(Boolean).join(" ");
  const details = [
    sent && `sent ${clip(sent, 160)}`,
    received && !request.snippet && `got ${clip(received, 160)}`,
    request.closedAt && `closed after ${formatDuration(request.closedAt - request.at)}`,
    requestId && `id ${requestId}`,
    request.withheld && "site not granted",
    request.incidental && "incidental",
  ];
  return [`${requestName(request, pageUrl)} → ${outcome}`, ...details].filter(Boolean).join("; ");
}

export function formatLocation({ file, line }: SeenConsole, pageUrl: string): string {
  return file ? ` at ${formatUrl(file, pageUrl)}${line ? `:${line}` : ""}` : "";
}

export function formatMessage(message: SeenConsole, pageUrl: string): string {
  const { level, text, count = 1 } = message;
  return `console ${level}${count > 1 ? ` ×${count}` : ""}: ${clip(text, 200)}${formatLocation(message, pageUrl)}`;
}

export function formatAction(
  { action, target = "", outcome }: SeenAction,
  pageUrl: string,
): string {
  return `${`${action} ${formatUrl(target, pageUrl)}`.trim()} → ${outcome}`;
}

export function actCall(step: object): string {
  return `act ${JSON.stringify({ steps: [step] })}`;
}

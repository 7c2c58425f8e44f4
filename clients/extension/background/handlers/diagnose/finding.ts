// One fault, and the words for the evidence of one.

import type { SeenAction, SeenConsole, SeenRequest } from "../../../protocol/generated.ts";
import { clip } from "../../privacy/clip.ts";

export interface Finding {
  kind: string;
  line: string;
  next: string;
  cause?: SeenRequest;
}

const LONGEST_ADDRESS = 120;
export const RELOAD = actCall({ action: "reload" });

/** An address of the page's own site goes by its path. */
export function addressOf(url: string, pageUrl: string): string {
  const { origin = "" } = URL.parse(pageUrl) ?? {};
  const isOwn = origin && url.startsWith(`${origin}/`);
  return clip(isOwn ? url.slice(origin.length) : url, LONGEST_ADDRESS);
}

export function nameOf({ method, url, operation }: SeenRequest, pageUrl: string): string {
  return `${method} ${addressOf(url, pageUrl)}${operation ? ` (${operation})` : ""}`;
}

export function durationOf(milliseconds: number): string {
  return milliseconds < 1000 ? `${milliseconds} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

export function tellRequest(request: SeenRequest, pageUrl: string, now: number): string {
  const { status, error, durationMs, redirectedTo, sent, received, requestId } = request;
  const time =
    durationMs === undefined
      ? `pending for ${durationOf(now - request.at)}`
      : `in ${durationOf(durationMs)}`;
  const redirect = redirectedTo && `redirected to ${addressOf(redirectedTo, pageUrl)}`;
  const outcome = [redirect, status, error, time].filter(Boolean).join(" ");
  const details = [
    sent && `sent ${clip(sent, 160)}`,
    received && !request.snippet && `got ${clip(received, 160)}`,
    request.closedAt && `closed after ${durationOf(request.closedAt - request.at)}`,
    requestId && `id ${requestId}`,
    request.withheld && "site not granted",
    request.incidental && "incidental",
  ];
  return [`${nameOf(request, pageUrl)} → ${outcome}`, ...details].filter(Boolean).join("; ");
}

export function placeOf({ file, line }: SeenConsole, pageUrl: string): string {
  return file ? ` at ${addressOf(file, pageUrl)}${line ? `:${line}` : ""}` : "";
}

export function tellMessage(message: SeenConsole, pageUrl: string): string {
  const { level, text, count = 1 } = message;
  return `console ${level}${count > 1 ? ` ×${count}` : ""}: ${clip(text, 200)}${placeOf(message, pageUrl)}`;
}

export function tellAction({ action, target = "", outcome }: SeenAction, pageUrl: string): string {
  return `${`${action} ${addressOf(target, pageUrl)}`.trim()} → ${outcome}`;
}

export function actCall(step: object): string {
  return `act ${JSON.stringify({ steps: [step] })}`;
}

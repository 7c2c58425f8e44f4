// From a page's report, which may be forged, to a tree that is safe to print.

import { isObject } from "../../../protocol/json.ts";
import { type HostElement, REACT_LIMITS, REACT_MARKS } from "../../../protocol/react-report.ts";
import { parseJson } from "../../evidence/bodies.ts";
import { clip } from "../../privacy/clip.ts";

export interface ReactNode {
  children: ReactNode[];
  component?: { name: string; details: string };
  host?: HostElement & { handler?: string | null };
}

export interface ReactTree {
  roots: ReactNode[];
  isCut: boolean;
  isServerRendered: boolean;
}

const NAME = /^[\p{L}\p{N}_$.()/:-]{1,60}$/u;
const SHAPE = /^[\w$ ,:;{}[\]()+×…-]+$/;
const HANDLER = /^(form action|(form |only an ancestor's )?on[A-Za-z]{1,30})$/;

/** Undefined if it is no report of ours. */
export function parseReport(json: string, hosts: HostElement[]): ReactTree | undefined {
  const report = parseJson(json);
  if (!isObject(report) || !Array.isArray(report.parts)) return undefined;
  if (report.parts.length > REACT_LIMITS.parts) return undefined;
  const roots: ReactNode[] = [];
  const siblingsAt = [roots];
  let hostCount = 0;
  for (const reported of report.parts) {
    if (!isObject(reported) || typeof reported.depth !== "number") return undefined;
    const siblings = siblingsAt[reported.depth];
    if (!siblings || reported.depth > REACT_LIMITS.depth) return undefined;
    const part: ReactNode =
      reported.name === undefined
        ? { children: [], host: hostOf(reported, hosts[hostCount++]) }
        : { children: [], component: componentOf(reported) };
    siblings.push(part);
    siblingsAt.splice(reported.depth + 1, Number.POSITIVE_INFINITY, part.children);
  }
  if (hostCount !== hosts.length) return undefined;
  return { roots, isCut: !!report.isCut, isServerRendered: !!report.isServerRendered };
}

function componentOf(reported: Record<string, unknown>): ReactNode["component"] {
  const shapes = ["props", "state"].flatMap((field) => {
    const shape = matching(SHAPE, reported[field]);
    return shape ? ` ${field} ${clip(shape, REACT_LIMITS.shape)}` : [];
  });
  const mark = REACT_MARKS.find((known) => known === reported.mark);
  return {
    name: matching(NAME, reported.name) ?? "Anonymous",
    details: shapes.join("") + (mark ? ` [${mark}]` : ""),
  };
}

function hostOf(
  reported: Record<string, unknown>,
  host: HostElement | undefined,
): ReactNode["host"] {
  if (!host) return undefined;
  const handler = reported.handler === null ? null : matching(HANDLER, reported.handler);
  const lacksOwn = handler === null || handler?.startsWith("only");
  const listens = lacksOwn && host.hasListener && !reported.hasStub;
  return { ...host, handler: listens ? "listener outside React" : handler };
}

function matching(pattern: RegExp, value: unknown): string | undefined {
  return typeof value === "string" && pattern.test(value) ? value : undefined;
}

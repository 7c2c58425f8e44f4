// The receipt's list, newest first, under a heading for each page. An update leaves the rows that
// are unchanged in place, so that the focus, the selection and the scroll position stay.

import type { ReceiptEntry } from "../protocol/receipt.ts";
import { byId, create } from "./dom.ts";
import { drawBrief, drawPlace, drawStep, isDetailed } from "./receipt-entry.ts";

interface Row {
  key: string;
  className: string;
  /** It is drawn again when this changes. */
  source: string;
  draw(): (Node | string)[];
}

const DAY = new Intl.DateTimeFormat([], { dateStyle: "full" });
const FOCUSABLE = "button, summary, [tabindex='0']";

let drawn = new Map<string, { item: HTMLElement; source: string }>();

export function drawEntries(entries: ReceiptEntry[]): void {
  const list = byId("entries");
  const earlier = drawn;
  drawn = new Map();
  for (const row of rowsOf(entries)) {
    const known = earlier.get(row.key);
    const item = known?.item ?? create("li");
    if (known?.source !== row.source) redraw(item, row);
    drawn.set(row.key, { item, source: row.source });
  }
  for (const [key, { item }] of earlier) if (!drawn.has(key)) item.remove();
  let next = list.firstElementChild;
  for (const { item } of drawn.values()) {
    if (item === next) next = item.nextElementSibling;
    else list.insertBefore(item, next);
  }
}

function redraw(item: HTMLElement, { className, draw }: Row): void {
  const controls = () => [...item.querySelectorAll<HTMLElement>(FOCUSABLE)];
  const focused = controls().indexOf(document.activeElement as HTMLElement);
  const wereOpen = [...item.querySelectorAll("details")].map(({ open }) => open);
  item.className = className;
  item.replaceChildren(...draw());
  for (const [index, details] of item.querySelectorAll("details").entries())
    details.open = wereOpen[index] ?? false;
  if (focused < 0) return;
  (controls()[focused] ?? Object.assign(item, { tabIndex: -1 })).focus({ preventScroll: true });
}

/** Rows are built from the oldest on, and keyed by their oldest entry, which new ones leave alone. */
function rowsOf(entries: ReceiptEntry[]): Row[] {
  const keys = keysOf(entries);
  const keyOf = (group: ReceiptEntry[]) => keys.get(group[0] as ReceiptEntry) as string;
  const today = DAY.format(Date.now());
  const days = runsOf(entries.toReversed(), ([first], next) => dayOf(first) === dayOf(next));
  return days.reverse().flatMap((ofDay) => {
    const day = DAY.format(ofDay[0].time);
    const heading = {
      key: `day ${keyOf(ofDay)}`,
      className: "day",
      source: day,
      draw: () => [day],
    };
    const rows = runsOf(ofDay, isSamePlace)
      .reverse()
      .flatMap((group) => [placeRow(keyOf(group), group), ...stepRows(group, keyOf)]);
    return day === today ? rows : [heading, ...rows];
  });
}

function placeRow(key: string, group: Run): Row {
  const entry = group.find(urlOf) ?? group[0];
  const source = JSON.stringify([entry.agent, entry.origin, isDetailed(entry) && entry.page]);
  return { key: `place ${key}`, className: "place", source, draw: () => drawPlace(entry) };
}

function stepRows(group: Run, keyOf: (run: Run) => string): Row[] {
  const isRepeat = ([first]: Run, next: ReceiptEntry) =>
    !isDetailed(first) &&
    !isDetailed(next) &&
    first.action === next.action &&
    first.outcome === next.outcome &&
    JSON.stringify(first.crossings) === JSON.stringify(next.crossings) &&
    first.isDryRun === next.isDryRun;
  return runsOf(group, isRepeat)
    .reverse()
    .map((run) => {
      const last = run.at(-1) as ReceiptEntry;
      return {
        key: keyOf(run),
        className: isDetailed(last) ? "step" : "step brief",
        source: JSON.stringify([last, run.length]),
        draw: () => (isDetailed(last) ? drawStep(last) : drawBrief(last, run.length)),
      };
    });
}

type Run = [ReceiptEntry, ...ReceiptEntry[]];

function runsOf(entries: ReceiptEntry[], joins: (run: Run, next: ReceiptEntry) => boolean): Run[] {
  const runs: Run[] = [];
  for (const entry of entries) {
    const run = runs.at(-1);
    if (run && joins(run, entry)) run.push(entry);
    else runs.push([entry]);
  }
  return runs;
}

/** A line without details knows only its site, and joins any page of that site. */
function isSamePlace(run: Run, next: ReceiptEntry): boolean {
  const [first] = run;
  if (first.agent.id !== next.agent.id || siteOf(first) !== siteOf(next)) return false;
  const named = urlOf(next) && run.find(urlOf);
  return !named || urlOf(named) === urlOf(next);
}

function urlOf(entry: ReceiptEntry): string | undefined {
  return isDetailed(entry) ? entry.page?.url : undefined;
}

function siteOf(entry: ReceiptEntry): string | undefined {
  return URL.parse(urlOf(entry) ?? "")?.origin ?? entry.origin;
}

function dayOf({ time }: ReceiptEntry): string {
  return new Date(time).toDateString();
}

/** Only a step has an id. Other lines go by their time, and by their order within it. */
function keysOf(entries: ReceiptEntry[]): Map<ReceiptEntry, string> {
  const counts = new Map<number, number>();
  return new Map(
    entries.toReversed().map((entry) => {
      if (entry.id) return [entry, entry.id];
      counts.set(entry.time, (counts.get(entry.time) ?? 0) + 1);
      return [entry, `${entry.time} ${counts.get(entry.time)}`];
    }),
  );
}

// A record of an element as the person was shown it. It tells later whether a step still means that
// element.

import { clip } from "../../privacy/clip.ts";
import { columnNameOf, placeOf } from "../../view/cells.ts";
import { contextOf } from "../../view/describe.ts";
import { contextsOf } from "../../view/hints.ts";
import { Match, matcherFor } from "../../view/match.ts";
import { closest, hasState, keyOf, proseOf } from "../../view/nodes.ts";
import { isInRecord } from "../../view/records.ts";
import { isOrdinaryField } from "./flow-secrets.ts";
import type { Locator, Target } from "./targets.ts";
import { wordingOf } from "./targets.ts";

export interface Fingerprint {
  key: string;
  role: string;
  name: string;
  /** Its row, if it is in one. */
  context: string;
  /** Whether `context` is worth showing. It is worked out only for a prompt, and never compared. */
  namesRecord(): boolean;
  /** For a cell of a table, and for what is in one. */
  column: string;
  href: string;
  isSecret: boolean;
  embeddedOrigin: string;
  /** Of its frame and of each frame around that. */
  origins: string[];
}

const MAX_NAME_LENGTH = 300;
const MAX_URL_LENGTH = 500;

export function fingerprintOf({ frame, node }: Pick<Target, "frame" | "node">): Fingerprint {
  const origins = [frame.origin, ...frame.owners.map((owner) => owner.frame.origin)];
  // A click on a word inside a button is a click on the button.
  const shown = closest(node, (at) => at.control) ?? node;
  const isInRow =
    closest(shown.parent, (at) => at.item) &&
    !(shown.type && shown.name && shown.role !== "checkbox");
  const place = placeOf(node);
  const column = place ? clip(columnNameOf(place), MAX_NAME_LENGTH) : "";
  // A cell goes by its column and by a text of its row, which an edit of another cell leaves alone.
  const isCell = !!column && node === place?.cell && !shown.control;
  const own = shown.name || (shown.role === "form" ? "" : proseOf(shown, MAX_NAME_LENGTH));
  const name = isCell ? column : own;
  const context = isCell
    ? (contextsOf(node)[0] ?? "")
    : isInRow
      ? contextOf(shown, MAX_NAME_LENGTH)
      : "";
  return {
    key: keyOf(node),
    role: shown.role,
    name: clip(name, MAX_NAME_LENGTH),
    context,
    namesRecord: () => isCell || isInRecord(shown),
    column,
    href: shown.role === "link" ? clip(shown.href ?? "", MAX_URL_LENGTH) : "",
    isSecret: hasState(node, "secret") && !isOrdinaryField(node),
    embeddedOrigin: frame.origin === origins.at(-1) ? "" : frame.origin,
    origins,
  };
}

/** What the person is asked about is that very element, and not one that has inherited its ref. */
export async function exactFingerprintOf(
  target: Pick<Target, "frame" | "node">,
): Promise<Fingerprint> {
  const fingerprint = fingerprintOf(target);
  const times = await target.frame.call("timesRedrawn", target.node.id ?? 0);
  return { ...fingerprint, key: `${fingerprint.key} ${times}` };
}

export function isUnchanged(shown: Fingerprint | undefined, now: Fingerprint | undefined): boolean {
  return JSON.stringify(shown) === JSON.stringify(now);
}

/** The batch's own earlier steps may redraw an element, but not change what it says. */
export function isSameElement(shown: Fingerprint, now: Fingerprint): boolean {
  // A field that has been given a card's number is secret from then on.
  return isUnchanged(shown, { ...now, key: shown.key, isSecret: shown.isSecret && now.isSecret });
}

/** For an element that was not there yet, the person saw only what the agent calls it. */
export function matchesLocator(locator: Locator, now: Fingerprint): boolean {
  const isTheCell = !!locator.within && matcherFor(locator.label ?? "")(now.column) >= Match.exact;
  const isInRow = now.context && !isTheCell;
  const hasMoreToIt = locator.nth !== undefined || isInRow || now.href || now.embeddedOrigin;
  return !hasMoreToIt && matcherFor(wordingOf(locator) ?? "")(now.name) >= Match.exact;
}

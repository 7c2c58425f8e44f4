// What each site has shown to one agent, as keyed hashes of its fragments. It needs no browser.

import siphash from "siphash";
import { normalized, readingsOf, unescaped } from "../privacy/encodings.ts";
import type { Source } from "../state/request-state.ts";
import { Checksums, extended, withChecksum } from "./checksum.ts";
import {
  candidatesIn,
  compact,
  fragmentsOf,
  MIN_SECRET_LENGTH,
  wholeFragmentOf,
} from "./fragments.ts";
import { composedParts, linksIn, withoutOrigins } from "./links.ts";

/** `place` is an origin, or several with spaces between if it is not known which one it was. */
export interface Addition {
  place: string;
  hashes: number[];
}

/** A part of a text, decoded, and the other sites that showed it. */
export interface Finding {
  origins: string[];
  part: string;
  /** The decoding of the text in which it stands. */
  reading: string;
}

/** The place of what the agent knew before any site showed it. */
const OWN = "own";
/** The place of the pairs of sites that the person has allowed. */
const ALLOWED = "allowed";
const MAX_SOURCE_LENGTH = 500_000;

const encoder = new TextEncoder();

export class ShownText {
  private readonly places = new Map<string, Set<number>>();
  private readonly seed: number;

  constructor(
    private readonly key: number[],
    private readonly onAdded: (addition: Addition) => void = () => {},
  ) {
    this.seed = siphash.hash_uint(key, new Uint8Array()) | 0;
  }

  /** Call before `noteShown`, since a result may repeat the words of its request. */
  noteSaid(text: string): void {
    // An address inside another, which a search page would show as if it were its own link.
    const inner = linksIn(unescaped(text.replaceAll("&", " ")).replace(/https?:/g, " $&"));
    const hashes = [...fragmentsIn(text), ...inner].map((fragment) => this.hash(fragment));
    this.add(
      OWN,
      hashes.filter((hash) => !this.isKnown(hash)),
    );
  }

  /** `origins` are the sites that the result may have come from. */
  noteShown(text: string, origins: string[], sources: Source[]): void {
    const holders = holdersAmong(sources);
    const added = new Map<string, number[]>();
    for (const fragment of fragmentsIn(text)) {
      const hash = this.hash(fragment);
      if (this.has(OWN, hash) || origins.every((origin) => this.has(origin, hash))) continue;
      // What another site showed may be an echo of the agent, so it takes the document's word.
      const isNew = !this.isKnown(hash);
      const places =
        isNew && (origins.length === 1 || !sources.length) ? origins : holders(fragment);
      for (const place of isNew && !places.length ? [origins.toSorted().join(" ")] : places) {
        if (!added.has(place)) added.set(place, []);
        added.get(place)?.push(hash);
      }
    }
    for (const [place, hashes] of added) this.add(place, hashes);
  }

  /** A secret that the person revealed counts even if it looks like an ordinary word. */
  noteSecret(value: string, origin: string): void {
    const fragment = wholeFragmentOf(normalized(value));
    if (fragment.length >= MIN_SECRET_LENGTH) this.add(origin, [this.hash(fragment)]);
  }

  /** The sites whose text is remembered. */
  get origins(): string[] {
    const places = [...this.places.keys()].filter((place) => place !== OWN && place !== ALLOWED);
    return [...new Set(places.flatMap((place) => place.split(" ")))];
  }

  /** What the text holds of other sites than `destination`: the first part of each. */
  find(text: string, destination: string): Finding[] {
    const others = [...this.places].filter(
      ([place]) => ![OWN, ALLOWED, destination].includes(place),
    );
    if (!others.length) return [];
    const known = new Checksums(
      this.seed,
      others.map(([, hashes]) => hashes),
    );
    const findings = new Map<string, Finding>();
    const tried = new Set<string>();
    for (const reading of readingsOf(text)) {
      for (const { fragment, start, end } of candidatesIn(reading, known)) {
        if (tried.has(fragment)) continue;
        tried.add(fragment);
        const hash = this.hash(fragment);
        const places = others.filter(([, hashes]) => hashes.has(hash)).map(([place]) => place);
        if (!places.length || findings.has(`${places}`) || this.has(destination, hash)) continue;
        const origins = places
          .flatMap((place) => place.split(" "))
          .filter((at) => at !== destination);
        findings.set(`${places}`, { origins, part: reading.slice(start, end), reading });
      }
    }
    return [...findings.values()];
  }

  findInAddress(url: string): Finding[] {
    const wasShown = (link: string) => this.isKnown(this.hash(link));
    return this.find(composedParts(url, wasShown), new URL(url).origin);
  }

  allow(from: string, to: string): void {
    this.add(ALLOWED, [this.hash(`${from} ${to}`)]);
  }

  isAllowed(from: string, to: string): boolean {
    return this.has(ALLOWED, this.hash(`${from} ${to}`));
  }

  restore({ place, hashes }: Addition): void {
    const kept = this.places.get(place) ?? new Set();
    for (const hash of hashes) kept.add(hash);
    this.places.set(place, kept);
  }

  forget({ place, hashes }: Addition): void {
    const kept = this.places.get(place);
    for (const hash of hashes) kept?.delete(hash);
    if (!kept?.size) this.places.delete(place);
  }

  private add(place: string, hashes: number[]): void {
    const addition = {
      place,
      hashes: [...new Set(hashes)].filter((hash) => !this.has(place, hash)),
    };
    if (!addition.hashes.length) return;
    this.restore(addition);
    this.onAdded(addition);
  }

  private has(place: string, hash: number): boolean {
    return this.places.get(place)?.has(hash) ?? false;
  }

  /** Whether any site has shown it. */
  private isKnown(hash: number): boolean {
    for (const [place, hashes] of this.places) if (place !== OWN && hashes.has(hash)) return true;
    return false;
  }

  private hash(fragment: string): number {
    const hash = siphash.hash_uint(this.key, encoder.encode(fragment));
    return withChecksum(extended(this.seed, fragment), hash);
  }
}

function fragmentsIn(text: string): Set<string> {
  return new Set([...fragmentsOf(plain(text)), ...linksIn(text)]);
}

function plain(text: string): string {
  return normalized(unescaped(withoutOrigins(text)));
}

/** Gives the origins whose documents hold a fragment. They are read only once one is asked for. */
function holdersAmong(sources: Source[]): (fragment: string) => string[] {
  let texts: [origin: string, text: string][] | undefined;
  return (fragment) => {
    texts ??= sources.map(({ origin, text }) => [
      origin,
      compact(plain(text().slice(0, MAX_SOURCE_LENGTH))),
    ]);
    const wanted = fragment.toLowerCase();
    return [
      ...new Set(texts.filter(([, text]) => text.includes(wanted)).map(([origin]) => origin)),
    ];
  };
}

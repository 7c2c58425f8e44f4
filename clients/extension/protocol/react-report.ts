// What the page's own world tells of its React tree. The page can forge all of it.

/** One `element` event is fired on each host, in the order of the parts, and then the `report`. */
export const REACT_EVENTS = { element: "browserbridge-host", report: "browserbridge-react" };

export const REACT_LIMITS = { parts: 20_000, depth: 400, shape: 240, characters: 4_000_000 };

export const REACT_MARKS = ["suspended", "not hydrated", "rendered nothing"] as const;

/** A component, or without `name` a host: an element that React made. */
export interface ReactPart {
  depth: number;
  name?: string;
  props?: string;
  state?: string;
  mark?: (typeof REACT_MARKS)[number];
  /** What answers a person who uses the host. `null`: nothing does. Absent: it needs nothing. */
  handler?: string | null;
  /** It has a stub from a handler that it once had, which passes for a listener. */
  hasStub?: boolean;
}

export interface ReactReport {
  /** Depth first. */
  parts: ReactPart[];
  isCut: boolean;
  /** The HTML shows that React rendered it on a server. */
  isServerRendered: boolean;
}

/** What the content script knows of a host. */
export interface HostElement {
  id: number;
  isShown: boolean;
  hasListener: boolean;
}

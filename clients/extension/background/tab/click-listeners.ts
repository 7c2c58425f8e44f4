// Finds the elements that only a script makes clickable, and tells the content script.

import { HANDLER_EVENT } from "../../protocol/page-events.ts";
import type { Debugger } from "./debugger.ts";
import type { Frame } from "./frame.ts";
import type { Tab } from "./tab.ts";

interface Listener {
  type: string;
  backendNodeId?: number;
}

type Handle = { objectId?: string; value?: unknown };

const PRESSES = ["click", "dblclick", "mousedown", "pointerdown"];
// Each costs two round trips. A page with more has nearly all of them on real buttons.
const MAX_NEW_LISTENERS = 300;
const OBJECT_GROUP = "browserbridge-handlers";

/** The documents in which no scan has found a handler that makes a control. */
const plain = new WeakMap<Frame, boolean>();

/** In a document that has had no such handler, the scan need not finish before the reading. */
export async function readWithHandlers<Tree>(
  tab: Tab,
  frame: Frame,
  read: () => Promise<Tree>,
): Promise<Tree> {
  const seesAll = frame.frameId === 0 && tab.debugger.isAttached;
  if (!seesAll) {
    await frame.inject(announceProperties, HANDLER_EVENT);
    return read();
  }
  const scanning = markListeners(tab.debugger, frame);
  const [found, early] = await Promise.all([scanning, plain.get(frame) ? read() : undefined]);
  plain.set(frame, !found && plain.get(frame) !== false);
  return early && !found ? early : read();
}

/** Only the debugger sees what `addEventListener` added. Gives whether the page took any as new. */
async function markListeners(session: Debugger, frame: Frame): Promise<boolean> {
  const evaluate = (expression: string) =>
    session.trySend<{ result: Handle }>("Runtime.evaluate", { expression, silent: true });
  const scanning = evaluate(`(${announceProperties})("${HANDLER_EVENT}")`);
  const objectId = frame.documentHandle ?? (await evaluate("document"))?.result.objectId;
  const [found, scanned] = await Promise.all([
    session.trySend<{ listeners: Listener[] }>("DOMDebugger.getEventListeners", {
      objectId,
      depth: -1,
      pierce: true,
    }),
    scanning,
  ]);
  // The handle is good for one session.
  const isStale = !found && frame.documentHandle;
  frame.documentHandle = found && objectId;
  const hasNew = !!scanned?.result.value;
  if (isStale) return (await markListeners(session, frame)) || hasNew;
  const pressed = found?.listeners.filter(({ type }) => PRESSES.includes(type)) ?? [];
  const nodes = new Set(pressed.map(({ backendNodeId }) => backendNodeId));
  const fresh = [...nodes].filter((node) => !frame.listeningNodes.has(node));
  frame.listeningNodes = nodes;
  if (!fresh.length) return hasNew;
  const answers = await Promise.all(
    fresh.slice(0, MAX_NEW_LISTENERS).map(async (backendNodeId) => {
      const node = await session.trySend<{ object: Handle }>("DOM.resolveNode", {
        backendNodeId,
        objectGroup: OBJECT_GROUP,
      });
      return session.trySend<{ result: Handle }>("Runtime.callFunctionOn", {
        objectId: node?.object.objectId,
        functionDeclaration: String(announceNode),
        arguments: [{ value: HANDLER_EVENT }, { value: frame.origin }],
        silent: true,
      });
    }),
  );
  void session.trySend("Runtime.releaseObjectGroup", { objectGroup: OBJECT_GROUP });
  return hasNew || answers.some((answer) => answer?.result.value);
}

// These two run in the page's own world, so they may use nothing from outside their bodies. The
// content script cancels the event if it changes what the element is.

function announceNode(this: Node, eventName: string, grantedOrigin: string): boolean {
  // From a closed root, the event would seem to come from its host.
  const isClosedOff = (this.getRootNode() as ShadowRoot).mode === "closed";
  if (self.origin !== grantedOrigin || isClosedOff) return false;
  return !this.dispatchEvent(new Event(eventName, { composed: true, cancelable: true }));
}

function announceProperties(eventName: string): boolean {
  let hasNew = false;
  const scan = (root: Document | ShadowRoot): void => {
    const elements = root.querySelectorAll(":not(a[href], button, input, option, br)");
    // A NodeList's iterator is several times slower.
    for (let index = 0, { length } = elements; index < length; index++) {
      const element = elements[index] as Element;
      if (element.shadowRoot) scan(element.shadowRoot);
      // React sets `onclick`; Vue keeps `_vei`, Svelte `__click` and Solid `$$click`.
      const own = element as HTMLElement & Record<string, Record<string, unknown> | undefined>;
      if (own.onclick || own.onmousedown || own._vei?.onClick || own.__click || own.$$click) {
        const event = new Event(eventName, { composed: true, cancelable: true });
        if (!element.dispatchEvent(event)) hasNew = true;
      }
    }
  };
  scan(document);
  return hasNew;
}

// Finds the elements that only a script makes clickable, and tells the content script.

import { HANDLER_EVENT } from "../../protocol/page-events.ts";
import type { Debugger } from "./debugger.ts";
import type { Frame } from "./frame.ts";
import type { Tab } from "./tab.ts";

interface Listener {
  type: string;
  backendNodeId?: number;
}

type Handle = { objectId?: string };

const PRESSES = ["click", "dblclick", "mousedown", "pointerdown"];
// Each costs two round trips. A page with more has nearly all of them on real buttons.
const MAX_NEW_LISTENERS = 300;
const OBJECT_GROUP = "browserbridge-handlers";

export async function markHandlers(tab: Tab, frame: Frame): Promise<void> {
  if (frame.frameId === 0 && tab.debugger.isAttached) return markListeners(tab.debugger, frame);
  await frame.inject(announceProperties, HANDLER_EVENT);
}

/** Only the debugger sees what `addEventListener` added. */
async function markListeners(session: Debugger, frame: Frame): Promise<void> {
  const scanning = session.trySend<{ result: Handle }>("Runtime.evaluate", {
    expression: `(${announceProperties})("${HANDLER_EVENT}")${frame.documentHandle ? "" : ", document"}`,
    silent: true,
  });
  const objectId = frame.documentHandle ?? (await scanning)?.result.objectId;
  const [found] = await Promise.all([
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
  if (isStale) return markListeners(session, frame);
  const pressed = found?.listeners.filter(({ type }) => PRESSES.includes(type)) ?? [];
  const nodes = new Set(pressed.map(({ backendNodeId }) => backendNodeId));
  const fresh = [...nodes].filter((node) => !frame.listeningNodes.has(node));
  frame.listeningNodes = nodes;
  if (!fresh.length) return;
  await Promise.all(
    fresh.slice(0, MAX_NEW_LISTENERS).map(async (backendNodeId) => {
      const node = await session.trySend<{ object: Handle }>("DOM.resolveNode", {
        backendNodeId,
        objectGroup: OBJECT_GROUP,
      });
      await session.trySend("Runtime.callFunctionOn", {
        objectId: node?.object.objectId,
        functionDeclaration: String(announceNode),
        arguments: [{ value: HANDLER_EVENT }, { value: frame.origin }],
        silent: true,
      });
    }),
  );
  void session.trySend("Runtime.releaseObjectGroup", { objectGroup: OBJECT_GROUP });
}

// These two run in the page's own world, so they may use nothing from outside their bodies.

function announceNode(this: Node, eventName: string, grantedOrigin: string): void {
  // From a closed root, the event would seem to come from its host.
  const isClosedOff = (this.getRootNode() as ShadowRoot).mode === "closed";
  if (self.origin === grantedOrigin && !isClosedOff) {
    this.dispatchEvent(new Event(eventName, { composed: true }));
  }
}

function announceProperties(eventName: string): void {
  const scan = (root: Document | ShadowRoot): void => {
    for (const element of root.querySelectorAll(":not(a[href], button, input, option, br)")) {
      if (element.shadowRoot) scan(element.shadowRoot);
      // React sets `onclick`; Vue keeps `_vei`, Svelte `__click` and Solid `$$click`.
      const own = element as HTMLElement & Record<string, Record<string, unknown> | undefined>;
      if (own.onclick || own.onmousedown || own._vei?.onClick || own.__click || own.$$click) {
        element.dispatchEvent(new Event(eventName, { composed: true }));
      }
    }
  };
  scan(document);
}

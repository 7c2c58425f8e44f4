// The content script reads and operates one document for the worker, which injects it on its first
// request. It answers each call at once and never waits, because a background tab slows its timers.
// What the worker would have to wait for, it pushes.
// When the worker disconnects, it removes its listeners from the page.

import { assertNotConsentPage } from "../protocol/consent-page.ts";
import type { Call, Reply } from "../protocol/content-messages.ts";
import { EDITOR_EVENTS } from "../protocol/editor-messages.ts";
import { toErrorBody } from "../protocol/errors.ts";
import {
  DIALOG_EVENTS,
  LEAVE_EVENTS,
  NEW_TAB_EVENTS,
  ROUTE_EVENTS,
} from "../protocol/page-events.ts";
import * as calls from "./calls.ts";
import { asAgent, watchPersonInput } from "./input/attribution.ts";
import { closeConnection, connectionSignal, openConnection } from "./lib/connection.ts";
import { forgetElements } from "./lib/element-ids.ts";
import { watchBeforeUnload } from "./navigation/beforeunload.ts";
import { watchNewTabs } from "./navigation/new-tabs.ts";
import { watchDialogShims } from "./person/dialogs.ts";
import { watchInputKinds } from "./person/input-kinds.ts";
import { assertNotInterrupted, watchInterruptions } from "./person/turns.ts";
import { watchUnsentInput } from "./person/unsent-input.ts";
import { watchPrivateParameters } from "./privacy/private-parameters.ts";
import { watchClickHandlers } from "./tree/roleless-controls.ts";
import { watchActivity } from "./watch/activity.ts";
import { watchNotices } from "./watch/notices.ts";

type CallName = keyof typeof calls;

/** These are refused once the person has typed or clicked during the agent's turn. */
// biome-ignore format: one line for each kind of call
const INTRUSIVE_CALLS = new Set<CallName>([
  "prepareClick", "hitTest", "hitTestThroughFrame", "scrollToBox", "avoidAutoscroll", "revealMoreOptions",
  "scrollIntoView", "scrollPage", "expectWheel", "syntheticWheel", "takeFocus", "focus", "blur",
  "moveToEnd", "selectAll", "selectPassage", "dispatchPaste", "setValue", "chooseOptions",
  "editCode", "selectInModel", "accessToCode", "aimInWindow", "writeInWindow",
  "resetEmptyEditor", "insertHtml", "restoreText", "focusHandedOn",
  "expectInput", "announceInput", "mouse", "key", "insertText", "startDrag", "finishDrag",
  "clickOutside", "moveSlider", "pressSlider", "releaseSlider", "undoAutoscroll", "draggedData",
  "setInputFiles", "dropFiles", "requestSubmit", "startTool",
]);

let checkedUrl = "";

function replyTo({ id, name, args }: Call): Reply {
  try {
    // The worker checked a URL that may be out of date by now.
    if (location.href !== checkedUrl) assertNotConsentPage(location.href);
    checkedUrl = location.href;
    if (INTRUSIVE_CALLS.has(name as CallName)) assertNotInterrupted();
    const run = calls[name as CallName] as (...given: unknown[]) => unknown;
    return { id, result: asAgent(() => run(...args)) };
  } catch (error) {
    // Every failure goes to the worker as the call's reply.
    return { id, error: toErrorBody(error) };
  }
}

function replyLater({ id, result }: Reply): Promise<Reply> {
  return Promise.resolve(result).then(
    (value) => ({ id, result: value }),
    (error) => ({ id, error: toErrorBody(error) }),
  );
}

/** Our shims in the page's own world end with the connection. */
function removeShims(): void {
  for (const { remove } of [
    NEW_TAB_EVENTS,
    LEAVE_EVENTS,
    DIALOG_EVENTS,
    ROUTE_EVENTS,
    EDITOR_EVENTS,
  ])
    dispatchEvent(new Event(remove));
}

function serve(port: chrome.runtime.Port): void {
  openConnection(port);
  const signal = connectionSignal();
  // Listeners run in this order. Nobody may see the key that opens deferred tabs, and the rest
  // need to know whose input an event is.
  watchNewTabs(signal);
  watchPersonInput(signal);
  watchInterruptions(signal);
  watchInputKinds(signal);
  watchBeforeUnload(signal);
  watchActivity(signal);
  watchDialogShims(signal);
  watchClickHandlers(signal);
  watchPrivateParameters(signal);
  watchNotices(signal);
  watchUnsentInput(signal);
  signal.addEventListener("abort", removeShims);
  const send = (replies: Reply[]) => signal.aborted || port.postMessage(replies);
  port.onMessage.addListener(async (asked: Call[]) => {
    const replies = [];
    for (const call of asked) {
      // Frameworks draw what the last call changed in a microtask.
      if (replies.length) await Promise.resolve();
      // The worker gave up on it while the page was blocked, and said that nothing changed.
      if (Date.now() > call.deadline) continue;
      const reply = replyTo(call);
      if (reply.result instanceof Promise) void replyLater(reply).then((late) => send([late]));
      else replies.push(reply);
    }
    send(replies);
  });
  port.onDisconnect.addListener(() => {
    closeConnection();
    forgetElements();
  });
}

// A second injection must keep the first one's element ids, unless the extension was reloaded.
const world = globalThis as { browserbridgeIsLive?: () => boolean };
if (!world.browserbridgeIsLive?.()) {
  const { runtime } = chrome;
  world.browserbridgeIsLive = () => runtime.id !== undefined;
  runtime.onConnect.addListener(serve);
}

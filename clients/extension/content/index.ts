// Injected on the first request for a document. It only answers the worker, and is inert once
// the worker lets go of it.

import { assertNotConsentPage } from "../protocol/consent-page.ts";
import type { Call, Reply } from "../protocol/content-messages.ts";
import { toErrorBody } from "../protocol/errors.ts";
import * as calls from "./calls.ts";
import { asAgent, watchPersonInput } from "./input/attribution.ts";
import { watchPointerMoves } from "./input/input-counts.ts";
import { closeConnection, connectionSignal, openConnection } from "./lib/connection.ts";
import { forgetElements } from "./lib/element-ids.ts";
import { watchBeforeUnload } from "./navigation/beforeunload.ts";
import { watchNewTabs } from "./navigation/new-tabs.ts";
import { watchRouteShim } from "./navigation/unsent-input-guard.ts";
import { watchDialogShims } from "./person/dialogs.ts";
import { admitCall, watchInterruptions } from "./person/turns.ts";
import { watchUnsentInput } from "./person/unsent-input.ts";
import { watchPrivateParameters } from "./privacy/private-parameters.ts";
import { watchClickHandlers } from "./tree/click-handlers.ts";
import { watchActivity } from "./watch/activity.ts";
import { watchBlockedPopups } from "./watch/blocked-popups.ts";
import { watchBlobDownloads } from "./watch/downloads.ts";
import { watchScriptErrors } from "./watch/script-errors.ts";

function replyTo({ id, name, args }: Call): Reply {
  try {
    // The worker judges by an address that may be out of date by now.
    assertNotConsentPage(location.href);
    admitCall(name);
    const run = calls[name as keyof typeof calls] as (...given: unknown[]) => unknown;
    return { id, result: asAgent(() => run(...args)) };
  } catch (error) {
    return { id, error: toErrorBody(error) };
  }
}

function serve(port: chrome.runtime.Port): void {
  openConnection(port);
  watchNewTabs(connectionSignal());
  watchPersonInput(connectionSignal());
  watchInterruptions(connectionSignal());
  watchBeforeUnload(connectionSignal());
  watchActivity(connectionSignal());
  watchPointerMoves(connectionSignal());
  watchDialogShims(connectionSignal());
  watchClickHandlers(connectionSignal());
  watchPrivateParameters(connectionSignal());
  watchBlobDownloads(connectionSignal());
  watchBlockedPopups(connectionSignal());
  watchScriptErrors(connectionSignal());
  watchUnsentInput(connectionSignal());
  watchRouteShim(connectionSignal());
  port.onMessage.addListener(async (asked: Call[]) => {
    const replies = [];
    for (const call of asked) {
      // Frameworks draw what the last call changed in a microtask.
      if (replies.length) await Promise.resolve();
      // The worker gave up on it while the page was blocked, and said that nothing changed.
      if (Date.now() <= call.deadline) replies.push(replyTo(call));
    }
    port.postMessage(replies);
  });
  port.onDisconnect.addListener(() => {
    closeConnection();
    forgetElements();
  });
}

// A second injection must keep the first one's element numbers, unless the extension was reloaded.
const world = globalThis as { browserbridgeIsLive?: () => boolean };
if (!world.browserbridgeIsLive?.()) {
  const { runtime } = chrome;
  world.browserbridgeIsLive = () => runtime.id !== undefined;
  runtime.onConnect.addListener(serve);
}

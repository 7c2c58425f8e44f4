// Injected on the first request for a document. It only answers the worker, and is inert once
// the worker lets go of it.

import { demandNoConsentPage } from "../protocol/consent-page.ts";
import type { Call, Reply } from "../protocol/content-messages.ts";
import { toErrorBody } from "../protocol/errors.ts";
import * as calls from "./calls.ts";
import { asAgent, watchPersonInput } from "./input/attribution.ts";
import { watchMoves } from "./input/input-counts.ts";
import { closeLink, linkSignal, openLink } from "./lib/connection.ts";
import { forgetAll } from "./lib/element-ids.ts";
import { watchLeaving } from "./navigation/beforeunload.ts";
import { watchNewTabs } from "./navigation/new-tabs.ts";
import { watchDepartures } from "./navigation/unsent-input-guard.ts";
import { hearStandIns } from "./person/dialogs.ts";
import { admitCall, watchInterruptions } from "./person/turns.ts";
import { watchUnsentInput } from "./person/unsent-input.ts";
import { watchPrivateParameters } from "./privacy/private-parameters.ts";
import { hearHandlers } from "./tree/click-handlers.ts";
import { watchActivity } from "./watch/activity.ts";
import { watchBlockedPopups } from "./watch/blocked-popups.ts";
import { watchDownloadCauses } from "./watch/downloads.ts";
import { watchScriptErrors } from "./watch/script-errors.ts";

function replyTo({ id, name, args }: Call): Reply {
  try {
    // The worker judges by an address that may be out of date by now.
    demandNoConsentPage(location.href);
    admitCall(name);
    const run = calls[name as keyof typeof calls] as (...given: unknown[]) => unknown;
    return { id, result: asAgent(() => run(...args)) };
  } catch (error) {
    return { id, error: toErrorBody(error) };
  }
}

function serve(port: chrome.runtime.Port): void {
  openLink(port);
  watchNewTabs(linkSignal());
  watchPersonInput(linkSignal());
  watchInterruptions(linkSignal());
  watchLeaving(linkSignal());
  watchActivity(linkSignal());
  watchMoves(linkSignal());
  hearStandIns(linkSignal());
  hearHandlers(linkSignal());
  watchPrivateParameters(linkSignal());
  watchDownloadCauses(linkSignal());
  watchBlockedPopups(linkSignal());
  watchScriptErrors(linkSignal());
  watchUnsentInput(linkSignal());
  watchDepartures(linkSignal());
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
    closeLink();
    forgetAll();
  });
}

// A second injection must keep the first one's element numbers, unless the extension was reloaded.
const world = globalThis as { browserbridgeIsLive?: () => boolean };
if (!world.browserbridgeIsLive?.()) {
  const { runtime } = chrome;
  world.browserbridgeIsLive = () => runtime.id !== undefined;
  runtime.onConnect.addListener(serve);
}

// Injected on the first request for a document. It only answers the worker, and is inert once
// the worker lets go of it.

import { demandNoConsentPage } from "../protocol/consent-page.ts";
import { toErrorBody } from "../protocol/errors.ts";
import type { Call, Reply } from "../protocol/tree.ts";
import { watchActivity } from "./activity.ts";
import { watchMoves } from "./arrivals.ts";
import { watchBlockedPopups } from "./blocked-popups.ts";
import * as calls from "./calls.ts";
import { watchDepartures } from "./departures.ts";
import { hearStandIns } from "./dialogs.ts";
import { watchDownloadCauses } from "./downloads.ts";
import { forgetAll } from "./elements.ts";
import { watchLeaving } from "./leave-dialog.ts";
import { closeLink, linkSignal, openLink } from "./link.ts";
import { watchNewTabs } from "./new-tabs.ts";
import { asAgent, watchPersonInput } from "./person-input.ts";
import { watchPrivateParameters } from "./private-parameters.ts";
import { watchScriptErrors } from "./script-errors.ts";
import { hearHandlers } from "./tree/handlers.ts";
import { watchUnsentInput } from "./unsent-input.ts";
import { admitCall, watchInterruptions } from "./yielding.ts";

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

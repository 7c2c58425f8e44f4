// Has a tab run a script, by the best way that the browser offers.

import { DebuggerLost } from "../page/debugger.ts";
import type { Frame } from "../page/frame.ts";
import type { Tab } from "../page/tab.ts";
import { jsonOf, runAt, runByEval } from "./in-page.ts";

interface Evaluated {
  result: { value?: unknown };
  exceptionDetails?: { exception?: { className?: string; description?: string } };
}

// The caller's own limit comes first. This one holds if the worker dies.
const BACKSTOP_MS = 5000;
const BUSY_AFTER_MS = 500;

/** Gives what the page answered: a `Reply` as JSON, unless the page interferes or is gone. */
export async function runScript(
  tab: Tab,
  { origin }: Frame,
  script: string,
  room: number,
): Promise<unknown> {
  const source = `(${runAt})(${JSON.stringify(origin)}, ${script}, ${jsonOf}, ${room})`;
  if (tab.debugger.isAttached) return runByDebugger(tab, source);
  const where = { target: { tabId: tab.id }, world: "MAIN", injectImmediately: true } as const;
  // Firefox has `userScripts` once the person turns that on. No page's policy applies to it.
  const [injection] = await (chrome.userScripts
    ? chrome.userScripts.execute({ ...where, js: [{ code: source }] })
    : chrome.scripting.executeScript({ ...where, func: runByEval, args: [origin, source] }));
  return injection?.result;
}

async function runByDebugger(tab: Tab, expression: string): Promise<unknown> {
  const timeout = tab.timeoutMs + BACKSTOP_MS;
  const { result, exceptionDetails } = await tab.debugger.send<Evaluated>(
    "Runtime.evaluate",
    { expression, awaitPromise: true, returnByValue: true, silent: true, timeout },
    timeout,
  );
  const { className, description } = exceptionDetails?.exception ?? {};
  return className === "SyntaxError" ? JSON.stringify({ unparsed: description }) : result.value;
}

/** Ends a script that holds the page's thread, and says whether it did. One that waits is left. */
export async function endBusyScript({ debugger: session, dialogs }: Tab): Promise<boolean> {
  if (!session.isAttached || dialogs.isOpen) return false;
  const isBusy = await session.send("Runtime.evaluate", { expression: "0" }, BUSY_AFTER_MS).then(
    () => false,
    (error) => !(error instanceof DebuggerLost),
  );
  return isBusy && (await session.offer("Runtime.terminateExecution")) !== undefined;
}

// Has a tab run a script, by the best way that the browser offers.

import { ignoring } from "../../lib/errors.ts";
import { runInPage } from "../../tab/browser-tabs.ts";
import { DebuggerLost } from "../../tab/debugger.ts";
import type { Frame } from "../../tab/frame.ts";
import type { Tab } from "../../tab/tab.ts";
import { jsonOf, runAt, runByEval, type ScriptLimits } from "./in-page.ts";

interface Evaluated {
  result: { value?: unknown };
  exceptionDetails?: { exception?: { className?: string; description?: string } };
}

/** For the page to say that it has ended the script. */
export const GRACE_MS = 2000;

/** Gives what the page answered: the reply of `runAt`, unless the page interferes or is gone. */
export async function runScript(
  tab: Tab,
  top: Frame,
  script: string,
  limits: ScriptLimits,
): Promise<unknown> {
  const { origin } = top;
  const source = `(${runAt})(${JSON.stringify(origin)}, ${script}, ${jsonOf}, ${JSON.stringify(limits)})`;
  if (tab.debugger.isAttached) return runByDebugger(tab, source, limits.ms);
  // Firefox has `userScripts` once the person turns that on. No page's policy applies to it.
  if (!chrome.userScripts) return runInPage(top, "MAIN", runByEval, origin, source);
  const where = { target: { tabId: tab.id }, world: "MAIN", injectImmediately: true } as const;
  const [injection] = await chrome.userScripts.execute({ ...where, js: [{ code: source }] });
  return injection?.result;
}

async function runByDebugger(tab: Tab, expression: string, ms: number): Promise<unknown> {
  const endsAt = Date.now() + ms;
  // `timeout` also ends what is no loop of the script's own, up to its first wait.
  const timeout = ms + GRACE_MS / 2;
  const options = { expression, awaitPromise: true, returnByValue: true, silent: true, timeout };
  const { result, exceptionDetails } = await tab.debugger
    .send<Evaluated>("Runtime.evaluate", options, ms + 2 * GRACE_MS)
    .catch((error: Error): Evaluated => {
      // Once the time is up, the browser ends the command or never answers it.
      if (Date.now() < endsAt) throw error;
      ignoring(DebuggerLost, "timeout")(error);
      return { result: { value: '{"overran":true}' } };
    });
  const { className, description } = exceptionDetails?.exception ?? {};
  return className === "SyntaxError" ? JSON.stringify({ unparsed: description }) : result.value;
}

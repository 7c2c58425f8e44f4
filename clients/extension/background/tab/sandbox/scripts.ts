// Puts the shims together, for a sandbox's documents and for a dry one's dedicated workers.

import { type Session, send } from "../../platform/paused-write.ts";
import { MUTED } from "../../platform/sandbox-rules.ts";
import { channelShim } from "./channel-shim.ts";
import { databaseShim } from "./database-shim.ts";
import { navigationShim } from "./navigation-shim.ts";
import { shimTools } from "./shim-tools.ts";
import { storageShim } from "./storage-shim.ts";

export const BINDING = "browserbridgeSandbox";

export interface SandboxSetup {
  agentId: string;
  url: string;
  isDry: boolean;
  allowsNavigation: boolean;
  /** What sessionStorage holds at the start. */
  session: [string, string][];
}

export function pageScript({ url, isDry, allowsNavigation, session }: SandboxSetup): string {
  const { origin } = new URL(url);
  return script(
    call(navigationShim, allowsNavigation ? origin : ""),
    call(storageShim, origin, session, isDry),
    call(channelShim, MUTED, isDry),
    isDry ? call(databaseShim) : "",
  );
}

/**
 * A worker that waits to start lacks the interfaces of a secure context. So it is made to pause
 * again, at its first script. See test_a_workers_changes_do_not_last.
 */
export async function prepareWorker(worker: Session): Promise<boolean> {
  const instrumentation = "beforeScriptExecution";
  const answers = await Promise.all([
    // The page's bypass does not cover its workers.
    send(worker, "Network.enable"),
    send(worker, "Network.setBypassServiceWorker", { bypass: true }),
    send(worker, "Runtime.enable"),
    send(worker, "Runtime.addBinding", { name: BINDING }),
    send(worker, "Debugger.enable"),
    send(worker, "Debugger.setInstrumentationBreakpoint", { instrumentation }),
  ]);
  return answers.every(Boolean);
}

/** Call at that pause. Without its shims, the worker stays paused. */
export async function shimWorker(worker: Session): Promise<void> {
  const expression = script(call(channelShim, MUTED, true), call(databaseShim));
  if (await send(worker, "Runtime.evaluate", { expression }))
    await send(worker, "Debugger.disable");
}

function script(...calls: string[]): string {
  return `{ const tools = (${shimTools})("${BINDING}"); ${calls.join("\n")} }`;
}

function call(shim: (...args: never[]) => void, ...args: unknown[]): string {
  return `(${shim})(tools, ...${JSON.stringify(args)});`;
}

// Without the debugger, a hook in the page reports its errors and warnings.

import { originOf } from "../permissions/access.ts";
import { runInPage } from "../tab/browser-tabs.ts";
import { parseJson } from "./bodies.ts";
import { textOfArguments } from "./console-text.ts";
import { onPortMessage } from "./ports.ts";
import type { Recorder } from "./recorder.ts";

const CHANNEL = "browserbridge-console";
const LEVELS = ["warning", "error", "exception"] as const;

export async function installConsoleHook(tabId: number, origin: string): Promise<void> {
  const top = { tabId, frameId: 0 };
  await Promise.all([
    runInPage(top, "ISOLATED", forwardToWorker, CHANNEL, origin),
    runInPage(top, "MAIN", patchConsole, CHANNEL, origin),
  ]);
}

/** The hooks come off when the signal aborts. */
export function recordHookedConsole(recorder: Recorder, signal: AbortSignal): void {
  onPortMessage(recorder.tab.id, CHANNEL, signal, (json, port) => {
    const origin = originOf(port.sender?.url);
    // The page can send anything here.
    const message = parseJson(json);
    const [kind, parts, file, line] = Array.isArray(message) ? message : [];
    const level = LEVELS.find((each) => each === kind);
    if (!origin || !level || !Array.isArray(parts) || recorder.tab.debugger.isAttached) return;
    const place = { file: String(file ?? ""), line: Number.isSafeInteger(line) ? line : 0 };
    const text = textOfArguments(parts.map((part) => ({ type: "string", value: String(part) })));
    recorder.addMessage({ origin, level, text, ...place });
  });
}

// These two are injected alone, so they may use nothing from outside their bodies.

function forwardToWorker(channel: string, origin: string): void {
  if (location.origin !== origin) return;
  const world = globalThis as { browserbridgeForwardsConsole?: boolean };
  if (world.browserbridgeForwardsConsole) return;
  world.browserbridgeForwardsConsole = true;
  const port = chrome.runtime.connect({ name: channel });
  const pass = (event: Event) =>
    port.postMessage(String((event as CustomEvent).detail).slice(0, 60_000));
  const ended = new AbortController();
  const { signal } = ended;
  const end = () => {
    world.browserbridgeForwardsConsole = false;
    ended.abort();
    port.disconnect();
    dispatchEvent(new Event(`${channel}-end`));
  };
  addEventListener(channel, pass, { signal });
  port.onDisconnect.addListener(end);
  // As in frame-focus.ts, for the back/forward cache.
  addEventListener("pagehide", (event) => event.isTrusted && event.persisted && end(), { signal });
}

function patchConsole(channel: string, origin: string): void {
  if (location.origin !== origin) return;
  dispatchEvent(new Event(`${channel}-end`));
  const ended = new AbortController();
  const { signal } = ended;
  const describe = (value: unknown): string => {
    if (typeof value === "function") return "function";
    if (!value || typeof value !== "object" || value instanceof Error) return String(value);
    const { message } = value as { message?: unknown };
    return typeof message === "string" ? `{message: ${message}}` : "object";
  };
  const report = (level: string, values: unknown[], stack = "") => {
    if (signal.aborted) return;
    try {
      // Where an error was made says more than where it was logged.
      const errorStack = String(values.find((value) => value instanceof Error)?.stack);
      const frames = `${errorStack.replace(/^.*\/node_modules\/.*$/gm, "")}\n${stack}`;
      const [, file, line] =
        /(?:^ +at .*?|@)(https?:\/\/[^\s)]+?):(\d+)(:\d+)?\)?$/m.exec(frames) ?? [];
      const parts = values.slice(0, 10).map((value) => describe(value).slice(0, 3000));
      const detail = JSON.stringify([level, parts, file, Number(line)]);
      dispatchEvent(new CustomEvent(channel, { detail }));
      // biome-ignore lint/plugin: a page can throw anything.
    } catch {
      // This runs in the page's world, where a getter or `toString` can throw anything. That must
      // not break the page's own call.
    }
  };
  for (const [method, level] of [
    ["warn", "warning"],
    ["error", "error"],
  ] as const) {
    const original = console[method];
    const patched = (...values: unknown[]) => {
      report(level, values, new Error().stack);
      original.apply(console, values);
    };
    console[method] = patched;
    signal.addEventListener("abort", () => {
      if (console[method] === patched) console[method] = original;
    });
  }
  addEventListener(
    "error",
    ({ error, message, filename, lineno }) =>
      report("exception", [error ?? message], `@${filename}:${lineno}`),
    { signal },
  );
  addEventListener(
    "unhandledrejection",
    ({ reason }) => report("exception", [reason], String(reason?.stack)),
    { signal },
  );
  addEventListener(`${channel}-end`, () => ended.abort(), { signal });
}

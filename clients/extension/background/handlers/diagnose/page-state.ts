// How the page stands now: what lies over it, and whether its app has started.

import { BridgeError } from "../../../protocol/errors.ts";
import { withTimeout } from "../../lib/time.ts";
import type { Caller } from "../../permissions/access.ts";
import { type BrowserState, browserStateOf } from "../../tab/browser-state.ts";
import { runInPage } from "../../tab/browser-tabs.ts";
import { ScriptsRefused } from "../../tab/frame.ts";
import { takeSnapshot } from "../../tab/snapshot.ts";
import { retryAcrossNavigation, type Tab } from "../../tab/tab.ts";
import { describeBriefly, refTo } from "../../view/describe.ts";
import { wordsOf } from "../../view/messages.ts";
import { findAll, hasState, isField, proseOf, type TreeNode, topModal } from "../../view/nodes.ts";
import { type Probe, probePage } from "./probe.ts";

export interface PageState extends Partial<Probe> {
  /** Why the page could not be read. */
  unread?: "dialog" | "busy" | "closed to scripts";
  browserState?: BrowserState;
  modal?: Layer;
  banners?: Layer[];
  disabled?: string[];
  invalid?: string[];
  alerts?: string[];
  /** All its text, without spaces. */
  words?: string;
}

export interface Layer {
  ref: string;
  mention: string;
  buttons: string[];
  /** One of its fields has the focus or a value. */
  isInUse?: boolean;
}

const MAX_LISTED = 4;
const MAX_ALERT_LENGTH = 200;
const TIMEOUT_SHARE = 0.5;
const MIN_READ_MS = 500;

export async function pageStateOf(tab: Tab, caller: Caller): Promise<PageState> {
  const end = Date.now() + caller.timeoutMs * TIMEOUT_SHARE;
  let browserState = await browserStateOf(tab);
  // A page that is only drawing something large must not be told to reload.
  while (browserState?.name === "unresponsive" && Date.now() < end - MIN_READ_MS)
    browserState = await browserStateOf(tab);
  if (browserState) return { unread: "busy", browserState };
  // A page that is only too large to read in time has still answered the probe.
  let state: PageState = { unread: "busy" };
  const read = async () => {
    await retryAcrossNavigation(() => tab.enter(caller, "read"));
    const probed = await probe(tab);
    state = probed;
    state = { ...probed, ...layersAndControls((await takeSnapshot(tab, caller)).root) };
  };
  try {
    await withTimeout(Math.max(end - Date.now(), MIN_READ_MS), read(), () => {});
    return state;
  } catch (error) {
    if (error instanceof ScriptsRefused) return { unread: "closed to scripts" };
    if (error instanceof BridgeError && error.code === "dialog_open") return { unread: "dialog" };
    throw error;
  }
}

function layersAndControls(root: TreeNode): PageState {
  const first = (wanted: (node: TreeNode) => unknown) => findAll(root, wanted).slice(0, MAX_LISTED);
  const named = (state: string) =>
    first((node) => node.control && hasState(node, state)).map(describeBriefly);
  const modal = topModal(root);
  return {
    words: wordsOf(root),
    modal: modal && layerOf(modal),
    banners: first((node) => node.layer === "overlay").map(layerOf),
    disabled: named("disabled"),
    invalid: named("invalid"),
    alerts: first((node) => node.role === "alert" && !node.unseen && proseOf(node, 1)).map((node) =>
      proseOf(node, MAX_ALERT_LENGTH),
    ),
  };
}

function layerOf(layer: TreeNode): Layer {
  const buttons = findAll(layer, (node) => node.role === "button" && !node.unseen);
  return {
    ref: refTo(layer),
    mention: describeBriefly(layer),
    buttons: buttons.slice(0, MAX_LISTED).map(describeBriefly),
    isInUse: findAll(layer, (node) => isField(node) && (node.focused || node.value)).length > 0,
  };
}

/** The page's own world answers, so nothing but a yes or a no is taken from it. */
async function probe(tab: Tab): Promise<Partial<Probe>> {
  const evaluated = await tab.debugger.trySend<{ result: { value?: Probe } }>("Runtime.evaluate", {
    expression: `(${probePage})(getEventListeners)`,
    includeCommandLineAPI: true,
    returnByValue: true,
    silent: true,
  });
  const reply =
    evaluated?.result.value ?? (await runInPage({ tabId: tab.id, frameId: 0 }, "MAIN", probePage));
  const flags = Object.entries(reply ?? {}).filter(
    ([name, value]) => /^(is|has)[A-Z]/.test(name) && typeof value === "boolean",
  );
  return Object.fromEntries(flags);
}

// How the page stands now: what lies over it, and whether its app has started.

import { BridgeError } from "../../protocol/errors.ts";
import type { Caller } from "../page/access.ts";
import { ScriptsRefused } from "../page/frame.ts";
import { takeSnapshot } from "../page/snapshot.ts";
import type { Tab } from "../page/tab.ts";
import { within } from "../time.ts";
import { mention, refTo } from "../view/describe.ts";
import { findAll, has, type TreeNode, topModal } from "../view/nodes.ts";
import { type Probe, probePage } from "./probe.ts";

export interface PageState extends Partial<Probe> {
  /** Why the page could not be read. */
  unread?: "dialog" | "busy" | "closed to scripts";
  modal?: Layer;
  banners?: Layer[];
  disabled?: string[];
  invalid?: string[];
}

export interface Layer {
  ref: string;
  mention: string;
  buttons: string[];
}

const MOST_NAMED = 4;
const SHARE_OF_THE_DEADLINE = 0.5;

export async function pageStateOf(tab: Tab, caller: Caller): Promise<PageState> {
  const read = async (): Promise<PageState> => {
    const { root } = await takeSnapshot(tab, caller);
    const named = (state: string) =>
      findAll(root, (node) => node.control && has(node, state))
        .slice(0, MOST_NAMED)
        .map(mention);
    const modal = topModal(root);
    return {
      modal: modal && layerOf(modal),
      banners: findAll(root, (node) => node.layer === "overlay")
        .slice(0, MOST_NAMED)
        .map(layerOf),
      disabled: named("disabled"),
      invalid: named("invalid"),
      ...(await probe(tab)),
    };
  };
  try {
    return await within(caller.timeoutMs * SHARE_OF_THE_DEADLINE, read(), () => ({
      unread: "busy",
    }));
  } catch (error) {
    if (error instanceof ScriptsRefused) return { unread: "closed to scripts" };
    if (error instanceof BridgeError && error.code === "dialog_open") return { unread: "dialog" };
    throw error;
  }
}

function layerOf(layer: TreeNode): Layer {
  const buttons = findAll(layer, (node) => node.role === "button" && !node.unseen);
  return {
    ref: refTo(layer),
    mention: mention(layer),
    buttons: buttons.slice(0, MOST_NAMED).map(mention),
  };
}

/** The page's own world answers, so nothing but a yes or a no is taken from it. */
async function probe(tab: Tab): Promise<Partial<Probe>> {
  const evaluated = await tab.debugger.offer<{ result: { value?: Probe } }>("Runtime.evaluate", {
    expression: `(${probePage})(getEventListeners)`,
    includeCommandLineAPI: true,
    returnByValue: true,
    silent: true,
  });
  const inject = async () => {
    const injection = { target: { tabId: tab.id }, injectImmediately: true, func: probePage };
    const [first] = await chrome.scripting.executeScript({ ...injection, world: "MAIN" });
    return first?.result;
  };
  const told = evaluated?.result.value ?? (await inject().catch(() => undefined));
  const flags = Object.entries(told ?? {}).filter(
    ([name, value]) => /^(is|has|says)[A-Z]/.test(name) && typeof value === "boolean",
  );
  return Object.fromEntries(flags);
}

// `react/` is a script of its own that runs in the page's world, where React's tree can be seen. It
// reports that tree to the content script by DOM events, and leaves nothing behind.

import {
  REACT_EVENTS,
  REACT_LIMITS,
  type ReactPart,
  type ReactReport,
} from "../../protocol/react-report.ts";
import { type Fiber, nameOf, rootIn, statesOf, Tag } from "./fiber.ts";
import { type Handlers, handlerOf, handlersForChildren } from "./handlers.ts";
import { shapeOf, shapeOfProps } from "./shapes.ts";

const MAX_WALK_MS = 2500;
const SERVER_MARKUP = "[data-reactroot], #__next, #__NEXT_DATA__, #___gatsby";
const SERVER_GLOBALS = ["__next_f", "__remixContext", "__reactRouterContext"];

const report: ReactReport = { parts: [], isCut: false, isServerRendered: false };
const endsAt = Date.now() + MAX_WALK_MS;
let characters = 0;

function rootsUnder(parent: Document | ShadowRoot): Fiber[] {
  return [parent, ...parent.querySelectorAll("*")].flatMap((node) => {
    const { shadowRoot } = node as Element;
    return [rootIn(node) ?? [], shadowRoot ? rootsUnder(shadowRoot) : []].flat();
  });
}

function visit(fiber: Fiber, parent: Fiber | undefined, depth: number, around: Handlers): void {
  const isFull =
    report.parts.length >= REACT_LIMITS.parts || characters > REACT_LIMITS.characters / 2;
  if (isFull || depth > REACT_LIMITS.depth || Date.now() > endsAt) {
    report.isCut = true;
    return;
  }
  const props = fiber.memoizedProps ?? {};
  const name = nameOf(fiber, parent);
  const element = fiber.stateNode instanceof Element ? fiber.stateNode : undefined;
  // From outside the document, or from a closed root, the event would not tell its element.
  const isHost = element?.isConnected && (element.getRootNode() as ShadowRoot).mode !== "closed";
  if (name) {
    report.parts.push({ depth, name, ...describe(fiber) });
  } else if (element && isHost) {
    const hasStub = /\{\s*\}$/.test(String((element as HTMLElement).onclick)) || undefined;
    report.parts.push({ depth, handler: handlerOf(element, props, around), hasStub });
    element.dispatchEvent(new Event(REACT_EVENTS.element, { composed: true }));
  }
  const inner = element ? handlersForChildren(props, around) : around;
  for (let child = fiber.child; child && !report.isCut; child = child.sibling) {
    visit(child, fiber, name || isHost ? depth + 1 : depth, inner);
  }
}

function describe(fiber: Fiber): Partial<ReactPart> {
  const state = fiber.memoizedState as { isDehydrated?: boolean; dehydrated?: unknown } | null;
  if (fiber.tag === Tag.root) {
    if (state?.isDehydrated) return { mark: "not hydrated" };
    return fiber.child ? {} : { mark: "rendered nothing" };
  }
  if (fiber.tag === Tag.suspense) {
    return state ? { mark: state.dehydrated ? "not hydrated" : "suspended" } : {};
  }
  const shapesOfStates = () => statesOf(fiber).map((value) => shapeOf(value));
  const shapes = {
    props: bounded(() => shapeOfProps(fiber.memoizedProps ?? {})),
    state: bounded(() => shapesOfStates().join("; ")),
  };
  characters += shapes.props.length + shapes.state.length;
  return shapes;
}

/** A cross-origin window throws when it is read, and a proxy can throw any error at all. */
function bounded(shape: () => string): string {
  try {
    return shape().slice(0, REACT_LIMITS.shape + 1);
  } catch {
    return "unreadable";
  }
}

function isServerRendered(): boolean {
  if (document.querySelector(SERVER_MARKUP) || SERVER_GLOBALS.some((name) => name in window))
    return true;
  // React marks Suspense boundaries, and keeps neighbouring texts apart, with comments.
  const comments = document.createTreeWalker(document, NodeFilter.SHOW_COMMENT);
  while (comments.nextNode()) {
    const { nodeValue, previousSibling, nextSibling } = comments.currentNode;
    const partsTexts = previousSibling instanceof Text && nextSibling instanceof Text;
    if (nodeValue === "/$" || (nodeValue === " " && partsTexts)) return true;
  }
  return false;
}

for (const root of new Set(rootsUnder(document))) visit(root, undefined, 0, {});
report.isServerRendered = report.parts.length === 0 && isServerRendered();
dispatchEvent(new CustomEvent(REACT_EVENTS.report, { detail: JSON.stringify(report) }));

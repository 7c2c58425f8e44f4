// React's internal tree, as versions 16 to 19 keep it.

export type Props = Record<string, unknown>;

export interface Fiber {
  tag: number;
  type: unknown;
  elementType?: unknown;
  stateNode: unknown;
  child: Fiber | null;
  sibling: Fiber | null;
  memoizedProps: Props | null;
  memoizedState: unknown;
}

interface Named {
  displayName?: unknown;
  name?: unknown;
  render?: Named;
  _context?: Named;
}

interface Hook {
  memoizedState: unknown;
  queue?: object | null;
  next?: Hook | null;
}

interface Root {
  current?: Fiber;
  _internalRoot?: Root;
}

export const Tag = {
  function: 0,
  class: 1,
  root: 3,
  provider: 10,
  forwardRef: 11,
  suspense: 13,
  memo: 14,
  simpleMemo: 15,
};

const MAX_HOOKS = 200;

/** The current tree, if React was given this node to render into. */
export function rootIn(node: Node): Fiber | undefined {
  const own = node as unknown as Record<string, unknown>;
  const key = Object.keys(node).find((name) => name.startsWith("__reactContainer"));
  // The fiber under that key may be the outdated one of its pair.
  const root = ((key && (own[key] as Fiber | null)?.stateNode) || own._reactRootContainer) as
    | Root
    | undefined;
  return (root?._internalRoot ?? root)?.current;
}

/** Undefined for React's own wrappers. A `memo` fiber has the component as its child. */
export function nameOf(fiber: Fiber, parent?: Fiber): string | undefined {
  const type = fiber.type as Named | null;
  switch (fiber.tag) {
    case Tag.root:
      return "Root";
    case Tag.suspense:
      return "Suspense";
    case Tag.provider:
      return `${firstText((type?._context ?? type)?.displayName) ?? "Context"}.Provider`;
    case Tag.function:
    case Tag.class:
    case Tag.forwardRef:
    case Tag.simpleMemo: {
      const wrapper = (parent?.tag === Tag.memo ? parent.type : fiber.elementType) as Named | null;
      const inner = type?.render && fiber.tag === Tag.forwardRef ? type.render : type;
      const names = [wrapper?.displayName, type?.displayName, inner?.displayName, inner?.name];
      return firstText(...names) ?? "Anonymous";
    }
    default:
      return undefined;
  }
}

/** A class's state, or the values of the hooks that hold state. */
export function statesOf({ tag, memoizedState }: Fiber): unknown[] {
  if (tag === Tag.class) return memoizedState ? [memoizedState] : [];
  if (tag !== Tag.function && tag !== Tag.forwardRef && tag !== Tag.simpleMemo) return [];
  const states: unknown[] = [];
  let hook = memoizedState as Hook | null | undefined;
  for (let count = 0; hook && count < MAX_HOOKS; count++, hook = hook.next) {
    if (hook.queue) states.push(hook.memoizedState);
  }
  return states;
}

function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value !== "");
}

// A clock or a ticker changes all the time, which says nothing about a step.

const TICKS_OF_A_CLOCK = 2;
const MAX_CLOCK_MS = 1500;
const TIME = /(\d+):(\d\d)(?!:?\d)/;

const ticks = new WeakMap<Node, { count: number; at: number }>();

/** Notes a change of the node. Only changes that no step can have caused make it a ticker. */
export function isTicker(node: Node, mayBeCaused: boolean): boolean {
  const now = performance.now();
  const last = ticks.get(node);
  const count = last && now - last.at < MAX_CLOCK_MS ? last.count : 0;
  const ticking = count >= TICKS_OF_A_CLOCK;
  if (ticking || !mayBeCaused) ticks.set(node, { count: count + 1, at: now });
  return ticking;
}

/** A time that moves on by a second is known for a clock at its first tick. */
export function isTickOfTime({ type, target, oldValue, removedNodes }: MutationRecord): boolean {
  const [removed] = removedNodes;
  const isTextSwap = removed instanceof Text && target.childNodes.length === 1;
  if (type !== "characterData" && !isTextSwap) return false;
  return isSecondApart(oldValue ?? removed?.textContent ?? "", target.textContent ?? "");
}

export function isSecondApart(before: string, after: string): boolean {
  const [from, to] = [TIME.exec(before), TIME.exec(after)];
  if (!from || !to || before.replace(/\d/g, "") !== after.replace(/\d/g, "")) return false;
  const seconds = Math.abs(Number(from[2]) - Number(to[2]));
  // On a busy computer, a tick that comes late skips a second.
  return from[1] === to[1] ? seconds <= 2 : seconds >= 58;
}

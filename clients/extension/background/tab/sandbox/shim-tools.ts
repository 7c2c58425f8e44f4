// What the shims of a sandbox share. Each of them runs in the page's own world or in a worker,
// before its scripts, and so may use nothing from outside its body but these tools.

import type { Stopped } from "../../../protocol/generated.ts";

export type Report = (kind: Stopped["kind"] | "service worker", what: string) => void;
// biome-ignore lint/suspicious/noExplicitAny: each replacement states what its own function takes.
type Replacement = (original: () => any, args: any[], self: any) => unknown;

export type ShimTools = ReturnType<typeof shimTools>;

export function shimTools(binding: string) {
  const send = Reflect.get(self, binding);
  const report: Report = (kind, what) => send?.(`${kind}:${what}`);

  /** `path` names a function, such as `Cache.prototype.put`. A page may lack it. */
  const replace = (path: string, replacement: Replacement): void => {
    const keys = path.split(".");
    const key = keys.pop() as string;
    const owner = keys.reduce<object>((at, name) => at && Reflect.get(at, name), self);
    const original = owner && Reflect.get(owner, key);
    if (typeof original !== "function") return;
    Reflect.set(owner, key, function (this: unknown, ...args: unknown[]) {
      return replacement(() => Reflect.apply(original, this, args), args, this);
    });
  };
  return { report, replace };
}

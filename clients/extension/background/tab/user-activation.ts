// What the browser remembers of the keys and clicks in a document. Nothing of its content is read.

import { runInPage } from "./scripting.ts";

export function userActivationOf(tabId: number, frameId: number) {
  return runInPage({ tabId, frameId }, "ISOLATED", () => {
    const has = (...types: string[]) => types.some((type) => performance.eventCounts?.get(type));
    const { isActive, hasBeenActive } = navigator.userActivation;
    const hasKeys = has("keydown", "beforeinput", "input", "drop");
    return { origin, isActive, hasBeenActive, hasKeys, hasClicks: has("pointerdown") };
  });
}

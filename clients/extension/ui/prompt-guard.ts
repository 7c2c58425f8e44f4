// Keeps a click or key that was meant for something else from answering a question.
//
// The focus does not show that the person has come: a window also gets it when another one closes.
// So the window is locked until they summon it, click in it or press F2, and that click answers
// nothing. It locks again when they leave it or type text, which no question asks for.

import { byId, showText } from "./dom.ts";
import { shortcutFor } from "./shortcut.ts";

const GUARD_MS = 500;
// The focus can come a moment after the summons.
const ARRIVAL_MS = 1000;
const UNLOCK_KEY = "F2";
const TEXT_KEY = /^(\S|Backspace|Delete|Dead|Process)$/u;

const guarded: HTMLElement[] = [];
let timer: ReturnType<typeof setTimeout> | undefined;
export let isLocked = true;
let expectedUntil = 0;
/** The half second after a change has passed. */
let isReady = false;
/** A press that began too early, or a key that is held down, stays void when it ends. */
let isIgnoredPress = false;
let unlockKeys = UNLOCK_KEY;

void shortcutFor("show-question").then((keys) => {
  unlockKeys = keys || UNLOCK_KEY;
  setLocked(isLocked);
});

addEventListener("blur", () => setLocked(true));
addEventListener("focus", () => {
  setLocked(performance.now() > expectedUntil);
  restartGuard();
});
addEventListener("pointerdown", () => (isIgnoredPress = !takesAnswers()), true);
addEventListener("keydown", onKeyDown, true);
// After the click that the press causes. Assistive tools click without any press.
for (const end of ["pointerup", "keyup"]) {
  addEventListener(end, () => setTimeout(() => (isIgnoredPress = false)), true);
}
// It hears of the click after the button does.
addEventListener("click", () => isLocked && unlock());

export function guard(button: HTMLElement, onPress: () => void): void {
  guarded.push(button);
  button.onclick = ({ detail: clicks }) => {
    if (takesAnswers() && !isIgnoredPress && clicks < 2) onPress();
  };
}

/** The person is on their way here. */
export function expectPerson(): void {
  expectedUntil = performance.now() + ARRIVAL_MS;
  if (document.hasFocus()) unlock();
}

export function restartGuard(): void {
  clearTimeout(timer);
  setReady(false);
  timer = setTimeout(setReady, GUARD_MS, true);
}

function onKeyDown(event: KeyboardEvent): void {
  const { key, altKey, ctrlKey, metaKey } = event;
  isIgnoredPress = !takesAnswers() || event.repeat;
  const isShortcut = altKey || ctrlKey || metaKey;
  if (key === UNLOCK_KEY) unlock();
  else if (!isShortcut && TEXT_KEY.test(key)) {
    expectedUntil = 0;
    setLocked(true);
    byId("heading").focus({ preventScroll: true });
  }
  // Other shortcuts stay the browser's.
  if (isLocked && (!isShortcut || key.toLowerCase() === "w")) event.preventDefault();
}

function takesAnswers(): boolean {
  return isReady && !isLocked;
}

function unlock(): void {
  setLocked(false);
  restartGuard();
}

function setLocked(locked: boolean): void {
  isLocked = locked;
  byId("lock").dataset.locked = String(locked);
  showText(
    "lock",
    locked
      ? `To answer, first click here or press ${unlockKeys}.`
      : "Click an answer, or choose one with Tab and Enter.",
  );
}

function setReady(ready: boolean): void {
  isReady = ready;
  for (const button of guarded) button.ariaDisabled = String(!ready);
}

// Keeps a click or key that was meant for something else from answering a question.

const GUARD_MS = 500;

const guarded: HTMLElement[] = [];
let timer: ReturnType<typeof setTimeout> | undefined;
let isOpen = false;
/** A press that began too early, or a key that is held down, stays void when it ends. */
let isVoidPress = false;

addEventListener("focus", restartGuard);
addEventListener("pointerdown", () => (isVoidPress = !isOpen), true);
addEventListener("keydown", ({ repeat }) => (isVoidPress = !isOpen || repeat), true);
// After the click that the press causes. Assistive tools click without any press.
for (const end of ["pointerup", "keyup"]) {
  addEventListener(end, () => setTimeout(() => (isVoidPress = false)), true);
}

export function guard(button: HTMLElement, onPress: () => void): void {
  guarded.push(button);
  button.onclick = () => {
    if (isOpen && !isVoidPress) onPress();
  };
}

export function restartGuard(): void {
  clearTimeout(timer);
  setOpen(false);
  timer = setTimeout(setOpen, GUARD_MS, true);
}

function setOpen(open: boolean): void {
  isOpen = open;
  for (const button of guarded) button.ariaDisabled = String(!open);
}

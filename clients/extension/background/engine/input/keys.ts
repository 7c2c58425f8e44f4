// Key names, such as `Enter` and `Control+a`, as keystrokes.

import { BridgeError } from "../../../protocol/errors.ts";
import type { Step } from "../../../protocol/generated.ts";
import type { Keystroke, Modifier } from "../../../protocol/input.ts";

const KEY_CODES: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
  ContextMenu: 93,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index])),
};

const ALIASES = new Map(
  Object.entries({
    ctrl: "Control",
    cmd: "Meta",
    command: "Meta",
    option: "Alt",
    esc: "Escape",
    return: "Enter",
    del: "Delete",
    space: " ",
    up: "ArrowUp",
    down: "ArrowDown",
    left: "ArrowLeft",
    right: "ArrowRight",
    "\n": "Enter",
    ...Object.fromEntries(Object.keys(KEY_CODES).map((name) => [name.toLowerCase(), name])),
  }),
);

type SymbolKey = [plain: string, shifted: string, code: string, keyCode: number];

// The keys of a US keyboard that are no letters.
const SYMBOL_KEYS: SymbolKey[] = [
  ...[...")!@#$%^&*("].map(
    (sign, digit): SymbolKey => [`${digit}`, sign, `Digit${digit}`, 48 + digit],
  ),
  [" ", "", "Space", 32],
  [";", ":", "Semicolon", 186],
  ["=", "+", "Equal", 187],
  [",", "<", "Comma", 188],
  ["-", "_", "Minus", 189],
  [".", ">", "Period", 190],
  ["/", "?", "Slash", 191],
  ["`", "~", "Backquote", 192],
  ["[", "{", "BracketLeft", 219],
  ["\\", "|", "Backslash", 220],
  ["]", "}", "BracketRight", 221],
  ["'", '"', "Quote", 222],
];

const MODIFIERS = ["Alt", "Control", "Meta", "Shift"];

/** The key of shortcuts on this system, which `ControlOrMeta` stands for. */
export function shortcutKey(): Modifier {
  return /Mac/.test(navigator.platform) ? "Meta" : "Control";
}

export function modifiersOf({ modifiers }: Step): Modifier[] | undefined {
  return modifiers?.map((name) => (name === "ControlOrMeta" ? shortcutKey() : name));
}

/** Done before anything reads the step, so that prompts and idempotency keys see the real key. */
export function withPlatformKeys(step: Step): Step {
  return {
    ...step,
    ...(step.key && { key: step.key.replace(/\bControlOrMeta\b/gi, shortcutKey) }),
    ...(step.modifiers && { modifiers: modifiersOf(step) }),
  };
}

export function parseKey(combination: string): Keystroke {
  const names = combination.split(/\+(?!$)/).map((name) => ALIASES.get(name.toLowerCase()) ?? name);
  const name = names.pop() ?? "";
  const modifiers = names as Modifier[];
  const isOneKey = Object.hasOwn(KEY_CODES, name) || [...name].length === 1;
  if (!isOneKey || !modifiers.every((modifier) => MODIFIERS.includes(modifier))) {
    throw new BridgeError(
      "invalid_tool_input",
      "key: give one key, such as Enter, ArrowDown, a or Control+a. For text, use type.",
    );
  }
  const isShortcut = modifiers.includes("Control") || modifiers.includes("Meta");
  const shifted = modifiers.includes("Shift");
  const usesClipboard = isShortcut
    ? /^(c|v|x|Insert)$/i.test(name)
    : shifted && /^(Insert|Delete)$/.test(name);
  if (usesClipboard) {
    throw new BridgeError(
      "unsupported_action",
      "The person's clipboard is never read or written. Use read, fill or type.",
    );
  }
  const keyCode = KEY_CODES[name];
  const code = MODIFIERS.includes(name) ? `${name}Left` : name;
  const stroke = keyCode
    ? { key: name, code, keyCode, text: name === "Enter" ? "\r" : undefined }
    : strokeFor(shifted ? name.toUpperCase() : isShortcut ? name.toLowerCase() : name);
  if (!isShortcut)
    return { ...stroke, modifiers, text: modifiers.includes("Alt") ? undefined : stroke.text };
  const command = { a: "selectAll", z: shifted ? "redo" : "undo", y: "redo" }[name.toLowerCase()];
  return { ...stroke, modifiers, text: undefined, command };
}

export function strokeFor(character: string): Keystroke {
  const typed = { key: character, text: character };
  if (/^[a-z]$/i.test(character)) {
    const upper = character.toUpperCase();
    const modifiers: Modifier[] = character === upper ? ["Shift"] : [];
    return { ...typed, code: `Key${upper}`, keyCode: upper.charCodeAt(0), modifiers };
  }
  const [, withShift, code = "", keyCode = 0] =
    SYMBOL_KEYS.find(([plain, shifted]) => character === plain || character === shifted) ?? [];
  return { ...typed, code, keyCode, modifiers: character === withShift ? ["Shift"] : [] };
}

// The ways for text to go into a field that has the focus. None of them presses Enter.

import type { Field } from "../../../content/fields/index.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import type { AnnouncedInput, Keystroke } from "../../../protocol/input.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { type Input, sendGesture } from "../../engine/input/input.ts";
import { parseKey, shortcutKey, strokeFor } from "../../engine/input/keys.ts";
import type { Control, Target } from "../../engine/targets/targets.ts";
import { allInOrder } from "../../lib/time.ts";
import { type Frame, ignoreFrameGone } from "../../tab/frame.ts";
import { describeBriefly } from "../../view/describe.ts";

// Nothing reacts to single keys this far from the end, and each key costs a round trip.
const MAX_KEYS = 500;
// It types nothing, moves no caret and is part of no shortcut.
const BLANK_KEY: Keystroke = { key: "Unidentified", code: "", keyCode: 0, modifiers: [] };

/** What `insertAtOnce` sends. */
export function announcementOf(text: string): AnnouncedInput[] {
  return [{ text }, { key: BLANK_KEY.key, code: BLANK_KEY.code }];
}

export async function replaceText(batch: Batch, target: Control, text: string): Promise<void> {
  const { frame, id, field } = target;
  if (!text && !field.value) return;
  // In an editor, new text would take on the form of what it replaces: a list, a heading.
  const clears = !text || (field.kind === "rich" && !!field.value);
  const gesture = async (input: Input) => {
    if (clears) await clear(input, frame, field);
    if (text) await insertAtOnce(input, target, text);
  };
  await sendGesture(batch, target, "input", gesture, {
    after: frame.call("selectForText", id, text),
    announce: clears ? [] : announcementOf(text),
  });
}

export async function insertAtOnce(input: Input, target: Control, text: string): Promise<void> {
  const { frame, field } = target;
  const inserting = insert(input, frame, field, text);
  // The browser keeps its input in order. An editor may get the text as a paste instead.
  if (field.kind === "rich") await inserting;
  // Many widgets read their field only when a key comes up.
  await allInOrder(inserting, input.key(frame, BLANK_KEY));
}

/** Empties the field, and types key by key. */
export async function retypeText(batch: Batch, target: Control, text: string): Promise<void> {
  await replaceText(batch, target, "");
  if (text) await typeText(batch, target, text);
}

/** Key by key, over the selection. With no text, it deletes the selection. */
export async function typeText(
  batch: Batch,
  target: Control,
  text: string,
  maxKeys = MAX_KEYS,
): Promise<void> {
  const { frame, field } = target;
  const characters = charactersOf(text);
  // Everything up to the last newline goes in at once.
  const bulk = Math.max(characters.lastIndexOf("\n") + 1, characters.length - maxKeys);
  const atOnce = field.kind === "rich" && bulk > 0 ? characters.length : bulk;
  await sendGesture(batch, target, "input", async (input) => {
    if (!text) await input.key(frame, parseKey("Backspace"));
    if (atOnce) await insert(input, frame, field, characters.slice(0, atOnce).join(""));
    await pressKeys(batch, input, target, characters.slice(atOnce).join(""));
  });
}

export async function pressKeys(
  batch: Batch,
  input: Input,
  target: Control,
  text: string,
): Promise<void> {
  for (const character of charactersOf(text)) {
    batch.assertRunning();
    await followCaret(target);
    if (/^\P{Cc}$/u.test(character)) await input.key(target.frame, strokeFor(character));
    else await input.insertText(target.frame, character);
  }
}

function charactersOf(text: string): string[] {
  return [...new Intl.Segmenter().segment(text)].map(({ segment }) => segment);
}

/** The rest of a password must not land in whatever took the focus. */
async function followCaret({ frame, id, node }: Target): Promise<void> {
  const place = await frame.call("caretLocation", id).catch(ignoreFrameGone);
  if (place === "field") return;
  const box = place === "next box" && (await frame.call("focused"));
  if (box) return frame.call("selectAll", box.id);
  throw new BridgeError(
    "value_not_kept",
    `The page moved the focus from ${describeBriefly(node)}, so the rest of the text was not typed.`,
  );
}

async function clear(input: Input, frame: Frame, field: Field): Promise<void> {
  if (field.kind === "rich") await input.key(frame, parseKey(`${shortcutKey()}+a`));
  await input.key(frame, parseKey("Backspace"));
}

async function insert(input: Input, frame: Frame, field: Field, text: string): Promise<void> {
  const pasted =
    field.kind === "rich" && text.includes("\n") && (await frame.call("dispatchPaste", text));
  if (!pasted) await input.insertText(frame, text);
}

/** Takes out what a text area has added to the text, such as indents. */
export async function undoAdditions({ frame, id, field }: Control, text: string, caret: number) {
  if (field.type === "textarea")
    await frame.call("restoreText", id, text, caret).catch(ignoreFrameGone);
}

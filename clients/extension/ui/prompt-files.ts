// The prompt's file input.

import { LIMITS } from "../protocol/generated.ts";
import { MAX_PICKED_FILES, type PickedFile, type Question } from "../protocol/prompts.ts";
import { byId, showText } from "./dom.ts";

const input = byId<HTMLInputElement>("files");
const LARGEST = `${LIMITS.FILE_BYTES / 2 ** 20} MB`;

input.onchange = () => showText("files-problem", problem());

export function drawPicker(question: Question): void {
  byId("picker").hidden = question.kind !== "pick";
  input.value = "";
  showText("files-problem");
  if (question.kind !== "pick") return;
  input.accept = question.accept;
  input.multiple = question.multiple;
  showText(
    "files-label",
    question.multiple ? `Files, up to ${LARGEST} each` : `File, up to ${LARGEST}`,
  );
}

/** Undefined if the choice will not do. The window then says why. */
export function pickedFiles(): PickedFile[] | undefined {
  showText("files-problem", problem());
  if (problem()) return undefined;
  return chosen().map((file) => ({
    name: file.name,
    type: file.type,
    url: URL.createObjectURL(file),
  }));
}

function problem(): string | undefined {
  const files = chosen();
  if (files.length === 0) return "Choose a file first.";
  if (files.length > MAX_PICKED_FILES) return `Choose at most ${MAX_PICKED_FILES} files.`;
  const large = files.find(({ size }) => size > LIMITS.FILE_BYTES);
  return large && `“${large.name}” is larger than ${LARGEST}. Choose a smaller file.`;
}

function chosen(): File[] {
  return [...(input.files ?? [])];
}

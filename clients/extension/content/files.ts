// Files into the page, and files that the page makes for download.

import { fromBase64, toBase64 } from "../protocol/base64.ts";
import { BridgeError } from "../protocol/errors.ts";
import { LIMITS } from "../protocol/generated.ts";
import { CHOOSER_EVENT } from "../protocol/tree.ts";
import { lineage } from "./dom.ts";
import { elementOf } from "./elements.ts";
import { announceChange } from "./fields.ts";
import { linkSignal, notify } from "./link.ts";

export interface FileFacts {
  name: string;
  mimeType: string;
}

let parts: Uint8Array<ArrayBuffer>[][] = [];
let chooser: HTMLInputElement | undefined;
let catching = new AbortController();

/** Starts an upload, and catches the file input whose picker a click would open. */
export function beginUpload(): void {
  endUpload();
  catching = new AbortController();
  const options = { capture: true, signal: AbortSignal.any([catching.signal, linkSignal()]) };
  const take = (event: Event, input: unknown) => {
    if (!(input instanceof HTMLInputElement) || input.type !== "file") return;
    chooser = input;
    event.preventDefault();
  };
  addEventListener("click", (event) => take(event, event.composedPath()[0]), options);
  addEventListener(
    CHOOSER_EVENT,
    (event) => take(event, (event as FocusEvent).relatedTarget),
    options,
  );
}

export function endUpload(): void {
  catching.abort();
  parts = [];
  chooser = undefined;
}

export function addFilePart(file: number, base64: string): void {
  parts[file] ??= [];
  parts[file].push(fromBase64(base64));
}

export function hasChooser(): boolean {
  return chooser !== undefined;
}

function transferOf(files: FileFacts[]): DataTransfer {
  const transfer = new DataTransfer();
  for (const [index, { name, mimeType }] of files.entries()) {
    transfer.items.add(new File(parts[index] ?? [], name, { type: mimeType }));
  }
  return transfer;
}

/** Gives the files to the input, or else to the one that was caught. */
export function giveFiles(id: number | null, files: FileFacts[]): void {
  const input = id === null ? chooser : (elementOf(id) as HTMLInputElement);
  if (!input) throw new BridgeError("target_not_found", "No file picker opened.");
  if (files.length > 1 && !input.multiple) {
    throw new BridgeError("value_not_kept", "This input takes one file at a time.");
  }
  const unwanted = files.find((file) => !accepts(input.accept, file));
  if (unwanted)
    throw new BridgeError(
      "value_not_kept",
      `This input accepts only ${input.accept.slice(0, 100)}.`,
    );
  chooser = input;
  announceChange(input, () => {
    input.files = transferOf(files).files;
  });
}

export function wasEmptied(): boolean {
  return chooser?.files?.length === 0;
}

function accepts(accept: string, { name, mimeType }: FileFacts): boolean {
  const wanted = accept
    .toLowerCase()
    .split(",")
    .map((kind) => kind.trim())
    .filter(Boolean);
  const fits = (kind: string) =>
    kind.startsWith(".")
      ? name.toLowerCase().endsWith(kind)
      : kind === "*/*" || mimeType.startsWith(kind.replace("*", ""));
  return !wanted.length || wanted.some(fits);
}

/** Gives whether the page took the drop. */
export function dropFiles(id: number, files: FileFacts[]): boolean {
  const zone = elementOf(id);
  const init = { dataTransfer: transferOf(files), bubbles: true, cancelable: true, composed: true };
  zone.dispatchEvent(new DragEvent("dragenter", init));
  if (zone.dispatchEvent(new DragEvent("dragover", init))) {
    zone.dispatchEvent(new DragEvent("dragleave", init));
    return false;
  }
  return !zone.dispatchEvent(new DragEvent("drop", init));
}

/** The one file input next to a button that opened no picker. */
export function adoptNearbyInput(id: number): boolean {
  const near = lineage(elementOf(id))
    .slice(0, 2)
    .map((at) => at.querySelectorAll<HTMLInputElement>("input[type=file]"));
  chooser = near.find((inputs) => inputs.length === 1)?.[0];
  return hasChooser();
}

/** A page revokes a blob's URL right after the click, so the bytes are taken as the download starts. */
export function keepBlobDownloads(): void {
  window.navigation?.addEventListener("navigate", keepBlob, { signal: linkSignal() });
}

async function keepBlob({ destination: { url }, downloadRequest }: NavigateEvent): Promise<void> {
  if (downloadRequest === null || !url.startsWith("blob:")) return;
  const blob = await fetch(url).then(
    (response) => response.blob(),
    () => undefined,
  );
  // A message holds 64 MB, and base64 adds a third.
  if (!blob || blob.size > LIMITS.FILE_BYTES * 0.9) return;
  notify({ notice: "blob", url, base64: toBase64(new Uint8Array(await blob.arrayBuffer())) });
}

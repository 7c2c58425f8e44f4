// Gives files to the page: through a file input, or by a drop.

import { fromBase64 } from "../../protocol/base64.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { CHOOSER_EVENT } from "../../protocol/page-events.ts";
import { withChangeEvents } from "../input/synthetic.ts";
import { ListenerGroup, onDisconnect } from "../lib/connection.ts";
import {
  allElements,
  centreOf,
  contains,
  elementAt,
  isFileInput,
  parentOf,
  shadowRootOf,
} from "../lib/dom.ts";
import { elementOf, findElement } from "../lib/element-ids.ts";
import { EVENT_INIT } from "../lib/events.ts";
import { waiveXray } from "../lib/platform.ts";
import { type UploadState, watchUpload } from "./upload-state.ts";

export interface FileMetadata {
  name: string;
  mimeType: string;
}

let parts: Uint8Array<ArrayBuffer>[][] = [];
/** The input that gets the files. */
let chosen: HTMLInputElement | undefined;
let stateNow: (() => UploadState) | undefined;
const catching = new ListenerGroup();
onDisconnect(endUpload);

/** Starts an upload, and catches the file input whose picker a click would open. */
export function beginUpload(): void {
  endUpload();
  const options = { capture: true, signal: catching.restart() };
  const take = (event: Event) => {
    const input = [event.composedPath()[0], (event as FocusEvent).relatedTarget].find(isFileInput);
    if (!input) return;
    chosen = input;
    event.preventDefault();
  };
  // From outside, a closed shadow root does not tell which of its elements was clicked.
  for (const root of [window, ...allElements().flatMap((element) => shadowRootOf(element) ?? [])]) {
    root.addEventListener("click", take, options);
    root.addEventListener(CHOOSER_EVENT, take, options);
  }
}

export function endUpload(): void {
  catching.stop();
  parts = [];
  chosen = stateNow = undefined;
}

export function addFilePart(file: number, base64: string): void {
  parts[file] ??= [];
  parts[file].push(fromBase64(base64));
}

export function hasFileInput(): boolean {
  return chosen !== undefined;
}

/** Takes the element itself, a file input that lies over it, or else the one inside it. */
export function chooseInputIn(id: number): boolean {
  const element = elementOf(id);
  const onTop = elementAt(centreOf(element.getBoundingClientRect())) ?? element;
  chosen = [element, onTop].find(isFileInput) ?? onlyInputIn(element);
  return hasFileInput();
}

/** Takes the one hidden file input beside the element. A visible one is a control of its own. */
export function chooseInputBeside(id: number): boolean {
  const parent = parentOf(elementOf(id));
  const input = parent && parent !== document.body ? onlyInputIn(parent) : undefined;
  const isOnShow = input?.checkVisibility({ opacityProperty: true }) && input.offsetWidth > 1;
  chosen = isOnShow ? undefined : input;
  return hasFileInput();
}

/** Whether a click on the element would send its form or follow a link, which nobody asked for. */
export function clickWouldLeave(id: number): boolean {
  const control = elementOf(id).closest<HTMLButtonElement>("a[href], button, input");
  if (control instanceof HTMLAnchorElement)
    return !/^(#|javascript:|$)/i.test(control.getAttribute("href") ?? "");
  return !!control?.form && /^(submit|image|reset)$/.test(control.type);
}

export function setInputFiles(id: number, files: FileMetadata[]): void {
  const input = chosen;
  if (!input) throw new BridgeError("target_not_found", "No file picker opened.");
  if (input.matches(":disabled"))
    throw new BridgeError("target_disabled", "The file input is disabled.");
  if (files.length > 1 && !input.multiple)
    throw new BridgeError("value_not_kept", "This input takes one file at a time.");
  if (!files.every((file) => accepts(input.accept, file))) {
    const kinds = input.accept.slice(0, 100);
    throw new BridgeError("value_not_kept", `This input accepts only ${kinds}.`);
  }
  // A click on the target may have closed the menu that held it.
  stateNow = watchUpload(findElement(id) ?? input, input);
  withChangeEvents(input, () => (input.files = transferOf(files).files));
}

/** Returns whether the page took the drop. */
export function dropFiles(id: number, files: FileMetadata[]): boolean {
  const target = elementOf(id);
  const point = centreOf(target.getBoundingClientRect());
  // The listener may be on something inside the target, where a person's drop would land.
  const hit = elementAt(point);
  const zone = hit && contains(target, hit) ? hit : target;
  const dataTransfer = transferOf(files);
  const init = { ...EVENT_INIT, view: null, dataTransfer, clientX: point.x, clientY: point.y };
  const isTaken = (type: string) => !zone.dispatchEvent(new DragEvent(type, init));
  stateNow = watchUpload(target);
  isTaken("dragenter");
  // An editor takes drops without saying so first.
  const isWelcome = isTaken("dragover") || (zone as HTMLElement).isContentEditable;
  if (isWelcome) return isTaken("drop");
  isTaken("dragleave");
  return false;
}

export function uploadState(): UploadState | undefined {
  return stateNow?.();
}

function onlyInputIn(element: Element): HTMLInputElement | undefined {
  const inputs = allElements(element).filter(isFileInput);
  return inputs.length === 1 ? inputs[0] : undefined;
}

function transferOf(files: FileMetadata[]): DataTransfer {
  const transfer = new DataTransfer();
  for (const [index, { name, mimeType }] of files.entries()) {
    waiveXray(transfer).items.add(new File(parts[index] ?? [], name, { type: mimeType }));
  }
  return transfer;
}

function accepts(accept: string, { name, mimeType }: FileMetadata): boolean {
  // The browser ignores an entry that is neither an ending nor a type.
  const wanted = accept
    .toLowerCase()
    .split(",")
    .map((kind) => kind.trim())
    .filter((kind) => /^\.|\//.test(kind));
  const fits = (kind: string) =>
    kind.startsWith(".")
      ? name.toLowerCase().endsWith(kind)
      : kind === "*/*" || mimeType.startsWith(kind.replace("*", ""));
  return !wanted.length || wanted.some(fits);
}

/** What the input at or in the element accepts. Behind a button, that is not known yet. */
export function fileRules(id: number): { accept: string; multiple: boolean } {
  const element = elementOf(id);
  const input = element instanceof HTMLInputElement ? element : element.querySelector("input");
  return input?.type === "file"
    ? { accept: input.accept, multiple: input.multiple }
    : { accept: "", multiple: true };
}

// files/ moves files between agents and pages: it holds uploads, finds an agent's downloads, and
// reads documents. This file keeps what an agent sent or made for an hour. A file id works only for
// its own agent.

import { fromBase64, toBase64 } from "../../protocol/base64.ts";
import { BridgeError } from "../../protocol/errors.ts";
import {
  type Agent,
  type FilePart,
  type GetFilePart,
  LIMITS,
  type PutFilePart,
} from "../../protocol/generated.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { ignoring } from "../lib/errors.ts";
import { randomId } from "../lib/random-id.ts";
import { assertGranted } from "../permissions/access.ts";
import { fetchDownload } from "./downloads.ts";
import { assertWithinLimit } from "./fetch-bytes.ts";

const MAX_TOTAL_BYTES = 5 * LIMITS.FILE_BYTES;
const MAX_FILES = 200;

interface Upload {
  name: string;
  mimeType: string;
  size: number;
  parts: Blob[];
  received: number;
  /** The sites that its content came from. Each must still be granted when it is opened. */
  origins: string[];
  expiry: ReturnType<typeof setTimeout>;
}

/** Removing an upload also cancels its expiry timer. */
class Uploads extends Map<string, Upload> {
  override delete(key: string): boolean {
    clearTimeout(this.get(key)?.expiry);
    return super.delete(key);
  }

  override clear(): void {
    for (const key of this.keys()) this.delete(key);
  }
}

const uploads = ownedByConnection(new Uploads());

export function putFilePart(
  { fileId, name, mimeType, size, offset, base64 }: PutFilePart,
  agent: Agent,
): object {
  const key = `${fileId} ${agent.id}`;
  const bytes = decode(base64);
  if (offset === 0 && uploads.get(key)?.size !== size)
    keep(key, { name, mimeType, size, parts: [], received: 0, origins: [] });
  const upload = uploads.get(key);
  if (!upload || offset > upload.received || offset + bytes.length > upload.size) {
    throw new BridgeError(
      "invalid_message",
      "This part does not follow the last one. Send the file again.",
    );
  }
  // The id is made from the content, so a part that came before is the same part.
  if (offset === upload.received) {
    upload.parts.push(new Blob([bytes]));
    upload.received += bytes.length;
  }
  return { received: upload.received };
}

/** Keeps a file that was made from pages of these origins, and gives its id. */
export function keepFile(agent: Agent, file: File, origins: string[]): string {
  const { name, type: mimeType, size } = file;
  assertWithinLimit(size);
  const id = randomId("d");
  keep(`${id} ${agent.id}`, { name, mimeType, size, parts: [file], received: size, origins });
  return id;
}

function keep(key: string, upload: Omit<Upload, "expiry">): void {
  uploads.delete(key);
  evictFor(upload.size);
  const expiry = setTimeout(() => uploads.delete(key), LIMITS.FILE_SECONDS * 1000);
  uploads.set(key, { ...upload, expiry });
}

function decode(base64: string): Uint8Array<ArrayBuffer> {
  try {
    return fromBase64(base64);
  } catch (error) {
    ignoring(SyntaxError, DOMException)(error);
    throw new BridgeError("invalid_tool_input", "base64: this is not valid base64.");
  }
}

function evictFor(size: number): void {
  const total = () => [...uploads.values()].reduce((sum, upload) => sum + upload.size, size);
  for (const key of uploads.keys())
    if (total() > MAX_TOTAL_BYTES || uploads.size >= MAX_FILES) uploads.delete(key);
}

export async function findFile(
  agent: Agent,
  fileId: string,
): Promise<{ file: File; origins: string[]; contentType: string }> {
  const upload = uploads.get(`${fileId} ${agent.id}`);
  if (!upload || upload.received < upload.size) return fetchDownload(agent, fileId);
  const { parts, name, mimeType, origins } = upload;
  for (const origin of origins) await assertGranted(agent, "read", origin);
  return { file: new File(parts, name, { type: mimeType }), origins, contentType: mimeType };
}

export async function openFile(agent: Agent, fileId: string): Promise<File> {
  return (await findFile(agent, fileId)).file;
}

export async function readFilePart(file: Blob, offset: number): Promise<string> {
  const part = file.slice(offset, offset + LIMITS.FILE_PART_BYTES);
  return toBase64(new Uint8Array(await part.arrayBuffer()));
}

export async function getFilePart(
  { fileId, offset = 0 }: GetFilePart,
  agent: Agent,
): Promise<FilePart> {
  const file = await openFile(agent, fileId);
  return {
    name: file.name,
    mimeType: file.type || "application/octet-stream",
    size: file.size,
    base64: await readFilePart(file, offset),
  };
}

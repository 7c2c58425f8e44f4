// A PDF or a text file as blocks of text.

import { BridgeError } from "../../protocol/errors.ts";
import { maskText } from "../../protocol/find-secrets.ts";
import type { Agent } from "../../protocol/generated.ts";
import { downloadTracker } from "../files/download-tracker.ts";
import { fetchBlobInTab, fetchBytes } from "../files/fetch-bytes.ts";
import { readPdfBlocks } from "../files/pdf.ts";
import { findFile } from "../files/store.ts";
import { type Caller, disclosedUrl, originOf } from "../permissions/access.ts";
import { maskLines } from "../privacy/mask-file.ts";
import { titleWithoutAddress } from "../privacy/urls.ts";
import type { ViewSource } from "../view/cursors.ts";
import type { Tab } from "./tab.ts";

const MAX_TEXT_BYTES = 5_000_000;

export async function readDownload(agent: Agent, fileId: string): Promise<[string[], ViewSource]> {
  const { file, origins } = await findFile(agent, fileId);
  return [
    maskLines(await blocksOf(file)),
    { url: origins[0] ?? "", title: maskText(file.name), origins },
  ];
}

export async function readPdfTab(
  caller: Caller,
  tab: Tab,
  as: "masked" | "unmasked" = "masked",
): Promise<[string[], ViewSource]> {
  const { agent } = caller;
  caller.isOpeningFile = true;
  const { url = "", title = "" } = await tab.info();
  const bytes = url.startsWith("blob:")
    ? await fetchBlobInTab(tab.id, url)
    : !downloadTracker.wasPosted(url) && (await fetchBytes(agent, url));
  if (!bytes || !(await isPdf(bytes))) {
    throw new BridgeError(
      "unsupported_page",
      "The browser cannot hand over the bytes of this PDF. Take a screenshot instead.",
    );
  }
  const source = {
    tabId: tab.id,
    url: await disclosedUrl(agent, url),
    title: titleWithoutAddress(title, url),
    origins: [originOf(url) ?? ""],
  };
  const blocks = await blocksOf(bytes);
  return [as === "masked" ? maskLines(blocks) : blocks, source];
}

async function isPdf(file: Blob): Promise<boolean> {
  return (await file.slice(0, 1024).text()).includes("%PDF-");
}

async function blocksOf(file: Blob): Promise<string[]> {
  if (await isPdf(file)) return readPdfBlocks(file);
  const isCut = file.size > MAX_TEXT_BYTES;
  const text = decodeText(new Uint8Array(await file.slice(0, MAX_TEXT_BYTES).arrayBuffer()));
  const lines = (text.trimEnd() || "(The file is empty.)").split(/\r\n?|\n/);
  return isCut ? ["(Only the first 5 MB are read. GET /files/{id} gives all.)", ...lines] : lines;
}

function decodeText(bytes: Uint8Array): string {
  const mark = bytes.subarray(0, 2).join();
  if (mark === "255,254") return new TextDecoder("utf-16le").decode(bytes);
  if (mark === "254,255") return new TextDecoder("utf-16be").decode(bytes);
  if (bytes.subarray(0, 4096).includes(0)) {
    throw new BridgeError(
      "unsupported_action",
      "This file is neither a PDF nor text. Get its bytes with GET /files/{id}.",
    );
  }
  try {
    // As a stream, since a cut may have split the last character.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: true });
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    // It is no UTF-8. This is what spreadsheets on Windows write.
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

// A PDF or a text file as blocks of text.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent } from "../../protocol/generated.ts";
import { disclosedUrl, originOf } from "../page/access.ts";
import type { Tab } from "../page/tab.ts";
import type { Source } from "../view/cursors.ts";
import { fetchDownload } from "./downloads.ts";
import { fetchBytes } from "./fetch-bytes.ts";

const LONGEST_READING_MS = 10_000;

export async function readDownload(agent: Agent, fileId: string): Promise<[string[], Source]> {
  const file = await fetchDownload(agent, fileId);
  return [
    await blocksOf(file),
    { url: file.origins[0] ?? "", title: file.name, origins: file.origins },
  ];
}

export async function readPdfTab(agent: Agent, tab: Tab): Promise<[string[], Source]> {
  const { url = "", title = "" } = await tab.info();
  const bytes = await fetchBytes(agent, url);
  if (!bytes || !(await isPdf(bytes))) {
    throw new BridgeError(
      "unsupported_page",
      "The browser cannot hand over the bytes of this PDF. Take a screenshot instead.",
    );
  }
  const source = {
    tabId: tab.id,
    url: await disclosedUrl(agent, url),
    title,
    origins: [originOf(url) ?? ""],
  };
  return [await blocksOf(bytes), source];
}

async function isPdf(file: Blob): Promise<boolean> {
  return (await file.slice(0, 1024).text()).includes("%PDF-");
}

async function blocksOf(file: Blob): Promise<string[]> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return (await isPdf(file))
    ? pdfBlocks(bytes)
    : decodeText(bytes)
        .trimEnd()
        .split(/\r\n?|\n/);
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
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    // What spreadsheets on Windows write.
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

async function pdfBlocks(bytes: Uint8Array): Promise<string[]> {
  const { getDocumentProxy } = await import("unpdf");
  const pdf = await getDocumentProxy(bytes, { verbosity: 0 }).catch((error: Error) => {
    const cause = error.name === "PasswordException" ? "needs a password" : "is damaged";
    throw new BridgeError("unsupported_action", `This PDF ${cause}. Ask the person to open it.`);
  });
  const blocks: string[] = [];
  const end = Date.now() + LONGEST_READING_MS;
  try {
    for (let number = 1; number <= pdf.numPages; number++) {
      if (Date.now() > end)
        return [...blocks, `(Pages ${number} to ${pdf.numPages} took too long to read.)`];
      const { items } = await (await pdf.getPage(number)).getTextContent();
      const text = items
        .map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : ""))
        .join("")
        .trim();
      if (pdf.numPages > 1) blocks.push(`## Page ${number}`);
      blocks.push(...(text || "(This page has no text. It may be a scan.)").split("\n"));
    }
    return blocks;
  } finally {
    await pdf.loadingTask.destroy();
  }
}

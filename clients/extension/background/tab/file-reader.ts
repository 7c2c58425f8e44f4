// The text of a file that has an id, or of the PDF that a tab shows.

import { BridgeError } from "../../protocol/errors.ts";
import { maskText } from "../../protocol/find-secrets.ts";
import { LIMITS } from "../../protocol/generated.ts";
import { StillDownloading } from "../files/downloads.ts";
import { fetchShownPdf } from "../files/fetch-bytes.ts";
import { isPdf, textOfFile } from "../files/file-text.ts";
import { findFile } from "../files/store.ts";
import { sleep } from "../lib/time.ts";
import { assertGranted, type Caller, disclosedUrl, originOf } from "../permissions/access.ts";
import { titleWithoutAddress } from "../privacy/urls.ts";
import type { ViewSource } from "../view/cursors.ts";
import { type FileText, linesOfFile } from "../view/file-view.ts";
import { getTab } from "./browser-tabs.ts";
import { type Tab, throwNotAWebPage } from "./tab.ts";

const RETRY_MS = 100;

export async function readFile(
  caller: Caller,
  fileId: string,
  charset?: string,
): Promise<[FileText, ViewSource]> {
  caller.isOpeningFile = true;
  const { file, origins, contentType } = await awaitFile(caller, fileId);
  return [
    await textOfFile(file, contentType, charset),
    { url: origins[0] ?? "", title: maskText(file.name), origins },
  ];
}

/** A slow download makes the read a run that the agent waits for, and not an error to repeat. */
async function awaitFile(caller: Caller, fileId: string): ReturnType<typeof findFile> {
  for (const deadline = Date.now() + LIMITS.WAIT_MS; ; await sleep(RETRY_MS)) {
    try {
      return await findFile(caller.agent, fileId);
    } catch (error) {
      if (!(error instanceof StillDownloading) || Date.now() > deadline) throw error;
    }
    caller.signal?.throwIfAborted();
  }
}

export async function openPdfTab(caller: Caller, tab: Tab): Promise<[FileText, ViewSource]> {
  const { agent } = caller;
  caller.isOpeningFile = true;
  const { url = "", title = "", openerTabId } = await tab.info();
  await assertGranted(agent, "read", originOf(url) ?? throwNotAWebPage());
  let bytes = tab.lastBlob?.url === url ? tab.lastBlob.bytes : undefined;
  bytes ??= await fetchShownPdf(agent, { tabId: tab.id, frameId: 0 }, url);
  // Firefox lets no script into its viewer, but the page that opened it may still hold the file.
  if (!bytes && url.startsWith("blob:") && openerTabId !== undefined) {
    if (originOf((await getTab(openerTabId))?.url) === originOf(url))
      bytes = await fetchShownPdf(agent, { tabId: openerTabId, frameId: 0 }, url);
  }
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
  return [await textOfFile(bytes), source];
}

export async function readPdfTab(
  caller: Caller,
  tab: Tab,
  as: "masked" | "unmasked" = "masked",
): Promise<[string[], ViewSource]> {
  const [file, source] = await openPdfTab(caller, tab);
  return [as === "masked" ? await linesOfFile(file) : [file.text], source];
}

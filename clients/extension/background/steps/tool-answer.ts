// What a page's tool answered, as text without secrets.

import { isObject } from "../../protocol/json.ts";
import type { ToolEnd } from "../../protocol/page-tools.ts";
import { namesCredential } from "../../protocol/secret-words.ts";
import { parseJson } from "../evidence/bodies.ts";
import { KnownSecrets } from "../evidence/known-secrets.ts";
import { maskToolText } from "../privacy/mask-tool-text.ts";
import { cutAtWord, looksLikeToken } from "../privacy/redact.ts";
import { type Frame, ignorePageError } from "../tab/frame.ts";

/** Many tools answer as an MCP server does, with a list of `content`. */
export function answerOf(end: Extract<ToolEnd, { text: string }>): {
  text: string;
  isError: boolean;
} {
  if (end.kind === "failed") return { text: end.text, isError: true };
  if (end.isCut) {
    const start = cutAtWord(end.text, end.text.length - 1);
    return { text: `(Only the start of this answer was kept.)\n${start}`, isError: false };
  }
  // The browser's text for a tool that returns nothing.
  if (end.text === "undefined") return { text: "", isError: false };
  const json = parseJson(end.text);
  if (!isObject(json) || !Array.isArray(json.content) || !json.content.every(isBlock))
    return { text: end.text, isError: false };
  const { content, isError, ...rest } = json;
  const texts = content.map((block) =>
    block.data
      ? `(${block.type} left out)`
      : block.type === "text"
        ? String(block.text)
        : JSON.stringify(block),
  );
  if (Object.keys(rest).length) texts.push(JSON.stringify(rest));
  return { text: texts.join("\n"), isError: isError === true };
}

function isBlock(value: unknown): boolean {
  return isObject(value) && /^(text|image|audio|resource|resource_link)$/.test(String(value.type));
}

/**
 * Call before the tool runs, which may empty a field or leave the page. A tool can answer with what
 * the page never shows. The ids of records stay, since the next call needs them.
 */
export async function maskerFor(frame: Frame): Promise<(text: string) => Promise<string>> {
  const secrets = new KnownSecrets();
  const collect = async () => {
    const { secret, kept } = await frame.call("privateValues", true);
    for (const value of secret) secrets.addField(value);
    for (const [name, value] of kept) {
      const isToken = /^[\w.~+/=%-]+$/.test(value) && looksLikeToken(value);
      if (namesCredential(name) || isToken) secrets.addStored(name, value);
      else secrets.addSent(value);
    }
    secrets.addMasked(frame.masked.map(({ value }) => value));
  };
  await collect();
  return async (text) => {
    if (frame.isOpen) await collect().catch(ignorePageError);
    return maskToolText(secrets.mask(text), frame.masked);
  };
}

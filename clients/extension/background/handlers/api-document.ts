// The `get_api_document` request: finds an app's OpenAPI document, and keeps it as a file. No other
// response leaves, so this is no way around the masks of a page.

import { CORE_SCHEMA, load, mergeTag, YAMLException } from "js-yaml";
import { maskShapes } from "../../protocol/find-secrets.ts";
import type { Agent, ApiDocument, GetApiDocument } from "../../protocol/generated.ts";
import { isObject, parseJson } from "../../protocol/json.ts";
import { crossingsOf } from "../engine/consent/crossings.ts";
import { readableUrl, secretsOf } from "../evidence/index.ts";
import type { KnownSecrets } from "../evidence/known-secrets.ts";
import { type Fetched, fetchReadable, MAX_TEXT_BYTES } from "../files/fetch-readable.ts";
import { keepFile } from "../files/store.ts";
import { ignoring } from "../lib/errors.ts";
import { type Caller, originOf } from "../permissions/access.ts";
import { URL_MASK } from "../privacy/urls.ts";
import { chooseTab } from "../tab/tabs.ts";

const FETCH_TIMEOUT_MS = 15_000;
// For reading the last document, and for saying why there was none.
const SPARE_MS = 3000;
const MAX_DEPTH = 200;
const YAML_VERSION = /(^|[{,])\s{0,100}["']?(openapi|swagger)["']? *:/m;

export async function apiDocument(request: GetApiDocument, caller: Caller): Promise<ApiDocument> {
  const { agent } = caller;
  const endsAt = Date.now() + caller.timeoutMs - SPARE_MS;
  const tab = await chooseTab(agent, request);
  const page = await readableUrl(tab, caller);
  const secrets = await secretsOf(tab, agent);
  const missing: string[] = [];
  for (const candidate of request.urls) {
    const url = URL.parse(candidate, page)?.href ?? "";
    const got = await fetchFor(agent, url, Math.min(FETCH_TIMEOUT_MS, endsAt - Date.now()));
    const read = "text" in got ? readDocument(got, secrets) : got;
    if ("text" in read) {
      const file = new File([read.text], "openapi.json", { type: "application/json" });
      const fileId = keepFile(agent, file, [new URL(read.url).origin]);
      return { url: secrets.redactUrl(read.url), fileId, missing };
    }
    missing.push(read.missing);
  }
  return { missing };
}

/** An address can carry text from one site to another, as that of a `navigate` step can. */
async function fetchFor(agent: Agent, url: string, timeoutMs: number): Promise<Fetched> {
  const to = { origin: originOf(url) ?? "" };
  const [crossing] = await crossingsOf(agent, [{ text: url, isAddress: true }], to);
  if (crossing) return { missing: `its address has text that came from ${crossing.from}` };
  return fetchReadable(agent, url, timeoutMs);
}

function readDocument(
  { url, text }: { url: string; text: string },
  secrets: KnownSecrets,
): Fetched {
  const document = parseJson(text) ?? parseYaml(text);
  if (!isApiDocument(document)) return { missing: "it is no OpenAPI or Swagger document" };
  try {
    // Copied first, which bounds what the aliases of YAML expand to.
    const mask = secrets.maskerFor(JSON.stringify(maskedCopy(document, (part) => part)));
    const masked = maskedCopy(document, (part) => maskShapes(mask(part), URL_MASK));
    return { url, text: JSON.stringify(masked) };
  } catch (error) {
    ignoring(RangeError)(error);
    return { missing: "it is nested too deeply, or its aliases make it too large" };
  }
}

function parseYaml(text: string): unknown {
  if (!YAML_VERSION.test(text)) return undefined;
  try {
    return load(text, { schema: CORE_SCHEMA.withTags(mergeTag), json: true });
  } catch (error) {
    return ignoring(YAMLException)(error);
  }
}

function isApiDocument(document: unknown): boolean {
  if (!isObject(document)) return false;
  const { openapi, swagger, paths, webhooks, components } = document;
  const version = openapi ?? swagger;
  const isVersion = typeof version !== "object" && /^[23](\.\d|$)/.test(String(version));
  return isVersion && [paths, webhooks, components].some(isObject);
}

/** Each value by itself, since a mask in the whole text could break its syntax. */
function maskedCopy(document: unknown, mask: (text: string) => string): unknown {
  let room = MAX_TEXT_BYTES;
  const copy = (value: unknown, depth: number): unknown => {
    room -= typeof value === "string" ? value.length + 2 : 2;
    if (room < 0 || depth > MAX_DEPTH) throw new RangeError();
    if (typeof value === "string") return mask(value).toWellFormed();
    if (typeof value === "number") return mask(`${value}`) === `${value}` ? value : undefined;
    if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map((entry) => entry.map((part) => copy(part, depth + 1))),
    );
  };
  return copy(document, 0);
}

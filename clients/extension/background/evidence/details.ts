// Gathers how a request was made: the names of its headers and cookies, and the shapes of its query
// and body. No value is kept. A part that no source has shown stays absent.

import type { CallSite, Header, RequestDetails } from "../../protocol/generated.ts";
import { parseJson } from "../../protocol/json.ts";
import { AUTH_SCHEMES } from "../../protocol/secret-words.ts";
import type { RawWrite } from "../../protocol/writes.ts";
import { mediaType, parseMultipart } from "../permissions/writes/parse.ts";
import { MAX_NAME_LENGTH, shapeOfForm, shapeOfJson } from "./shapes.ts";

export type Headers = Record<string, string>;
export type Body = Pick<RawWrite, "body" | "isPartial">;

export interface Stack {
  callFrames: { url: string; lineNumber: number; columnNumber?: number; functionName?: string }[];
  parent?: Stack;
}

export const DETAILED_RESOURCE = /^(document|frame|fetch|beacon)$/;

const MAX_NAMES = 100;
const MAX_FRAMES = 16;
const MAX_URL_LENGTH = 300;
// Any other first word could be a part of the secret.
const SCHEME = new RegExp(
  `^(${AUTH_SCHEMES}|api-?key|key|jwt|oauth|dpop|negotiate|ntlm|aws4-hmac-sha256)( +|$)`,
  "i",
);
const UNSET = /^((\S+ +)?(undefined|null))?$/;

export class DetailsCollector {
  readonly details: RequestDetails;
  /** The headers are those for the network, with all that the browser adds. */
  hasAllHeaders = false;
  private contentType: string | undefined;
  /** Firefox shows a body before the headers that say how to read it. */
  private unread: Body | undefined;

  constructor(
    url: string,
    private readonly trackWork: (work: () => Promise<unknown>) => void,
  ) {
    this.details = { query: shapeOfForm([...(URL.parse(url)?.searchParams ?? [])]) };
  }

  /** The first report stands, since later ones are of a redirect. */
  onHeaders(headers: Headers, areAll: boolean): void {
    if (this.hasAllHeaders || (this.details.headers && !areAll)) return;
    this.hasAllHeaders = areAll;
    // HTTP/2 has the method and the path as headers.
    const named = Object.entries(headers).filter(([name]) => !name.startsWith(":"));
    this.details.headers = this.bounded(named.map(headerOf), ({ name }) => name);
    if (areAll) this.details.cookies = this.bounded(cookieNames(headers.cookie), (name) => name);
    this.contentType = headers["content-type"] ?? "";
    this.details.contentType = mediaType({ headers }) || undefined;
    if (this.unread) this.onBody(this.unread);
  }

  /** The worker may have added headers of its own, such as `authorization`. */
  onServiceWorkerResponse(): void {
    if (!this.hasAllHeaders) this.details.headers = undefined;
  }

  /** A body that is there but was not shown is partial. */
  onBody(sent: Body): void {
    const { details, contentType } = this;
    details.hasBody ??= sent.isPartial || !!sent.body?.length;
    if (!details.hasBody || details.body) return;
    this.unread = contentType === undefined ? sent : undefined;
    if (contentType !== undefined)
      this.trackWork(async () => Object.assign(details, await readBody(sent, contentType)));
  }

  onResponse(headers: Headers): void {
    if (headers["content-type"]) this.details.responseType = mediaType({ headers });
  }

  onEnd(): void {
    this.unread = undefined;
  }

  onStack(stack: Stack | undefined): void {
    const sites: CallSite[] = [];
    for (let part = stack; part; part = part.parent) {
      for (const { url, lineNumber, columnNumber = 0, functionName } of part.callFrames) {
        const file = url.replace(/[?#].*/s, "");
        if (!/^http/.test(file) || file.includes("/node_modules/") || file.length > MAX_URL_LENGTH)
          continue;
        const name = functionName?.slice(0, MAX_NAME_LENGTH + 1);
        sites.push({ url: file, line: lineNumber + 1, column: columnNumber + 1, function: name });
      }
    }
    if (sites.length) this.details.stack ??= sites.slice(0, MAX_FRAMES);
  }

  private bounded<Item>(all: Item[], nameOf: (item: Item) => string): Item[] {
    const kept = all.filter((item) => nameOf(item).length <= MAX_NAME_LENGTH).slice(0, MAX_NAMES);
    if (kept.length < all.length) this.details.partial = true;
    return kept;
  }
}

function headerOf([name, value]: [string, string]): Header {
  const [prefix = "", known] = name.endsWith("authorization") ? (SCHEME.exec(value) ?? []) : [];
  const scheme = known?.toLowerCase() ?? (/\S +\S/.test(value) ? "other" : undefined);
  return {
    name,
    ...(name === "authorization" && scheme && { scheme }),
    ...(UNSET.test(value.slice(prefix.length).trim()) && { blank: true }),
  };
}

/** A cookie without `=` has only a value. */
function cookieNames(line = ""): string[] {
  const names = line.split(/[;\n]/).flatMap((pair) => /^\s*([^=\s]+)=/.exec(pair)?.[1] ?? []);
  return [...new Set(names)];
}

async function readBody(
  { body, isPartial }: Body,
  contentType: string,
): Promise<Pick<RequestDetails, "body" | "invalidJson">> {
  const type = mediaType({ headers: { "content-type": contentType } });
  const isMultipart = type === "multipart/form-data";
  if (!body?.length) return {};
  if (Array.isArray(body)) {
    // Firefox gives a file as its name, which looks like any text.
    const shape = shapeOfForm(body.map(([name, value]) => [name, isMultipart ? undefined : value]));
    return { body: { ...shape, ...(isPartial && { partial: true }) } };
  }
  // A form that lacks only its files' bytes still parses, and one that was cut does not.
  const form = isMultipart && (await parseMultipart(body, contentType));
  if (form) return { body: shapeOfForm([...form]) };
  if (isPartial) return {};
  const text = new TextDecoder().decode(body);
  const [json, saysJson] = [parseJson(text), /[/+]json$/.test(type)];
  if (json !== undefined && (saysJson || /^\s*[[{]/.test(text))) return { body: shapeOfJson(json) };
  if (type !== "application/x-www-form-urlencoded") return saysJson ? { invalidJson: true } : {};
  const fields = [...new URLSearchParams(text)];
  // A text without `=` is a value that was sent as if it were a form.
  return text.includes("=") ? { body: shapeOfForm(fields) } : {};
}

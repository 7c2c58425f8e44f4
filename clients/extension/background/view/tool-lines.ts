// The WebMCP tools of a page as lines of a view: `tool add(title: string, due?: string) > Adds one`.
// As with a passage, the page's own words follow a `>`.

import { isObject } from "../../protocol/json.ts";
import type { PageTool } from "../../protocol/page-tools.ts";
import { normalizeSpace } from "../../protocol/tree.ts";
import { clip, counted } from "../privacy/clip.ts";
import { maskToolText } from "../privacy/mask-tool-text.ts";
import { blockScorerFor, type Search } from "./query.ts";
import { clipToTokens, tokenCost } from "./tokens.ts";

type Tool = PageTool & { frame: { masked: { value: string }[] } };
/** Masks a text of the page, and cuts it to one line. */
type Show = (text: unknown, maxLength: number) => string;

const HEADING = "Page tools, for a call_tool step with name and arguments:";
const MAX_TOOLS = 500;
const MAX_DEPTH = 4;
const MAX_MEMBERS = 50;
const MAX_SIGNATURE_LENGTH = 4000;

/** With `tokens`, tools that do not fit are only named. Without any tool, it is empty. */
export async function toolSection(
  tools: Tool[],
  { query, pattern }: Search,
  tokens?: number,
): Promise<string[]> {
  let found = tools.slice(0, MAX_TOOLS).map(describe);
  if (pattern) found = await pattern.filter(found, ({ name, line }) => [name, line]);
  if (query) {
    const scorers = query
      .split(",")
      .flatMap((part) => (part.trim() ? blockScorerFor(part.trim()) : []));
    found = found.filter(({ line }) => scorers.some((score) => score(line)));
  }
  if (!found.length) return [];
  const cut =
    tools.length > MAX_TOOLS
      ? [`(Only the first ${MAX_TOOLS} of ${tools.length} tools were read.)`]
      : [];
  const whole = [HEADING, ...found.map(({ line }) => line), ...cut];
  if (tokens === undefined || tokenCost(whole.join("\n")) <= tokens) return whole;
  const lead = `${counted(found.length, "page tool")} for call_tool; observe role "tool" describes them:`;
  const names = found.map(({ name }) => name).join(", ");
  return [`${lead} ${clipToTokens(names, Math.max(tokens - tokenCost(lead), 1))}`];
}

function describe({ name: given, description, inputSchema, frame }: Tool) {
  const show: Show = (text, maxLength) =>
    clip(normalizeSpace(maskToolText(String(text), frame.masked)), maxLength);
  const name = show(given, 128);
  const signature = clip(membersOf(inputSchema, show, 0), MAX_SIGNATURE_LENGTH);
  return { name, line: `tool ${name}(${signature}) > ${show(description, 1000)}` };
}

function membersOf(schema: unknown, show: Show, depth: number): string {
  if (!isObject(schema) || !isObject(schema.properties)) return "";
  const required = Array.isArray(schema.required) ? schema.required : [];
  const members = firstOf(Object.entries(schema.properties), ([name, member]) => {
    const about = isObject(member) && member.description;
    const note = about ? ` (${show(about, 200)})` : "";
    return `${show(name, 100)}${required.includes(name) ? "" : "?"}: ${typeOf(member, show, depth)}${note}`;
  });
  return members.join(", ");
}

function typeOf(schema: unknown, show: Show, depth: number): string {
  if (!isObject(schema)) return "any";
  if (depth > MAX_DEPTH) return "…";
  const choices = "const" in schema ? [schema.const] : schema.enum;
  if (Array.isArray(choices))
    return firstOf(choices, (one) => show(JSON.stringify(one), 100)).join("|");
  const forms = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(forms)) return firstOf(forms, (one) => typeOf(one, show, depth + 1)).join("|");
  if (schema.items) return `[${typeOf(schema.items, show, depth + 1)}]`;
  if (schema.properties) return `{${membersOf(schema, show, depth + 1)}}`;
  const type = [schema.type ?? "any"].flat().join("|");
  return show(schema.format ? `${type} ${schema.format}` : type, 60);
}

function firstOf<T>(all: T[], print: (one: T) => string): string[] {
  return [...all.slice(0, MAX_MEMBERS).map(print), ...(all.length > MAX_MEMBERS ? ["…"] : [])];
}

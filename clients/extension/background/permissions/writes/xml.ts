// Reads the XML of a request, such as SOAP, into parameters. A service worker has no DOMParser.

import {
  type Group,
  MAX_DEPTH,
  MAX_NAME_LENGTH,
  MAX_PARAMETERS,
  type Parameter,
} from "./parameter.ts";

const TOKEN =
  /<\?xml[^<>]*>|<!\[CDATA\[(?<data>.*?)\]\]>|<\/(?<end>[^\s<>]+)\s*>|<(?<start>[^\s<>/!?]+)(?<attributes>(?:\s+[^\s<>=]+=(?:"[^"<]*"|'[^'<]*'))*)\s*(?<empty>\/)?>|(?<text>[^<]+)/gsy;
const ATTRIBUTE = /([^\s=]+)=(?:"([^"]*)"|'([^']*)')/g;
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

/** Undefined for anything but plain, well-formed XML. That is then shown as text. */
export function parseXml(source: string): Parameter[] | undefined {
  if (!/^\s*</.test(source) || source.split(/[<=]/).length > MAX_PARAMETERS) return;
  const root: Group = { name: "", children: [] };
  const open = [root];
  let length = 0;
  for (const { 0: token, groups = {} } of source.matchAll(TOKEN)) {
    const { data, end, start, attributes = "", empty, text } = groups;
    const parent = open.at(-1) as Group;
    length += token.length;
    if (start) {
      if (start.length > MAX_NAME_LENGTH) return;
      const element = { name: start, children: attributesIn(attributes) };
      parent.children.push(element);
      if (!empty && open.push(element) > MAX_DEPTH) return;
    } else if (end) {
      if (open.pop()?.name !== end) return;
    } else if (data || text?.trim()) {
      parent.children.push({ name: "", value: data ?? decode(text ?? "") });
    }
  }
  const isWhole = length === source.length && open.length === 1;
  return isWhole && root.children.length === 1 ? root.children.map(simplify) : undefined;
}

function attributesIn(text: string): Parameter[] {
  return [...text.matchAll(ATTRIBUTE)].map(([, name = "", double, single]) => ({
    name,
    value: decode(double ?? single ?? ""),
    isMinor: name.startsWith("xmlns"),
  }));
}

/** An empty element, such as `<Send/>`, says something by its name alone. */
function simplify(parameter: Parameter): Parameter {
  if (!("children" in parameter)) return parameter;
  const { name, children } = parameter;
  const [only] = children;
  if (!only) return { name, value: "(empty)" };
  if (children.length === 1 && !only.name) return { ...only, name };
  return { name, children: children.map(simplify) };
}

function decode(text: string): string {
  return text.replace(/&(lt|gt|amp|quot|apos);/g, (_, name) => ENTITIES[name] ?? "");
}

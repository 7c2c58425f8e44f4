// Reads GraphQL documents: whether one only reads, and what it calls with which values.

import {
  type DocumentNode,
  GraphQLError,
  getOperationAST,
  Kind,
  type OperationDefinitionNode,
  parse,
  visit,
} from "graphql";
import { isObject } from "../../../protocol/json.ts";
import { type Leaf, MAX_NAME_LENGTH } from "./parameter.ts";

const MAX_TOKENS = 50_000;
const REQUEST_KEYS = ["query", "variables", "operationName", "extensions"];
const START = /^\s*(?:[{#]|(?:query|mutation|subscription|fragment)\b)/;

/** The query that a request runs. Undefined for a mutation, and for anything doubtful. */
export function queryIn(request: unknown): { name?: string; text: string } | undefined {
  if (!isObject(request) || Object.keys(request).some((key) => !REQUEST_KEYS.includes(key))) return;
  const { query: text, operationName: name } = request;
  if (typeof text !== "string" || typeof (name ?? "") !== "string") return;
  const document = parseDocument(text);
  const operation = document && operationOf(document, (name as string | null) || undefined);
  return operation?.operation === "query" ? { name: operation.name?.value, text } : undefined;
}

/** What a document calls, the values that are written into it, and its text. */
export function graphqlLeaves(text: string): Leaf[] | undefined {
  const document = parseDocument(text);
  if (!document) return;
  const calls = document.definitions.filter(isOperation).map(({ operation, selectionSet }) => {
    const names = selectionSet.selections.map((each) => ("name" in each ? each.name.value : "…"));
    return { name: operation as string, value: names.join(", "), identity: names.join() };
  });
  const values: Leaf[] = [];
  let [identity, copied, name] = ["", 0, ""];
  visit(document, {
    enter(node) {
      if (node.kind === Kind.ARGUMENT || node.kind === Kind.OBJECT_FIELD) name = node.name.value;
      if (!("value" in node) || typeof node.value === "object" || node.kind === Kind.NAME) return;
      values.push({ name: name.slice(0, MAX_NAME_LENGTH), value: String(node.value) });
      identity += text.slice(copied, node.loc?.start);
      copied = node.loc?.end ?? copied;
    },
  });
  identity += text.slice(copied);
  // Without its values, which are shown and masked as fields of their own.
  return [...calls, ...values, { name: "document", value: identity, identity, isMinor: true }];
}

function operationOf(document: DocumentNode, name?: string) {
  // Servers differ in which of two operations with one name they run.
  const names = document.definitions.filter(isOperation).map((each) => each.name?.value);
  return new Set(names).size === names.length ? getOperationAST(document, name) : undefined;
}

function isOperation(node: DocumentNode["definitions"][number]): node is OperationDefinitionNode {
  return node.kind === Kind.OPERATION_DEFINITION;
}

function parseDocument(text: string): DocumentNode | undefined {
  if (!START.test(text)) return;
  try {
    const document = parse(text, { maxTokens: MAX_TOKENS });
    return document.definitions.some(isOperation) ? document : undefined;
  } catch (error) {
    // The parser recurses, so a document can be too deep for it. Firefox has its own name for that.
    const isTooDeep = error instanceof Error && /^(Range|Internal)Error$/.test(error.name);
    if (error instanceof GraphQLError || isTooDeep) return;
    throw error;
  }
}

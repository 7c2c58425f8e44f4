// `protocol/` has the types and pure rules that the worker, the content script and the extension's
// pages share. It uses no browser API. This file turns a payload from the relay into a typed
// request, and nothing on the wire is trusted before that.

import { dereference, type OutputUnit, type Schema, validate } from "@cfworker/json-schema";
import { BridgeError } from "./errors.ts";
import type { BridgeRequest } from "./generated.ts";
import { REQUEST_MODELS, SCHEMAS } from "./generated-schemas.ts";
import { isObject } from "./json.ts";
import { stepProblem } from "./step-rules.ts";

const UNDERSTOOD_RESTRICTIONS = [
  "agent.scope",
  "agent.origins",
  "step.secretOrigin",
  "step.checkpoint",
  "dryRun",
  "sandbox",
  "regex",
];
const SCHEMA_LOOKUP = dereference({ $defs: SCHEMAS });

export function parseRequest(payload: unknown): BridgeRequest {
  const schema = schemaFor(payload);
  const known = knownFields(payload, schema);
  const { errors } = validate(known, schema, "2020-12", SCHEMA_LOOKUP);
  if (errors.length > 0) throw schemaError(errors);

  const request = known as BridgeRequest;
  const unknown = request.requires?.find((name) => !UNDERSTOOD_RESTRICTIONS.includes(name));
  if (unknown !== undefined) throw unsupported("restriction", unknown);

  if (request.type === "perform_action") {
    for (const [index, step] of request.steps.entries()) {
      const problem = stepProblem(step);
      if (problem) {
        throw new BridgeError("invalid_tool_input", `Step ${index}: ${problem}`, { step: index });
      }
    }
  }
  return request;
}

function schemaFor(payload: unknown): Schema {
  if (!isObject(payload) || typeof payload.type !== "string") {
    throw new BridgeError("invalid_message", "A request is an object with a string `type`.");
  }
  const model = Object.hasOwn(REQUEST_MODELS, payload.type) && REQUEST_MODELS[payload.type];
  const schema = model && SCHEMAS[model];
  if (!schema) throw unsupported("request", payload.type);
  return schema;
}

/** A copy without nulls and without fields that the schema does not name. */
function knownFields(value: unknown, schema: Schema): unknown {
  const { items, properties } = SCHEMAS[schema.$ref?.split("/").at(-1) ?? ""] ?? schema;
  if (items && Array.isArray(value)) return value.map((item) => knownFields(item, items as Schema));
  if (!properties || !isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(properties)
      .filter(([name]) => value[name] !== undefined && value[name] !== null)
      .map(([name, field]) => [name, knownFields(value[name], field as Schema)]),
  );
}

function schemaError(errors: OutputUnit[]): BridgeError {
  // The validator reports each enclosing object first, and the cause after them.
  const cause = errors.find(({ keyword }) => !["properties", "items", "$ref"].includes(keyword));
  const path = cause?.instanceLocation.split("/").slice(1) ?? [];
  const details = path[0] === "steps" && path[1] ? { step: Number(path[1]) } : {};
  const message = `${path.join(".") || "request"}: ${cause?.error}`;
  return new BridgeError("invalid_tool_input", message, details);
}

function unsupported(kind: string, name: string): BridgeError {
  const quoted = JSON.stringify(name.slice(0, 100));
  const message = `This extension does not know the ${kind} ${quoted}. Update the extension.`;
  return new BridgeError("unsupported_action", message);
}

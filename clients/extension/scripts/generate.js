// Writes the extension's copy of the wire contract from the Pydantic models.
// With --check it writes nothing, and fails if the copy is out of step.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "json-schema-to-typescript";
import { EXTENSION, REPOSITORY } from "./paths.js";

const BANNER = "// Generated from shared/browserbridge_shared by `npm run generate`. Do not edit.";

const CONSTANT_TYPES = {
  ANSWER_TYPES: 'Record<BridgeRequest["type"], string>',
  TARGET_FORMS: "(keyof Step)[][]",
  NARROWING_FIELDS: "(keyof Step)[]",
  ANY_STEP_TAKES: "(keyof Step)[]",
  STEP_RULES: "Record<Action, Required<StepRule>>",
};

function readContract() {
  const python = [".venv/bin/python", ".venv/Scripts/python.exe"]
    .map((path) => join(REPOSITORY, path))
    .find(existsSync);
  const printed = execFileSync(
    python ?? "python3",
    [join(EXTENSION, "scripts/print_contract.py")],
    {
      env: { ...process.env, PYTHONPATH: join(REPOSITORY, "shared") },
    },
  );
  return JSON.parse(printed);
}

async function interfaces(models) {
  const root = { $defs: models, anyOf: Object.keys(models).map(ref) };
  const source = await compile(root, "WireModel", {
    additionalProperties: false,
    bannerComment: "",
    format: false,
    ignoreMinAndMaxItems: true,
  });
  return source
    .replace(/^export type WireModel = .*\n/, "")
    .replaceAll(/\/\*\*\n \* (.*)\n \*\//g, "/** $1 */")
    .replaceAll("\n}\n", "\n}\n\n");
}

function ref(name) {
  return { $ref: `#/$defs/${name}` };
}

function union(name, members) {
  return `export type ${name} = ${members.join(" | ")};`;
}

function constant([name, value]) {
  const json = JSON.stringify(value);
  const type = CONSTANT_TYPES[name];
  return `export const ${name}${type ? `: ${type} = ${json}` : ` = ${json}`};`;
}

async function typesFile(contract) {
  return [
    await interfaces(contract.models),
    union("ErrorCode", contract.errorCodes.map(JSON.stringify)),
    'export type Action = Step["action"];',
    union("BridgeRequest", Object.values(contract.requestNames)),
    ...Object.entries(contract.constants).map(constant),
  ];
}

/** The validator does not read these. A field of such a name is an object, and stays. */
function withoutProse(key, value) {
  return ["title", "description"].includes(key) && typeof value === "string" ? undefined : value;
}

function schemasFile({ requestModels, requestNames }) {
  const actions = JSON.stringify(requestModels.Step.properties.action.enum);
  const schemas = JSON.stringify(requestModels, withoutProse).replace(
    actions,
    "Object.keys(STEP_RULES)",
  );
  return [
    'import type { Schema } from "@cfworker/json-schema";',
    'import { STEP_RULES } from "./generated.ts";',
    `export const REQUEST_MODELS: Record<string, string> = ${JSON.stringify(requestNames)};`,
    `export const SCHEMAS: Record<string, Schema> = ${schemas};`,
  ];
}

function format(path, source) {
  const biome = join(EXTENSION, "node_modules/@biomejs/biome/bin/biome");
  return execFileSync(process.execPath, [biome, "format", `--stdin-file-path=${path}`], {
    cwd: EXTENSION,
    input: source,
    encoding: "utf8",
  });
}

const contract = readContract();
const files = {
  "protocol/generated.ts": await typesFile(contract),
  "protocol/generated-schemas.ts": schemasFile(contract),
};
for (const [path, parts] of Object.entries(files)) {
  const source = format(path, [BANNER, ...parts].join("\n\n"));
  if (!process.argv.includes("--check")) {
    writeFileSync(join(EXTENSION, path), source);
  } else if (readFileSync(join(EXTENSION, path), "utf8") !== source) {
    console.error(`${path} is out of step with the Python models. Run: npm run generate`);
    process.exitCode = 1;
  }
}

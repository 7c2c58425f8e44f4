// Names a build by its content, so that the same source always gives the same id.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";

export const BUILD_ID_FILE = "build-id.txt";
// As in background/state/build.ts.
const PLACEHOLDER = "BUILD_ID_PLACEHOLDER";

/** Puts the id into the worker's script in `folder`, and returns it. */
export function stampBuild(folder, manifests) {
  const hash = createHash("sha256").update(JSON.stringify(manifests));
  const names = readdirSync(folder, { recursive: true }).map((name) => name.replaceAll(sep, "/"));
  for (const name of names.sort()) {
    const path = join(folder, name);
    if (statSync(path).isFile()) hash.update(`${name}\0`).update(readFileSync(path));
  }
  const id = hash.digest("hex").slice(0, 12);
  const worker = join(folder, "background.js");
  const script = readFileSync(worker, "utf8");
  if (!script.includes(PLACEHOLDER)) throw new Error(`background.js has no ${PLACEHOLDER}.`);
  writeFileSync(worker, script.replace(PLACEHOLDER, id));
  return id;
}

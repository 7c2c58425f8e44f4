// `read` with `reveal`: the person is shown one masked value, and may release it.

import { BridgeError } from "../../protocol/errors.ts";
import { findSecrets } from "../../protocol/find-secrets.ts";
import type { Step } from "../../protocol/generated.ts";
import { recordSecret } from "../crossing/record.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { askUser } from "../engine/consent/ask-user.ts";
import { locate, withRetry } from "../engine/locate.ts";
import { hasTarget, matchesIn } from "../engine/targets/targets.ts";
import { clip } from "../privacy/clip.ts";
import { maskFlowSecrets, SECRET_MASK } from "../privacy/flow-secret-mask.ts";
import { readPdfTab } from "../tab/file-reader.ts";
import type { Frame } from "../tab/frame.ts";
import { frameOf, type Snapshot } from "../tab/snapshot.ts";
import { refTo } from "../view/describe.ts";
import { Match, matcherFor } from "../view/match.ts";
import { closest, findAll, hasState, subtreeOf, type TreeNode } from "../view/nodes.ts";

interface Secret {
  name: string;
  frame: Frame;
  node?: TreeNode;
  /** A secret field's value is not in the tree. */
  value?: string;
}

const MAX_LISTED = 8;
const MAX_NAME_LENGTH = 80;
// A private key fits. More than this, nobody would read before they allow it.
const MAX_VALUE_LENGTH = 8000;

export async function reveal(batch: Batch, step: Step): Promise<void> {
  const secret = await withRetry(batch, step, async () =>
    onlyOne(await secretsAt(batch, step), step.nth),
  );
  const { frame, node } = secret;
  const value = secret.value ?? (await frame.call("valueToReveal", node?.id as number));
  if (value === null || secret.name === SECRET_MASK || maskFlowSecrets(value) !== value) {
    throw new BridgeError(
      "permission_denied",
      "A password field or a flow's secret is never revealed. If the person has to use it, use handoff.",
    );
  }
  if (value.length > MAX_VALUE_LENGTH)
    throw new BridgeError("unsupported_action", "This value is too long to show to the person.");
  const name = clip(secret.name, MAX_NAME_LENGTH);
  await askUser(batch, { kind: "reveal", agent: batch.agent, origin: frame.origin, name, value });
  await recordSecret(batch.agent, frame.origin, value);
  // What the person saw, whatever the page shows by now.
  batch.reads.push([value]);
}

/** `nth` counts the masked values in all that the target matches. */
async function secretsAt(batch: Batch, step: Step): Promise<Secret[]> {
  const snapshot = await batch.snapshot();
  const top = snapshot.frames[0] as Frame;
  if (top.contentType === "application/pdf") return secretsInPdf(batch, top, step);
  if (!hasTarget(step)) return secretsIn(snapshot, [snapshot.root]);
  const locator = { ...step, nth: undefined };
  const matches = step.x === undefined ? await matchesIn(snapshot, locator, "content") : [];
  // This also says why nothing matches.
  if (!matches.length) matches.push((await locate(batch, locator, "content", "read")).node);
  const inside = secretsIn(snapshot, matches);
  if (inside.length) return inside;
  // The target may be the label: a heading, a term or a cell.
  const beside = matches.flatMap((node) => {
    const siblings = node.parent?.children ?? [];
    return node.role === "heading" ? subtreeOf(node) : (siblings[siblings.indexOf(node) + 1] ?? []);
  });
  return secretsIn(snapshot, beside);
}

function secretsIn(snapshot: Snapshot, scopes: TreeNode[]): Secret[] {
  const nodes = new Set(scopes.flatMap((scope) => findAll(scope, () => true)));
  const inScope = snapshot.frames
    .flatMap((frame) => frame.masked)
    // A link's address counts only where the link is the target.
    .filter(({ node, places }) => (places.length ? nodes.has(node) : scopes.includes(node)));
  const masked = Map.groupBy(inScope, ({ node }) => node);
  const seen = new Set<string>();
  return [...nodes].flatMap((node): Secret[] => {
    if (hasState(node, "secret") && hasState(node, "filled"))
      return [{ name: node.name ?? "", frame: frameOf(snapshot, node), node }];
    return (masked.get(node) ?? [])
      .filter(({ value }) => !seen.has(value) && seen.add(value))
      .map(({ name, value }) => ({ name, value, node, frame: frameOf(snapshot, node) }));
  });
}

/** A PDF has no elements, so a target's words choose among the labels. */
async function secretsInPdf(batch: Batch, frame: Frame, step: Step): Promise<Secret[]> {
  const text = (await readPdfTab(batch, batch.tab, "unmasked"))[0].join("\n");
  const wording = step.label ?? step.text;
  return findSecrets(text)
    .map(({ name, start, end }) => ({ name, frame, value: text.slice(start, end) }))
    .filter(({ name }) => !wording || matcherFor(wording)(name) >= Match.words);
}

function onlyOne(secrets: Secret[], nth: number | undefined): Secret {
  const secret = secrets[nth ?? 0];
  if (!secret) {
    const count = secrets.length ? `Only ${secrets.length} values are` : "No value is";
    throw new BridgeError("target_not_found", `${count} masked there. Read it without reveal.`);
  }
  if (secrets.length === 1 || nth !== undefined) return secret;
  const listed = secrets.slice(0, MAX_LISTED).map(({ name, node }) => {
    const ref = closest(node, ({ id }) => id !== undefined);
    return `${ref ? `${refTo(ref)} ` : ""}${clip(name, 40)}`;
  });
  throw new BridgeError(
    "ambiguous_target",
    `${secrets.length} values are masked there. Pick one by ref or nth: ${listed.join("; ")}`,
  );
}

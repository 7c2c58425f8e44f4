// A flow's secret goes only into the origin that the flow names, and comes back in no answer.

import { BridgeError } from "../../../protocol/errors.ts";
import type { Step } from "../../../protocol/generated.ts";
import { originOf } from "../../permissions/access.ts";
import { Stored } from "../../platform/stored.ts";
import { setFlowSecrets } from "../../privacy/flow-secret-mask.ts";
import { keyOf, type TreeNode } from "../../view/nodes.ts";
import type { Target } from "./targets.ts";

interface TypedSecret {
  value: string;
  until: number;
}

const RETENTION_MS = 24 * 3600 * 1000;
const MAX_SECRETS = 500;
const MAX_FIELDS = 1000;

// Session storage is memory that outlives the worker, and never reaches the disk. Stop does
// not clear it, since a page may still show the secret after Resume.
const typed = new Stored<TypedSecret[]>("flowSecrets", [], chrome.storage.session);
const ordinaryFields = new Stored<string[]>("ordinaryFields", [], chrome.storage.session);
let ordinaryKeys: string[] = [];
let loading: Promise<void> | undefined;

export function loadSecrets(): Promise<void> {
  loading ??= Promise.all([typed.read(), ordinaryFields.read()]).then(([secrets, keys]) => {
    maskInAnswers(secrets);
    ordinaryKeys = keys;
  });
  return loading;
}

export async function hidesSecrets(): Promise<boolean> {
  return (await typed.read()).some(({ until }) => until > Date.now());
}

/** Only a flow made this field secret, which must not hide from the person what goes into it. */
export function isOrdinaryField(node: TreeNode): boolean {
  return ordinaryKeys.includes(keyOf(node));
}

function maskInAnswers(secrets: TypedSecret[]): void {
  setFlowSecrets(secrets.map(({ value }) => value));
}

/** Call with the field that the step is about to type into. */
export async function admitSecret(step: Step, { frame, id, node }: Target): Promise<void> {
  const { secretOrigin, value = "" } = step;
  const { tabId, frameId } = frame;
  // A frame without an address of its own goes by its parent's origin, even in a sandbox.
  const origin = originOf((await chrome.webNavigation.getFrame({ tabId, frameId }))?.url);
  if (origin !== secretOrigin || frame.origin !== secretOrigin) {
    const place = origin ?? "a frame without an address";
    throw new BridgeError(
      "permission_denied",
      `This secret is for ${secretOrigin}, and the field is in ${place}, so it was not typed.`,
    );
  }
  maskInAnswers(await typed.update((earlier) => withSecret(earlier, value)));
  const field = await frame.call("inspect", id);
  if (!field.secret) {
    const key = keyOf({ ...node, id: field.id });
    ordinaryKeys = await ordinaryFields.update((keys) => [...keys, key].slice(-MAX_FIELDS));
  }
  await frame.call("markFieldSecret", id);
}

/** When full it refuses, or other secrets could push one out of hiding. */
function withSecret(earlier: TypedSecret[], value: string): TypedSecret[] {
  const others = earlier.filter((other) => other.value !== value && other.until > Date.now());
  if (others.length < MAX_SECRETS) return [...others, { value, until: Date.now() + RETENTION_MS }];
  throw new BridgeError(
    "rate_limited",
    `This browser hides ${MAX_SECRETS} secrets from the last 24 hours, which is its limit. Restart it, or try later.`,
  );
}

/** The step as it may be hashed. */
export function withoutSecret(step: Step): Step {
  return step.secretOrigin === undefined ? step : { ...step, value: "" };
}

// Each agent's last steps, for `flow draft`.

import { BridgeError } from "../../protocol/errors.ts";
import type { Trail } from "../../protocol/generated.ts";
import type { Caller } from "../page/access.ts";

export async function trailOf(_caller: Caller): Promise<Trail> {
  throw new BridgeError("unsupported_action", "This extension cannot do that.");
}

export async function forgetTrails(): Promise<void> {}

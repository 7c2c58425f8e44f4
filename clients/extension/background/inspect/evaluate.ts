// The `evaluate` request.

import { BridgeError } from "../../protocol/errors.ts";
import type { Evaluate } from "../../protocol/generated.ts";
import type { Outcome } from "../act/outcome.ts";
import type { Caller } from "../page/access.ts";

export async function evaluate(_request: Evaluate, _caller: Caller): Promise<Outcome> {
  throw new BridgeError("unsupported_action", "This extension cannot do that.");
}

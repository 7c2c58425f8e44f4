// The `diagnose` request.

import { BridgeError } from "../../protocol/errors.ts";
import type { Diagnose, Diagnosed } from "../../protocol/generated.ts";
import type { Caller } from "../page/access.ts";

export async function diagnose(_request: Diagnose, _caller: Caller): Promise<Diagnosed> {
  throw new BridgeError("unsupported_action", "This extension cannot do that.");
}

// The `get_facts` request.

import { BridgeError } from "../../protocol/errors.ts";
import type { GetFacts, PageFacts } from "../../protocol/generated.ts";
import type { Caller } from "../page/access.ts";

export async function pageFacts(_request: GetFacts, _caller: Caller): Promise<PageFacts> {
  throw new BridgeError("unsupported_action", "This extension cannot do that.");
}

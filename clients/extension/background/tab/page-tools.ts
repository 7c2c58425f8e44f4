// The WebMCP tools of a tab's documents.

import type { Agent } from "../../protocol/generated.ts";
import type { PageTool } from "../../protocol/page-tools.ts";
import { withTimeout } from "../lib/time.ts";
import { requestStateOf } from "../state/request-state.ts";
import { type Frame, ignorePageError } from "./frame.ts";

export interface OfferedTool extends PageTool {
  frame: Frame;
}

const FRAME_TIMEOUT_MS = 1000;

/** `frames` are those of a snapshot, which the agent may read. Without WebMCP, none is asked. */
export async function pageToolsOf(agent: Agent, frames: Frame[]): Promise<OfferedTool[]> {
  const lists = frames
    .filter(({ hasWebMcp }) => hasWebMcp)
    .map(async (frame) => {
      const asking = frame.call("pageTools").catch(ignorePageError);
      const tools = await (frame.frameId
        ? withTimeout(FRAME_TIMEOUT_MS, asking, () => [])
        : asking);
      if (tools?.length) noteSource(agent, frame, JSON.stringify(tools));
      return (tools ?? []).map((tool) => ({ ...tool, frame }));
    });
  return (await Promise.all(lists)).flat();
}

/** A tool's words are in no tree, and the tripwire for crossings has to know their site. */
export function noteSource(agent: Agent, { origin }: Frame, text: string): void {
  requestStateOf(agent).sources.set(Symbol(), { origin, text: () => text });
}

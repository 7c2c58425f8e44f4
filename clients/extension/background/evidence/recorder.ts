// What the sources of evidence need of the recorder of their tab.

import type { SeenConsole } from "../../protocol/generated.ts";
import type { Tab } from "../tab/tab.ts";
import type { Lists, Logs, Of, StopCause } from "./log.ts";
import type { Recording } from "./recording.ts";
import type { Secrets } from "./secrets.ts";

/** What a step does to the tab: it asks for a page, gives input, or only looks. */
export type Activity = "loading" | "acting" | undefined;

export type Kind = Exclude<keyof Lists, "downloads" | "actions">;

export interface Recorder {
  readonly tab: Tab;
  readonly logs: Logs;
  readonly secrets: Secrets;
  readonly isOn: boolean;
  readonly isHeld: boolean;
  readonly activity: Activity;
  readonly recording: Recording | undefined;
  origin: string;
  add<K extends Kind>(kind: K, event: Lists[K][0]): Promise<boolean>;
  addMessage(message: Omit<Of<SeenConsole>, "at">): void;
  awaitBeforeLeaving(work: () => Promise<unknown>): void;
  changed(): void;
  enterDocument(): void;
  isReadable(origin: string | undefined): Promise<boolean>;
  learnSecretsSoon(): void;
  stop(cause: StopCause): void;
}

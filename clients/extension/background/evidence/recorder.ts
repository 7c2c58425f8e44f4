// What the sources of evidence need of the recorder of their tab.

import type { SeenConsole, SeenRequest } from "../../protocol/generated.ts";
import type { Tab } from "../tab/tab.ts";
import type { KnownSecrets } from "./known-secrets.ts";
import type { EventLists, LogsByAgent, StopCause, WithOrigin } from "./log.ts";
import type { Recording } from "./recording.ts";

/** What a step does to the tab: it loads a page, gives input, or only reads. */
export type StepKind = "loading" | "acting" | undefined;

export type EventKind = Exclude<keyof EventLists, "downloads" | "actions">;

export interface Recorder {
  readonly tab: Tab;
  readonly logs: LogsByAgent;
  readonly secrets: KnownSecrets;
  readonly isRecording: boolean;
  readonly hasPageListeners: boolean;
  readonly runningStep: StepKind;
  readonly recording: Recording | undefined;
  origin: string;
  add<K extends EventKind>(kind: K, event: EventLists[K][0]): Promise<boolean>;
  addAsset(request: WithOrigin<SeenRequest>): void;
  addMessage(message: Omit<WithOrigin<SeenConsole>, "at">): void;
  trackWork(work: () => Promise<unknown>): void;
  scheduleSave(): void;
  onDocumentResponse(at: number): void;
  onNewDocument(): void;
  isReadable(origin: string | undefined): Promise<boolean>;
  collectSecretsThrottled(): void;
  stop(cause: StopCause): void;
}

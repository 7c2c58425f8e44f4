// What the page tells about the values in its requests.

import type { TextField } from "../../../content/inspect/text-fields.ts";
import type { Step } from "../../../protocol/generated.ts";
import { withTimeout } from "../../lib/time.ts";
import type { WriteContext } from "../../permissions/writes/describe.ts";
import { MIN_SUBSTRING_LENGTH } from "../../permissions/writes/encoded-secrets.ts";
import { ignorePageError } from "../../tab/frame.ts";
import type { Tab } from "../../tab/tab.ts";
import { fieldsOf } from "../targets/targets.ts";

const MAX_ENTERED = 200;
const MAX_EARLIER_SECRETS = 20;
// A page that waits for its request cannot answer.
const ANSWER_TIMEOUT_MS = 1000;

/** What has been entered in one guarded tab. */
export class Entries {
  /** What agents have typed. */
  readonly texts: string[] = [];
  /** As of the last typing. By the time of its request, a page may have emptied them, or be gone. */
  private lastFields: TextField[] = [];
  /** From the typing before that. A form of several pages may send them from its last. */
  private earlierSecrets: string[] = [];
  /** For a page that is too busy to answer, whose requests would otherwise change their kind. */
  private lastAnswer: TextField[] = [];
  /** By the last step, if that typed. */
  private typing: string[] | undefined;
  private reading: Promise<void> | undefined;

  /** Call before each step. */
  note(tab: Tab, step: Step | undefined): void {
    if (this.typing) {
      void readFields(tab, "defer").then((fields) => {
        if (fields.length === 0) return;
        const secrets = this.lastFields
          .filter(({ isSecret, value }) => isSecret && value.length >= MIN_SUBSTRING_LENGTH)
          .map(({ value }) => value);
        const all = new Set([...secrets, ...this.earlierSecrets]);
        this.earlierSecrets = [...all].slice(0, MAX_EARLIER_SECRETS);
        this.lastFields = fields;
      });
    }
    this.typing = step && typedBy(step);
    if (step?.promptText) this.texts.push(step.promptText);
    this.texts.push(...(this.typing ?? []));
    this.texts.splice(0, this.texts.length - MAX_ENTERED);
  }

  async context(tab: Tab): Promise<WriteContext> {
    // Writes that come together share one reading.
    this.reading ??= readFields(tab, "call")
      .then((fields) => {
        if (fields.length > 0) this.lastAnswer = fields;
      })
      .finally(() => (this.reading = undefined));
    await withTimeout(ANSWER_TIMEOUT_MS, this.reading, () => {});
    const fields = [...this.lastAnswer, ...this.lastFields];
    const valuesOf = (some: { value: string }[]) => some.map(({ value }) => value);
    const masked = tab.openFrames().flatMap(({ masked }) => masked);
    return {
      entered: this.texts,
      typing: this.typing,
      secrets: [
        ...valuesOf(fields.filter(({ isSecret }) => isSecret)),
        ...this.earlierSecrets,
        ...valuesOf(masked),
      ],
      unmasked: valuesOf(fields.filter(({ isSecret }) => !isSecret)),
      fields: fields.flatMap(({ names, value }) =>
        ["", ...names].map((name): [string, string] => [name, value]),
      ),
    };
  }
}

function typedBy(step: Step): string[] | undefined {
  if (!/^(fill|type)$/.test(step.action)) return undefined;
  return step.fields ? fieldsOf(step).flatMap(([, values]) => values) : [step.value ?? ""];
}

async function readFields(tab: Tab, how: "call" | "defer"): Promise<TextField[]> {
  const answers = tab.openFrames().map((frame) => frame[how]("textFields").catch(ignorePageError));
  return (await Promise.all(answers)).flatMap((fields) => fields ?? []);
}

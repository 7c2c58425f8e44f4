// Collects the messages that answer an agent's steps, as effects. Lasting ones come from comparing
// each document's tree with its last one. The page reports those that vanish before a tree is read.

import { type AppearedText, trailsOff } from "../../protocol/activity.ts";
import { findSecrets, MASK, maskSpans, maskText } from "../../protocol/find-secrets.ts";
import type { Step } from "../../protocol/generated.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import {
  gistOf,
  newMessages,
  saysSomething,
  showsChange,
  withoutSpace,
  wordsOf,
} from "../view/messages.ts";
import type { TreeNode } from "../view/nodes.ts";
import type { EffectLog } from "./effects.ts";
import type { Frame, FrameTree } from "./frame.ts";

// What these bring up is the page's content, and no answer.
const ONLY_MOVES =
  /^(scroll|hover|highlight|viewport|navigate|open_tab|back|forward|reload|focus_tab|close_tab)$/;
const SETS_A_VALUE = /^(fill|type|select)$/;
const MAX_APPEARED = 30;
const MAX_GIVEN = 40;
const MIN_SHARED = 12;
const MAX_TOLD = 50;
const MAX_SPELLED_OUT = 12;

interface Host {
  effects: EffectLog;
  openFrames(): Frame[];
}

interface Message {
  origin: string;
  text: string;
  isToast?: true;
}

type Appeared = AppearedText & { frame: Frame };
type TreeChange = { frame: Frame; before: TreeNode; after: TreeNode };

export class MessageLog {
  /** The messages and toasts since the last step first touched the page. */
  latest: Message[] = [];
  /** Counts the messages and toasts so far. */
  count = 0;
  /** By frame id, so that a document is compared with the one that it replaced. */
  private readonly trees = new Map<number, FrameTree>();
  private isListening = false;
  private setsValue = false;
  private appeared: Appeared[] = [];
  private given: string[] = [];
  /** A page that writes the same refusal again has refused again. */
  private readonly told = new BoundedMap<string, true>(MAX_TOLD);

  constructor(private readonly tab: Host) {}

  /** Call after `collect`, as a step first touches the page. */
  beginStep({ action, value, values = [], fields = [] }: Step): void {
    this.isListening = !ONLY_MOVES.test(action);
    this.setsValue = SETS_A_VALUE.test(action);
    const entered = [value ?? [], values, ...fields.map((field) => field.slice(1))].flat();
    this.given = [...this.given, ...entered.filter(Boolean)].slice(-MAX_GIVEN);
    this.latest = [];
    this.trees.clear();
    for (const { frameId, tree } of this.tab.openFrames()) if (tree) this.trees.set(frameId, tree);
  }

  /** What the page shows from now on answers the person, or nobody. */
  stop(): void {
    this.isListening = false;
    this.trees.clear();
    this.told.clear();
    [this.appeared, this.latest, this.given] = [[], [], []];
  }

  onAppeared(frame: Frame, appeared: AppearedText): void {
    // A hint that comes and goes with a field's focus is no answer. One that stays is in the tree.
    const mayBeHint = this.setsValue && !appeared.floats && !this.told.has(gistOf(appeared.text));
    if (this.isListening && !mayBeHint)
      this.appeared = [...this.appeared, { ...appeared, frame }].slice(-MAX_APPEARED);
  }

  onToast(origin: string, text: string): void {
    this.remember({ origin, text: maskText(text), isToast: true });
  }

  /** Whether the latest trees show anything else than those of the last `collect`. */
  get showsChange(): boolean {
    return this.newTrees().some(({ before, after }) => showsChange(before, after));
  }

  /** `hasSent`: the last step sent a form, or wrote to the server. */
  collect(hasSent: boolean): void {
    const changed = this.newTrees();
    const how = { hasSent, given: this.given, told: [...this.told.keys()] };
    const lasting = changed.flatMap(({ frame, before, after }) => {
      if (frame.tree) this.trees.set(frame.frameId, frame.tree);
      const isAnswer = this.isListening && (hasSent || before.document.key === after.document.key);
      return isAnswer ? newMessages(before, after, how).map((text) => ({ frame, text })) : [];
    });
    const reported = this.takeAppeared(changed);
    const vanished = reported.filter(({ isShown }) => !isShown);
    const seen = this.latest.filter(({ isToast }) => isToast).map(({ text }) => text);
    for (const { frame, text } of [...vanished, ...lasting, ...reported]) {
      if (seen.some((other) => isSame(text, other))) continue;
      seen.push(text);
      this.told.set(gistOf(text), true);
      this.remember({ origin: frame.origin, text });
      this.tab.effects.add({ kind: "messages", url: frame.origin, text });
    }
  }

  private remember(message: Message): void {
    this.count++;
    this.latest = [...this.latest, message].slice(-MAX_APPEARED);
  }

  /** Whether a text that is still on show is a message is for the trees to say, unless it floats. */
  private takeAppeared(changed: TreeChange[]) {
    const treesOf = (frame: Frame) => changed.find((each) => each.frame === frame);
    const canJudge = ({ frame, floats }: Appeared) => floats || !frame.isOpen || treesOf(frame);
    const taken = this.appeared.filter(canJudge);
    this.appeared = this.appeared.filter((each) => !canJudge(each));
    return taken.flatMap((appeared) => {
      const { frame, floats } = appeared;
      const [trees, text] = [treesOf(frame), masked(appeared)];
      const isIn = (root?: TreeNode) => !!root && wordsOf(root).includes(gistOf(text));
      const [wasShown, isShown] = [isIn(trees?.before ?? frame.tree?.root), isIn(trees?.after)];
      const isMessage = this.told.has(gistOf(text)) || (!wasShown && (floats || !isShown));
      // A "Saving…" that has gone again was only on the way to the answer.
      if (!isShown && !floats && trailsOff(text)) return [];
      return isMessage && saysSomething(text, this.given) ? { frame, text, isShown } : [];
    });
  }

  private newTrees(): TreeChange[] {
    return this.tab.openFrames().flatMap((frame) => {
      const [before, after] = [this.trees.get(frame.frameId), frame.tree];
      const isNew = before && after && before !== after;
      return isNew ? { frame, before: before.root, after: after.root } : [];
    });
  }
}

/** It never passed through a tree, where a value is masked by the label before it. */
function masked({ text, label, frame }: Appeared): string {
  const start = label.length;
  const spans = findSecrets(label + text)
    .filter(({ end }) => end > start)
    .map((span) => ({ ...span, start: Math.max(span.start - start, 0), end: span.end - start }));
  const known = frame.masked.filter(
    ({ value, places }) => places.length && (value.length >= MAX_SPELLED_OUT || value === text),
  );
  return known.reduce((rest, { value }) => rest.replaceAll(value, MASK), maskSpans(text, spans));
}

/** One of the two may have the name of a button in it, or be cut short. */
function isSame(one: string, other: string): boolean {
  const [short = "", long = ""] = [one, other]
    .map(withoutSpace)
    .sort((a, b) => a.length - b.length);
  return (
    short !== "" && (long.startsWith(short) || (long.includes(short) && short.length >= MIN_SHARED))
  );
}

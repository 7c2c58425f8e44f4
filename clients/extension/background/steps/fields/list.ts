// Choosing in a list that a page builds itself: open it, search or scroll it, click the option,
// and see that the field shows it.

import { BridgeError } from "../../../protocol/errors.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { expectValue, fieldNow } from "../../engine/field-values.ts";
import { clickOn } from "../../engine/pointer.ts";
import { beginObserving, settle } from "../../engine/settle.ts";
import type { Control, Target } from "../../engine/targets/targets.ts";
import { recordFieldChange } from "../../engine/undo.ts";
import { Match, matcherFor } from "../../view/match.ts";
import type { TreeNode } from "../../view/nodes.ts";
import { matchingOptions, noSuchOption, pickOption, showsChoice } from "./options.ts";
import { isChosen, labelOf, Popup } from "./popup.ts";
import { leave, recordTextChange, textCheckFor, textFor } from "./text.ts";
import { replaceText } from "./typing.ts";

const SUGGESTION_TIMEOUT_MS = 1000;

const itself = (label: string) => label;

/** The list ends up with exactly these values. */
export async function chooseFromList(
  batch: Batch,
  target: Control,
  values: string[],
): Promise<void> {
  const list = new ListField(batch, target, await Popup.of(batch, target));
  const labels: string[] = [];
  for (const value of values) {
    const label = await list.find(value).catch(list.abandon);
    await list.choose(label).catch(list.abandon);
    labels.push(label);
  }
  await list.dropAllBut(labels, values);
  await list.verify(labels, values);
}

/** To `fill`, suggestions are an offer: an address line, say, also takes free text. */
export async function fillCombobox(batch: Batch, target: Control, value: string): Promise<void> {
  const { field } = target;
  const list = new ListField(batch, target, await Popup.of(batch, target));
  const found = await list.find(value, SUGGESTION_TIMEOUT_MS).catch((error: Error) => error);
  if (typeof found === "string") {
    await list.choose(found);
    return list.verify([found], [value]);
  }
  if (!isNoSingleMatch(found)) throw found;
  const check = textCheckFor(field, textFor(field, value), value);
  // At the end of a call the suggestions stay open, for the agent to pick from.
  if (batch.step.fields || batch.index < batch.steps.length - 1) {
    const baseline = await beginObserving(batch.tab);
    await leave(target);
    await settle(batch, baseline, "value");
    const now = await fieldNow(target);
    if (now && check(now) === "lost") throw found;
  }
  recordTextChange(batch, target);
  await expectValue(batch, target, check);
}

function isNoSingleMatch(error: unknown): boolean {
  return error instanceof BridgeError && /^(option_not_found|ambiguous_target)$/.test(error.code);
}

class ListField {
  /** What the field showed at first, and which of that its options mark as chosen. */
  private readonly shownBefore: string[];
  private readonly chosenBefore = new Set<string>();
  private readonly seen = new Set<string>();
  private dropped: string[] = [];
  private searched: Target | undefined;

  constructor(
    private readonly batch: Batch,
    private readonly target: Control,
    private readonly popup: Popup,
  ) {
    this.shownBefore = target.field.choices ?? [];
  }

  /** Brings the option on show, and gives its label. */
  async find(value: string, timeoutMs = this.batch.targetTimeoutMs / 2): Promise<string> {
    const { popup } = this;
    const isExact = (label: string) => matcherFor(value)(label) >= Match.exact;
    // Some lists leave out what is chosen already.
    const chip = (await this.chips()).find(({ text }) => isExact(text));
    if (chip) return chip.text;
    const offered = this.recordOptions(await popup.open());
    if (offered.some(isExact)) return pickOption(offered, itself, value);

    const box = value ? await popup.searchBox() : undefined;
    if (!box) {
      const label = pickOption(await popup.scrollTo(isExact), itself, value);
      await popup.scrollTo((other) => other === label);
      return label;
    }
    this.searched = box;
    await popup.search(box, value);
    // Until the list has changed, a partial match may be left from before the search.
    const answers = (labels: string[]) =>
      labels.some(isExact) ||
      (labels.join() !== offered.join() && matchingOptions(labels, itself, value).length > 0);
    const results = this.recordOptions(
      await popup.awaitOptions(timeoutMs, (options) => answers(options.map(labelOf))),
    );
    if (!matchingOptions(results, itself, value).length)
      throw noSuchOption(value, [...new Set([...results, ...offered])]);
    return pickOption(results, itself, value);
  }

  private recordOptions(options: TreeNode[]): string[] {
    for (const option of options) {
      const label = labelOf(option);
      // Many lists also mark the option under the keyboard as selected.
      if (!this.seen.has(label) && isChosen(option) && this.shownBefore.includes(label))
        this.chosenBefore.add(label);
      this.seen.add(label);
    }
    return options.map(labelOf);
  }

  /** A second click would take an option out of a multiple choice. */
  async choose(label: string): Promise<void> {
    const hasChip = (await this.chips()).some(({ text }) => text === label);
    const isTyped = this.target.field.kind === "text" && this.target.field.value === label;
    const isKept = this.chosenBefore.has(label) && !isTyped;
    if (!hasChip && !isKept) await this.popup.click(label);
  }

  async dropAllBut(labels: string[], values: string[]): Promise<void> {
    const { target, popup } = this;
    const isUnwanted = (text: string) =>
      this.shownBefore.includes(text) && !labels.includes(text) && !values.includes(text);
    const chips = await this.chips();
    // Any other button that removes something is the page's own, and may delete a whole record.
    const ours = chips.find(
      ({ text }) => !isUnwanted(text) && labels.some((label) => showsChoice([text], [], label)),
    );
    for (const { text, look } of chips) {
      if (look !== ours?.look || !isUnwanted(text)) continue;
      this.chosenBefore.add(text);
      const chip = (await this.chips()).find((other) => other.text === text);
      if (chip) await this.removeChip(chip.remover);
    }
    this.dropped = [...this.chosenBefore].filter(isUnwanted);
    for (const label of this.dropped) {
      if (!(await fieldNow(target))?.choices?.includes(label)) continue;
      await popup.click(await this.find(label));
    }
  }

  /** A chip may go at the press, before the click is whole. What is left is checked afterwards. */
  private async removeChip(remover: number): Promise<void> {
    const { batch, target } = this;
    const baseline = await beginObserving(batch.tab);
    await clickOn(batch, { ...target, id: remover }).catch(async (error) => {
      const wasPressed = error instanceof BridgeError && error.code === "outcome_unknown";
      if (!wasPressed || (await this.chips()).some((chip) => chip.remover === remover)) throw error;
    });
    await settle(batch, baseline, "change");
  }

  async verify(labels: string[], values: string[]): Promise<void> {
    const { batch, target, shownBefore } = this;
    await this.popup.close();
    // Text that was only searched for looks like a choice until the field is left.
    if (this.searched?.id === target.id) await leave(target);
    const typedBefore = target.field.kind === "text" ? target.field.value : "";
    const before = shownBefore.filter(
      (text) => text === typedBefore || this.seen.has(text) || this.chosenBefore.has(text),
    );
    const restore = (later: Batch, now: Control) => chooseFromList(later, now, before);
    recordFieldChange(batch, target, before.length ? restore : undefined);
    const otherTexts = [
      ...shownBefore.filter((text) => !values.includes(text)),
      ...[...this.seen].filter((label) => !labels.includes(label)),
    ];
    await expectValue(batch, target, ({ choices = [] }) => {
      const isHeld = (label: string) => showsChoice(choices, otherTexts, label);
      if (!labels.every(isHeld) || this.dropped.some((label) => choices.includes(label)))
        return "lost";
      return values.every((value) => choices.includes(value)) ? "as given" : "reformatted";
    });
  }

  /** Leaves the field as it was found, and passes the error on. */
  readonly abandon = async (error: unknown): Promise<never> => {
    const { batch, target, searched } = this;
    const isDisabled = error instanceof BridgeError && error.code === "target_disabled";
    if (!isDisabled && !isNoSingleMatch(error)) throw error;
    await this.popup.close(!!searched && searched.id !== target.id);
    if (searched?.id === target.id) {
      await leave(target);
      const now = await fieldNow(target);
      if (now && now.value !== target.field.value) {
        await target.frame.call("focus", now.id);
        await replaceText(batch, { ...target, id: now.id, field: now }, target.field.value);
        await leave(target);
      }
    }
    throw error;
  };

  private async chips() {
    return (await fieldNow(this.target)) ? this.target.frame.call("chipsOf", this.target.id) : [];
  }
}

// Choosing in a list that a page builds itself: open it, search or scroll it, click the option,
// and see that the field shows it.

import { BridgeError } from "../../../protocol/errors.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { expectValue, fieldNow } from "../../engine/field-values.ts";
import { clickOn } from "../../engine/pointer.ts";
import { beginObserving, settle } from "../../engine/settle.ts";
import type { Control, Target } from "../../engine/targets/targets.ts";
import { recordFieldChange } from "../../engine/undo.ts";
import { ignoreFrameGone } from "../../tab/frame.ts";
import type { TreeNode } from "../../view/nodes.ts";
import { Marks } from "./marks.ts";
import {
  isExactly,
  isNoSingleMatch,
  labelOf,
  matchingOptions,
  noSuchOption,
  partsOf,
  pickOption,
  showsChoice,
} from "./options.ts";
import { ANSWER_TIMEOUT_MS, isChosen, Popup } from "./popup.ts";
import { leave } from "./text.ts";
import { replaceText } from "./typing.ts";

/** The list ends up with exactly these values. */
export async function chooseFromList(
  batch: Batch,
  target: Control,
  values: string[],
): Promise<void> {
  const list = await ListField.of(batch, target);
  const labels: string[] = [];
  for (const value of values) {
    const label = await list.find(value).catch(list.abandon);
    await list.choose(label).catch(list.abandon);
    labels.push(label);
  }
  await list.dropAllBut(labels, values);
  await list.verify(labels, values);
}

export class ListField {
  /** What the field showed at first, and which options were chosen then. */
  private readonly shownBefore: string[];
  private readonly chosenBefore = new Set<string>();
  private readonly seen = new Set<string>();
  private dropped: string[] = [];
  private searched: Target | undefined;

  private constructor(
    private readonly batch: Batch,
    private readonly target: Control,
    readonly popup: Popup,
    private readonly marks: Marks,
  ) {
    this.shownBefore = target.field.choices ?? [];
  }

  static async of(batch: Batch, target: Control): Promise<ListField> {
    const [popup, marks] = await Promise.all([Popup.of(batch, target), Marks.of(batch, target)]);
    return new ListField(batch, target, popup, marks);
  }

  /** Brings the option on show, and gives its label. */
  async find(value: string, timeoutMs = this.batch.targetTimeoutMs / 2): Promise<string> {
    const { popup } = this;
    const isExact = isExactly(value);
    // Some lists leave out what is chosen already.
    const chip = (await this.chips()).find(({ text }) => isExact({ label: text }));
    if (chip) return chip.text;
    const offered = await this.record(await popup.open());
    if (offered.some(isExact)) return labelOf(pickOption(offered, value));

    const box = value ? await popup.searchBox() : undefined;
    if (!box) {
      const label = labelOf(pickOption(await this.record(await popup.scrollTo(isExact)), value));
      await this.record(await popup.scrollTo((other) => labelOf(other) === label));
      return label;
    }
    // Until the list has changed, a partial match may be left from before the search.
    const answers = (options: TreeNode[]) =>
      options.some(isExact) ||
      (options.map(labelOf).join() !== offered.map(labelOf).join() &&
        matchingOptions(options, value).length > 0);
    // A page that offers "Portland, Maine" may search by the city alone.
    for (const query of new Set([value, partsOf(value)[0] ?? value])) {
      const baseline = await popup.search(box, query);
      let results = await popup.awaitOptions(timeoutMs, answers);
      if (!answers(results))
        results = await popup.awaitAnswer(baseline, ANSWER_TIMEOUT_MS, answers);
      const label = await this.pickSuggestion(box, results, value);
      if (label !== undefined) return label;
    }
    throw noSuchOption(value, [...this.seen]);
  }

  /** `results` are what the page offers for the text in `box`. Gives nothing if none of them fits. */
  async pickSuggestion(box: Target, results: TreeNode[], value: string) {
    this.searched = box;
    await this.record(results);
    if (!matchingOptions(results, value).length) return undefined;
    return labelOf(pickOption(results, value, true));
  }

  private async record(options: TreeNode[]): Promise<TreeNode[]> {
    await this.marks.record(options);
    for (const option of options) {
      const label = labelOf(option);
      // Many lists also mark the option under the keyboard as selected.
      const isShown = isChosen(option) && this.shownBefore.includes(label);
      if (!this.seen.has(label) && (isShown || this.marks.wasChosen(label)))
        this.chosenBefore.add(label);
      this.seen.add(label);
    }
    return options;
  }

  /** A second click would take an option out of a multiple choice. */
  async choose(label: string): Promise<void> {
    const { popup, marks, target } = this;
    if ((await this.chips()).some(({ text }) => text === label)) return;
    const isTyped = target.field.kind === "text" && target.field.value === label;
    const isSure = marks.firstOf(label) === "checked" || this.shownBefore.includes(label);
    if (this.chosenBefore.has(label) && isSure && !isTyped) return;
    await popup.click(label);
    if (!marks.firstOf(label) || (await this.shows([label]))) return;
    // If the mark stood for a choice, the click has just taken that back.
    const isOnShow = (await this.record(await popup.options())).map(labelOf).includes(label);
    if (isOnShow && !(await marks.nowOf(label))) await popup.click(label);
  }

  /** Whether the field itself shows just these as chosen. One that left the page has done its job. */
  private async shows(labels: string[]): Promise<boolean> {
    const field = await fieldNow(this.target);
    if (!field) return true;
    const { choices = [] } = field;
    const shown =
      this.searched?.id === field.id ? choices.filter((text) => text !== field.value) : choices;
    const isShown = (label: string) => showsChoice(shown, [...this.seen], label);
    return labels.every(isShown) && !this.dropped.some((label) => shown.includes(label));
  }

  async dropAllBut(labels: string[], values: string[]): Promise<void> {
    const { target, popup, shownBefore, marks } = this;
    const isUnwanted = (text: string) => !labels.includes(text) && !values.includes(text);
    const isOld = (text: string) => shownBefore.includes(text) && isUnwanted(text);
    const chips = await this.chips();
    // Any other button that removes something is the page's own, and may delete a whole record.
    const ours = chips.find(
      ({ text }) => !isOld(text) && labels.some((label) => showsChoice([text], [], label)),
    );
    for (const { text, look } of chips) {
      if (look !== ours?.look || !isOld(text)) continue;
      this.chosenBefore.add(text);
      const chip = (await this.chips()).find((other) => other.text === text);
      if (chip) await this.removeChip(chip.remover);
    }
    await this.clearSearch(labels);
    this.dropped = [...this.chosenBefore].filter(isUnwanted);
    for (const label of this.dropped) {
      const isShown = (await fieldNow(target))?.choices?.includes(label);
      const mark = marks.firstOf(label);
      if (!isShown && mark !== "checked" && shownBefore.includes(label)) continue;
      // A list that has closed by itself took one choice in place of the other.
      if (!isShown && !(await popup.options()).length) continue;
      const found = await this.find(label);
      if (mark ? (await marks.nowOf(found)) === mark : isShown) await popup.click(found);
    }
  }

  /** In a list that has stayed open, the search hides other options that may be chosen. */
  private async clearSearch(labels: string[]): Promise<void> {
    const { popup, searched, marks } = this;
    if (!searched || !(await fieldNow(searched))?.value || !(await popup.options()).length) return;
    // Unless the option has a tick, the text in the field itself may by now be the choice.
    if (searched.id === this.target.id && (await marks.nowOf(labels.at(-1) ?? "")) !== "checked")
      return;
    const baseline = await popup.search(searched, "");
    await this.record(await popup.awaitAnswer(baseline, ANSWER_TIMEOUT_MS, () => false));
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
    const unapplied = !(await this.shows(labels));
    await this.popup.close({ unapplied });
    // Text that was only searched for looks like a choice until the field is left.
    if (this.searched?.id === target.id) await leave(target);
    const typedBefore = target.field.kind === "text" ? target.field.value : "";
    const named = shownBefore.filter((text) => text === typedBefore || this.seen.has(text));
    const before = [...new Set([...named, ...this.chosenBefore])];
    const restore = (later: Batch, now: Control) => chooseFromList(later, now, before);
    recordFieldChange(batch, target, before.length ? restore : undefined);
    const isInField = !unapplied || (await this.shows(labels));
    if (!isInField && (await this.marks.wereApplied(labels, this.dropped))) return;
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
    await this.popup.close({ wasSearchedInVain: !!searched && searched.id !== target.id });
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
    return (await this.target.frame.call("chipsOf", this.target.id).catch(ignoreFrameGone)) ?? [];
  }
}

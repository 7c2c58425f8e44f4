// Some pickers never show their choice in the field. They mark it on the option, and once they have
// closed, they show it somewhere nearby. This file gathers that evidence.

import type { Mark } from "../../../content/fields/pickers.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import type { Target } from "../../engine/targets/targets.ts";
import { ignoreFrameGone } from "../../tab/frame.ts";
import type { TreeNode } from "../../view/nodes.ts";
import { labelOf } from "./options.ts";
import { idsOf } from "./popup.ts";

export class Marks {
  /** By label: each option as it was last seen, and its mark when it was first seen. */
  private readonly options = new Map<string, TreeNode>();
  private readonly first = new Map<string, Mark | "none">();

  private constructor(
    private readonly batch: Batch,
    private readonly target: Target,
    private readonly textsBefore: string[],
    private readonly requestsBefore: number,
  ) {}

  static async of(batch: Batch, target: Target): Promise<Marks> {
    const texts = await target.frame.call("textsAround", target.id);
    return new Marks(batch, target, texts, batch.tab.traffic.requests);
  }

  async record(options: TreeNode[]): Promise<void> {
    const unseen = options.filter((option) => !this.first.has(labelOf(option)));
    for (const option of options) this.options.set(labelOf(option), option);
    const marks = await this.marksOf(unseen);
    for (const [index, option] of unseen.entries())
      this.first.set(labelOf(option), marks[index] ?? "none");
  }

  firstOf(label: string): Mark | undefined {
    const mark = this.first.get(label);
    return mark === "none" ? undefined : mark;
  }

  async nowOf(label: string): Promise<Mark | undefined> {
    const option = this.options.get(label);
    const [mark] = await this.marksOf(option ? [option] : []);
    return mark === "none" ? undefined : mark;
  }

  wasChosen(label: string): boolean {
    const mark = this.firstOf(label);
    return mark === "checked" || (!!mark && this.timesIn(this.textsBefore, label) > 0);
  }

  /** Call once the list has closed. */
  async wereApplied(chosen: string[], dropped: string[]): Promise<boolean> {
    const { frame, id } = this.target;
    const texts = await frame.call("textsAround", id).catch(ignoreFrameGone);
    if (!texts) return true;
    const gain = (label: string) =>
      this.timesIn(texts, label) - this.timesIn(this.textsBefore, label);
    const isShown = (label: string) =>
      gain(label) > 0 || (this.wasChosen(label) && this.timesIn(texts, label) > 0);
    const isGone = (label: string) => gain(label) < 0 || !this.timesIn(texts, label);
    if (chosen.every(isShown) && dropped.every(isGone)) return true;

    // A list that waits for a button of its own keeps its marks too, but does nothing on closing.
    const isAsBefore = !dropped.length && chosen.every((label) => this.wasChosen(label));
    const reacted =
      texts.join() !== this.textsBefore.join() ||
      this.batch.tab.traffic.requests > this.requestsBefore;
    const areChecked = async (labels: string[]) =>
      (await Promise.all(labels.map((label) => this.nowOf(label)))).map(
        (mark) => mark === "checked",
      );
    return (
      (isAsBefore || reacted) &&
      !(await areChecked(chosen)).includes(false) &&
      !(await areChecked(dropped)).includes(true)
    );
  }

  /** The page may show an option's title without the description under it. */
  private timesIn(texts: string[], label: string): number {
    const title = this.options.get(label)?.parts?.[0];
    return texts.filter((text) => text === label || text === title).length;
  }

  private async marksOf(options: TreeNode[]): Promise<(Mark | "none")[]> {
    if (!options.length) return [];
    return (await this.target.frame.call("marksOf", idsOf(options)).catch(ignoreFrameGone)) ?? [];
  }
}

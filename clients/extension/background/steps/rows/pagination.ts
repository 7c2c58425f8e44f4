// Turns to the next page of a table or a list, by a click like any other.

import type { Step } from "../../../protocol/generated.ts";
import { nextOf } from "../../../protocol/step-rules.ts";
import { textOf } from "../../../protocol/tree.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { withKeptValues } from "../../engine/kept-values.ts";
import { withLeaveGuard } from "../../engine/leave-guard.ts";
import { locate } from "../../engine/locate.ts";
import { awaitPendingWork, hasPendingWork } from "../../engine/settle.ts";
import { fingerprintOf } from "../../engine/targets/fingerprint.ts";
import {
  type Locator,
  locatorKey,
  matchesIn,
  nearMatches,
  type Target,
} from "../../engine/targets/targets.ts";
import { ignoring } from "../../lib/errors.ts";
import { closest, hasState } from "../../view/nodes.ts";

const LOAD_TIMEOUT_MS = 30_000;

/** `offered`: it could have been clicked. `unfinished`: what the click set off is not over. */
export type Turn = "clicked" | "unfinished" | "offered" | "absent" | "disabled";

export class Pager {
  private locator: Locator;
  /** The control as it was on the first page, which is what the person may have been shown. */
  private first: ReturnType<typeof fingerprintOf> | undefined;
  /** For a ref: which of the controls of its name it is. */
  private nth = 0;
  private shownBeforeClick = "";

  constructor(
    private readonly batch: Batch,
    private readonly step: Step,
    private readonly click: (batch: Batch, step: Step) => Promise<void>,
  ) {
    this.locator = nextOf(step);
  }

  /** Call before the page is touched, so that a refusal comes first. */
  async check(): Promise<void> {
    const { batch, locator } = this;
    const target = await locate(batch, locator, "control", "act").catch(async (error) => {
      ignoring("target_not_found")(error);
      // A list of one page has no such control, but a name that is nearly right is a mistake.
      const near = await nearMatches(await batch.snapshot("shape"), locator, "control");
      if (near.some(({ control }) => control)) throw error;
      return undefined;
    });
    this.first = target && fingerprintOf(target);
    if (!target || !locator.ref) return;
    // A ref does not outlast its page.
    const control = closest(target.node, (at) => at.control) ?? target.node;
    this.locator = { action: "click", role: control.role, name: control.name || undefined };
    const alike = await matchesIn(await batch.snapshot("shape"), this.locator, "control");
    this.nth = alike.indexOf(control) - alike.length;
  }

  async turn(mayClick: boolean): Promise<Turn> {
    const { batch } = this;
    const snapshot = await batch.snapshot();
    const matches = await matchesIn(snapshot, this.locator, "control");
    const controls = matches.filter((node) => closest(node, (at) => at.control));
    if (!matches.length || (this.first?.role === "link" && !controls.length)) return "absent";
    const locator = {
      ...this.locator,
      ...(this.nth && { nth: Math.max(0, matches.length + this.nth) }),
    };
    const target = await locate(batch, locator, "control", "read", true);
    if (hasState(target.node, "disabled") || (await target.frame.call("isDisabledById", target.id)))
      return "disabled";
    if (!mayClick) return "offered";
    this.extendApproval(locator, target);

    const { dialog, promptText } = this.step;
    const step = { ...locator, action: "click", dialog, promptText } as Step;
    const top = await batch.tab.enter(batch, "act");
    this.shownBeforeClick = await this.shown();
    const began = Date.now();
    const run = () => withKeptValues(batch, () => this.click(batch, step));
    await batch.withSubstep(step, () => withLeaveGuard(batch, step, top, run));
    batch.noEffect.delete(batch.index);
    await awaitPendingWork(batch, LOAD_TIMEOUT_MS, began);
    return hasPendingWork(batch, began) ? "unfinished" : "clicked";
  }

  /** Whether the page has shown anything else since the last click, if only for a moment. */
  async hasPageChanged(): Promise<boolean> {
    return (await this.shown()) !== this.shownBeforeClick;
  }

  private async shown(): Promise<string> {
    const { root } = await this.batch.snapshot();
    const { activity, dialogs } = this.batch.tab;
    activity.collectMessages();
    return `${activity.messages.count} ${dialogs.count} ${textOf([root])}`;
  }

  /** The person agreed to a click on each page. It is the same control, though its link moves on. */
  private extendApproval(locator: Locator, target: Target): void {
    const [first, now] = [this.first, fingerprintOf(target)];
    const originOf = (href: string) => URL.parse(href)?.origin;
    const isSame =
      first?.role === now.role &&
      first.name === now.name &&
      first.origins.join() === now.origins.join() &&
      originOf(first.href) === originOf(now.href);
    if (isSame)
      this.batch.approval?.fingerprints.get(this.batch.index)?.set(locatorKey(locator), now);
  }
}

// The options of a list that a page builds itself: finding them, and showing and hiding them.

import { BridgeError } from "../../../protocol/errors.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { fieldNow } from "../../engine/field-values.ts";
import { pressKey } from "../../engine/input/input.ts";
import { parseKey } from "../../engine/input/keys.ts";
import { withRetry } from "../../engine/locate.ts";
import { clickOn } from "../../engine/pointer.ts";
import { type Baseline, beginObserving, hasPendingWork, settle } from "../../engine/settle.ts";
import { ensureActionable } from "../../engine/targets/actionability.ts";
import type { Control, Target } from "../../engine/targets/targets.ts";
import { poll } from "../../lib/time.ts";
import { clip } from "../../privacy/clip.ts";
import { ignoreFrameGone } from "../../tab/frame.ts";
import { nodeById } from "../../tab/snapshot.ts";
import {
  findAll,
  hasState,
  isField,
  isInside,
  keyOf,
  ownTexts,
  proseOf,
  type TreeNode,
} from "../../view/nodes.ts";
import { labelOf } from "./options.ts";
import { typeText } from "./typing.ts";

const OPTION_ROLES = /^(option|menuitem|menuitemradio|menuitemcheckbox|treeitem)$/;
const OPENING_TIMEOUT_MS = 1000;
// A page draws an answer a moment after it has come.
const RENDER_MS = 150;
export const ANSWER_TIMEOUT_MS = 10_000;

export function isChosen(option: TreeNode): boolean {
  return hasState(option, "selected") || hasState(option, "checked");
}

export class Popup {
  readonly isAlwaysOpen: boolean;

  /** `known`: what was on the page before the list opened. */
  private constructor(
    private readonly batch: Batch,
    private readonly target: Control,
    private readonly known: Set<string>,
  ) {
    const { node } = target;
    this.isAlwaysOpen =
      node.role === "listbox" && findAll(node, ({ role }) => role === "option").length > 0;
  }

  static async of(batch: Batch, target: Control): Promise<Popup> {
    const { root } = await batch.snapshot("shape");
    const isOpen = hasState(target.node, "expanded");
    const known = findAll(root, (at) => !at.unseen && !(isOpen && OPTION_ROLES.test(at.role)));
    return new Popup(batch, target, new Set(known.map(keyOf)));
  }

  /** Those on show: in the list that the field names, or else whatever has appeared. */
  async options(): Promise<TreeNode[]> {
    const { frame, id } = this.target;
    if (!frame.isOpen) return [];
    const { root } = await this.batch.snapshot(this.target.field.maySuggest ? "shape" : "values");
    const onShow = (node: TreeNode) =>
      node.document.key === frame.key && node.id !== undefined && !node.unseen;
    const isNew = (node: TreeNode) => onShow(node) && !this.known.has(keyOf(node));
    const optionsIn = (list: TreeNode) =>
      findAll(list, (node) => OPTION_ROLES.test(node.role) && onShow(node));
    const own = nodeById(frame, id);
    const isApart = (node: TreeNode) => !(own && isInside(own, node));
    const rowsIn = (list: TreeNode, wanted: (node: TreeNode) => boolean) =>
      innermostRows(list, (node) => wanted(node) && isApart(node));

    const popups = (await frame.call("popupsOf", id).catch(ignoreFrameGone)) ?? [];
    const lists = popups.flatMap((popup) => nodeById(frame, popup) ?? []);
    // A closed combobox may show its choice as an option inside itself.
    const isItsValue = (node: TreeNode) =>
      own?.role === "combobox" &&
      this.target.field.expanded === false &&
      isChosen(node) &&
      !isNew(node);
    const inside = own ? optionsIn(own).filter((node) => !isItsValue(node)) : [];
    const stated = [...new Set([...inside, ...lists.flatMap(optionsIn)])];
    if (stated.length) return stated;
    const unmarked = lists.flatMap((list) => rowsIn(list, onShow));
    if (unmarked.length) return unmarked;
    // A list for screen readers alone stands beside the rows that a person sees.
    const beside = lists
      .flatMap((list) => (list.unseen && list.parent && isApart(list.parent) ? list.parent : []))
      .flatMap((around) => rowsIn(around, onShow));
    if (beside.length) return beside;
    const fresh = optionsIn(root).filter(isNew);
    if (this.target.field.maySuggest) {
      // Where a script listens on the whole list, that is the one control, or there is none.
      const controls = rowsIn(root, isNew).filter(({ control }) => control);
      const texts = findAll(root, (node) => isNew(node) && ownTexts(node).length > 0);
      const rows = fresh.length ? fresh : controls.length > 1 ? controls : texts;
      const attached = rows.length ? await frame.call("rowsAttachedTo", id, idsOf(rows)) : [];
      return rows.filter((row) => attached.includes(row.id as number));
    }
    if (fresh.length) return fresh;
    // Chips and buttons also appear when a choice is made.
    return (await fieldNow(this.target))?.expanded === false ? [] : rowsIn(root, isNew);
  }

  async open(): Promise<TreeNode[]> {
    const { batch, target } = this;
    const { frame, field } = target;
    if (await this.isOpen()) return this.options();
    const id = (await fieldNow(target))?.id ?? target.id;
    // Lists that open on the press of a button may take its release for a choice.
    if (field.kind === "list" && field.isCombobox && field.focusable) {
      await ensureActionable({ ...target, id }, true);
      await frame.call("focus", id);
      await this.press("Alt+ArrowDown");
    }
    if (!(await this.isOpen())) {
      const baseline = await withRetry(batch, {}, async () =>
        clickOn(batch, { ...target, id: await frame.call("openerOf", id) }),
      );
      await settle(batch, baseline, field.kind === "text" ? "value" : "change");
    }
    // A searchable list may stay empty until there is something to search for.
    const timeoutMs = (await this.searchBox()) ? 0 : OPENING_TIMEOUT_MS;
    return this.awaitOptions(timeoutMs, (options) => options.length > 0);
  }

  async awaitOptions(
    timeoutMs: number,
    suffice: (options: TreeNode[]) => boolean,
  ): Promise<TreeNode[]> {
    let options: TreeNode[] = [];
    await poll(timeoutMs, async () => {
      this.batch.assertRunning();
      options = await this.options();
      return suffice(options);
    });
    return options;
  }

  /** As `awaitOptions`, for as long as a timer or a request that began after `since` is under way. */
  async awaitAnswer(
    since: Baseline,
    timeoutMs: number,
    suffice: (options: TreeNode[]) => boolean,
  ): Promise<TreeNode[]> {
    const isIdle = () => !hasPendingWork(this.batch, since.at);
    const options = await this.awaitOptions(timeoutMs, (now) => suffice(now) || isIdle());
    if (suffice(options) || Date.now() - since.at < RENDER_MS) return options;
    return this.awaitOptions(RENDER_MS, suffice);
  }

  private async isOpen(): Promise<boolean> {
    if (this.isAlwaysOpen) return true;
    const field = await fieldNow(this.target);
    if (!field) return false;
    if (field.expanded) return true;
    return (await this.options()).some(({ role }) => OPTION_ROLES.test(role));
  }

  /** The field itself, or a search box that took the focus when the list opened. */
  async searchBox(): Promise<Target | undefined> {
    const { frame, node } = this.target;
    const own = await fieldNow(this.target);
    if (own?.kind === "text" && !own.readonly) return { ...this.target, id: own.id };
    const focused = await frame.call("focused");
    const field = focused && (await frame.call("inspect", focused.id));
    const isOurs = field && !this.known.has(keyOf({ ...node, id: field.id }));
    return isOurs && field.kind === "text" && !field.readonly
      ? { frame, id: field.id, node }
      : undefined;
  }

  async search(box: Target, text: string): Promise<Baseline> {
    const { batch } = this;
    const { frame, id } = box;
    const baseline = await beginObserving(batch.tab);
    await frame.call("focus", id);
    await frame.call("selectAll", id);
    // Older widgets search on a key press, not on input.
    const field = await frame.call("inspect", id);
    await typeText(batch, { ...box, field }, text.replace(/[\r\n]/g, " "), 1);
    await settle(batch, baseline, "value");
    return baseline;
  }

  /** A long list may hold only the options that are in view. Gives every option that it passed. */
  async scrollTo(isWanted: (option: TreeNode) => boolean): Promise<TreeNode[]> {
    const { batch, target } = this;
    const passed = new Map<string, TreeNode>();
    const end = Date.now() + batch.timeoutMs * 3;
    for (let isFirst = true; ; isFirst = false) {
      batch.assertRunning();
      const options = await this.options();
      for (const option of options) passed.set(labelOf(option), option);
      if (options.some(isWanted)) break;
      // The exact option may still lie ahead, so a partial match must not win.
      if (Date.now() > end) {
        throw new BridgeError(
          "option_not_found",
          `The list is too long to go through: ${passed.size} options were passed. Scroll it, and click the option.`,
        );
      }
      const baseline = await beginObserving(batch.tab);
      if (!(await target.frame.call("revealMoreOptions", idsOf(options), isFirst))) break;
      await settle(batch, baseline, "change");
    }
    return [...passed.values()];
  }

  async click(label: string): Promise<void> {
    const { batch, target } = this;
    const baseline = await withRetry(batch, {}, async () => {
      const node = (await this.options()).find((option) => labelOf(option) === label);
      if (!node)
        throw new BridgeError(
          "target_not_found",
          `The option "${clip(label, 60)}" left the list before it could be clicked.`,
        );
      return clickOn(batch, { frame: target.frame, id: node.id as number, node });
    });
    await target.frame.call("keepRefOf", target.id).catch(ignoreFrameGone);
    if (!(await settle(batch, baseline, "change"))) {
      throw new BridgeError(
        "value_not_kept",
        `The page did not react to the click on "${clip(label, 60)}".`,
      );
    }
  }

  /** Escape often discards a choice that is `unapplied`, which a click outside the list applies. */
  async close({ unapplied = false, wasSearchedInVain = false } = {}): Promise<void> {
    if (this.isAlwaysOpen) return;
    const { batch, target } = this;
    if (unapplied && (await this.options()).length) await this.clickOutside();
    if (!(await this.isSurelyOpen(wasSearchedInVain))) return;
    await this.press("Escape");
    const isExpanded = async () => (await fieldNow(target))?.expanded && this.isSurelyOpen();
    if (!unapplied && (await isExpanded())) await this.clickOutside();
    if (target.field.kind === "list" && (await isExpanded()))
      await settle(batch, await clickOn(batch, target), "change");
  }

  /** Otherwise Escape would close the dialog around it. */
  private async isSurelyOpen(mayBeEmpty = false): Promise<boolean> {
    const field = await fieldNow(this.target);
    if (!field || field.expanded === false) return false;
    if (mayBeEmpty && field.expanded) return true;
    return (await this.options()).some(({ role }) => field.expanded || OPTION_ROLES.test(role));
  }

  private async clickOutside(): Promise<void> {
    const { batch, target } = this;
    const baseline = await beginObserving(batch.tab);
    batch.markSent();
    await target.frame.call("clickOutside", target.id).catch(ignoreFrameGone);
    await settle(batch, baseline, "change");
  }

  private async press(key: string): Promise<void> {
    const { batch, target } = this;
    const baseline = await beginObserving(batch.tab);
    await pressKey(batch, { frame: target.frame, id: null }, parseKey(key));
    await settle(batch, baseline, "value");
  }
}

export function idsOf(nodes: TreeNode[]): number[] {
  return nodes.flatMap(({ id }) => id ?? []);
}

/** In a list without roles, the options are whatever has text and can be clicked. */
function innermostRows(list: TreeNode, wanted: (node: TreeNode) => boolean): TreeNode[] {
  const isRow = (node: TreeNode) =>
    !!(node.control || node.item) && !isField(node) && wanted(node) && !!proseOf(node, 1);
  return findAll(list, isRow).filter(
    (node) => !findAll(node, isRow).some((inner) => inner !== node && inner.control),
  );
}

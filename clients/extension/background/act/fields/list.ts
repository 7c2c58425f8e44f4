// Lists that a page builds itself: open it, search it if it can be searched, click the option.

import type { Field } from "../../../content/fields.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import { unlessGone } from "../../page/frame.ts";
import { nodeById } from "../../page/snapshot.ts";
import { poll } from "../../time.ts";
import { clip } from "../../view/clip.ts";
import { mention } from "../../view/describe.ts";
import { Match, matcherFor } from "../../view/match.ts";
import {
  closest,
  findAll,
  has,
  isField,
  isInside,
  keyOf,
  proseOf,
  type TreeNode,
} from "../../view/nodes.ts";
import type { Batch } from "../batch.ts";
import { deliver } from "../input.ts";
import { parseKey, strokeFor } from "../keys.ts";
import { beginWatch, settle } from "../settle.ts";
import { clickOn } from "../steps/click.ts";
import { patiently, type Target } from "../targets.ts";
import { noteChange } from "../undo.ts";
import { matchingOptions, noSuchOption, pickOption } from "./options.ts";
import { expectText, replaceText } from "./text.ts";

const OPTION_ROLES = /^(option|menuitem|menuitemradio|menuitemcheckbox|treeitem)$/;
const MOST_SCROLLS = 200;
const SLOWEST_DISPLAY_MS = 500;

export async function chooseFromList(
  batch: Batch,
  target: Target,
  field: Field,
  values: string[],
): Promise<void> {
  const list = new List(batch, target, field);
  const before = await list.start();
  const chosen: string[] = [];
  for (const value of values) chosen.push(await list.choose(value));
  await list.finish(chosen);
  const reversible = before.length > 0;
  noteChange(
    batch,
    reversible ? (later) => chooseFromList(later, target, field, before) : undefined,
  );
}

function labelOf(option: TreeNode): string {
  return option.name || proseOf(option, 200);
}

function isChosen(option: TreeNode): boolean {
  return has(option, "selected") || has(option, "checked");
}

class List {
  /** What was on the page before we opened the list. */
  private known = new Set<string>();
  private readonly isAlwaysOpen: boolean;
  private keptAsText = false;

  constructor(
    private readonly batch: Batch,
    private readonly target: Target,
    private readonly field: Field,
  ) {
    this.isAlwaysOpen =
      target.node.role === "listbox" &&
      findAll(target.node, ({ role }) => role === "option").length > 0;
  }

  /** Gives what is chosen now, as far as the list shows it. */
  async start(): Promise<string[]> {
    const { root } = await this.batch.snapshot("shape");
    const isOpen = has(this.target.node, "expanded");
    this.known = new Set(
      findAll(root, (node) => !(isOpen && OPTION_ROLES.test(node.role)) && !node.unseen).map(keyOf),
    );
    if (this.isAlwaysOpen) return (await this.options()).filter(isChosen).map(labelOf);
    return this.field.value ? [this.field.value] : [];
  }

  /** Gives the label of the option that it chose. */
  async choose(value: string): Promise<string> {
    const { batch } = this;
    const exact = (options: TreeNode[]) =>
      matchingOptions(options, labelOf, value, Match.exact).length > 0;
    let options = await this.open();
    const offered = options.map(labelOf);
    const searchBox = exact(options) ? undefined : await this.searchBox();
    if (searchBox) {
      await this.search(searchBox, value);
      await poll(batch.step.fields ? SLOWEST_DISPLAY_MS : batch.patienceMs / 2, async () => {
        options = await this.options();
        return matchingOptions(options, labelOf, value).length;
      });
    } else if (!exact(options)) {
      options = await this.scrollUntil(exact, options);
    }
    // In `fields`, suggestions are an offer: a search box or an address line also takes free text.
    const matches = matchingOptions(options, labelOf, value);
    if (batch.step.fields && searchBox?.id === this.target.id && !matches.length)
      return this.keepText(value, offered);
    if (matches.length !== 1) await this.abandon(searchBox);
    if (!matches.length) throw noSuchOption(value, offered.length ? offered : options.map(labelOf));
    const option = pickOption(options, labelOf, value);
    const label = labelOf(option);
    // A second click would take it out of a multiple choice.
    const isKept =
      isChosen(option) && (this.isAlwaysOpen || (!searchBox && (await this.shows(label))));
    if (!isKept) await this.clickOption(label);
    return label;
  }

  async finish(labels: string[]): Promise<void> {
    if (this.keptAsText) return;
    if (this.isAlwaysOpen) {
      const unwanted = (await this.options()).filter(
        (option) => isChosen(option) && !labels.includes(labelOf(option)),
      );
      for (const option of unwanted) await this.clickOption(labelOf(option));
    } else {
      await this.close();
    }
    let missing: string | undefined;
    await poll(SLOWEST_DISPLAY_MS, async () => {
      missing = undefined;
      for (const label of labels) if (!(await this.shows(label))) missing = label;
      return missing === undefined;
    });
    if (missing !== undefined) {
      throw new BridgeError(
        "value_not_kept",
        `"${clip(missing, 60)}" was clicked, but ${mention(this.target.node)} does not show it as chosen.`,
      );
    }
  }

  private async options(): Promise<TreeNode[]> {
    const { frame, id } = this.target;
    const { root } = await this.batch.snapshot();
    const onShow = (node: TreeNode) =>
      node.document.key === frame.key && node.id !== undefined && !node.unseen;
    const optionsIn = (node: TreeNode) =>
      findAll(node, (at) => OPTION_ROLES.test(at.role) && onShow(at));
    const popups = [id, ...((await frame.call("popupsOf", id).catch(unlessGone)) ?? [])];
    const stated = [
      ...new Set(popups.flatMap((popup) => nodeById(frame, popup) ?? []).flatMap(optionsIn)),
    ];
    if (stated.length) return stated;
    const isNew = (node: TreeNode) => onShow(node) && !this.known.has(keyOf(node));
    const fresh = optionsIn(root).filter(isNew);
    if (fresh.length) return fresh;
    // A list without roles is whatever appeared and can be clicked.
    const own = nodeById(frame, id);
    const looksLikeOption = (node: TreeNode) =>
      isNew(node) &&
      !isField(node) &&
      (node.control || node.item) &&
      !!labelOf(node) &&
      !(own && isInside(own, node));
    const loose = findAll(root, looksLikeOption);
    return loose.filter(
      (node) => !findAll(node, looksLikeOption).some((inner) => inner !== node && inner.control),
    );
  }

  private async open(): Promise<TreeNode[]> {
    const options = await this.options();
    if (options.some(({ role }) => OPTION_ROLES.test(role))) return options;
    const { batch, target } = this;
    const since = await patiently(batch, {}, async () => {
      const opener = await target.frame.call("openerOf", target.id);
      return clickOn(batch, { ...target, id: opener });
    });
    await settle(batch, since, this.field.kind === "text" ? "value" : "change");
    return this.options();
  }

  /** The field itself, or a search box that took the focus when the list opened. */
  private async searchBox(): Promise<Target | undefined> {
    const { frame, node } = this.target;
    if (this.field.kind === "text" && !this.field.readonly) return this.target;
    const focused = await frame.call("focused");
    const field = focused && (await frame.call("inspect", focused.id));
    const isOurs = field && !this.known.has(keyOf({ ...node, id: field.id }));
    return isOurs && field.kind === "text" && !field.readonly
      ? { frame, id: field.id, node }
      : undefined;
  }

  private async search(box: Target, text: string): Promise<void> {
    const { batch } = this;
    const since = await beginWatch(batch.tab);
    const characters = [...text.replace(/[\r\n]/g, " ")];
    const last = characters.pop();
    await replaceText(batch, box, await box.frame.call("inspect", box.id), characters.join(""));
    // Older widgets search on a key press, not on input.
    if (last)
      await deliver(batch, box, "keydown", (input) => input.key(box.frame, strokeFor(last)));
    await settle(batch, since, "value");
  }

  /** A long list may hold only the options that are in view. */
  private async scrollUntil(
    found: (options: TreeNode[]) => boolean,
    first: TreeNode[],
  ): Promise<TreeNode[]> {
    const { batch, target } = this;
    const scroller = closest(first[0], (node) => node.totalRows)?.id;
    let options = first;
    const end = Date.now() + batch.timeoutMs * 2;
    for (
      let page = 0;
      scroller !== undefined && page < MOST_SCROLLS && !found(options) && Date.now() < end;
      page++
    ) {
      const since = await beginWatch(batch.tab);
      if (!(await target.frame.call("scrollPage", scroller, page ? "down" : "top")) && page) break;
      await settle(batch, since, "value");
      options = await this.options();
    }
    return options;
  }

  private async clickOption(label: string): Promise<void> {
    const { batch, target } = this;
    const since = await patiently(batch, {}, async () => {
      const node = (await this.options()).find((option) => labelOf(option) === label);
      if (!node)
        throw new BridgeError(
          "target_not_found",
          `The option "${clip(label, 60)}" left the list before it could be clicked.`,
        );
      return clickOn(batch, { frame: target.frame, id: node.id as number, node });
    });
    if (!(await settle(batch, since, "change"))) {
      throw new BridgeError(
        "value_not_kept",
        `The page did not react to the click on "${clip(label, 60)}".`,
      );
    }
  }

  private async shows(label: string): Promise<boolean> {
    if (this.isAlwaysOpen)
      return (await this.options()).some((option) => isChosen(option) && labelOf(option) === label);
    const shown = await this.target.frame
      .call("shownChoice", this.target.id)
      .catch(() => undefined);
    // The field left the page, as when choosing navigates or swaps it for a summary.
    if (shown === undefined) return true;
    // An option often says more than the field shows of it afterwards.
    const isPartOfLabel = (text: string) =>
      text.length > 1 && text !== this.field.value && matcherFor(text)(label) >= Match.words;
    return shown.some((text) => matcherFor(label)(text) >= Match.words || isPartOfLabel(text));
  }

  private async keepText(value: string, offered: string[]): Promise<string> {
    const { batch, target } = this;
    const since = await beginWatch(batch.tab);
    await target.frame.call("blur", target.id);
    await settle(batch, since, "value");
    if ((await target.frame.call("inspect", target.id)).value !== value)
      throw noSuchOption(value, offered);
    await expectText(batch, target, value);
    this.keptAsText = true;
    return value;
  }

  private async abandon(searchBox: Target | undefined): Promise<void> {
    if (searchBox) {
      const original = searchBox.id === this.target.id ? this.field.value : "";
      await replaceText(
        this.batch,
        searchBox,
        await searchBox.frame.call("inspect", searchBox.id),
        original,
      );
    }
    if (!this.isAlwaysOpen) await this.close();
  }

  /** Only while the list is open: otherwise Escape would close the dialog around it. */
  private async close(): Promise<void> {
    const { batch } = this;
    const { frame, id } = this.target;
    if (!frame.isOpen) return;
    const options = await this.options().catch(() => []);
    const own = nodeById(frame, id);
    if (!own || has(own, "collapsed") || !options.some(({ role }) => OPTION_ROLES.test(role)))
      return;
    const since = await beginWatch(batch.tab);
    await deliver(batch, { frame, id: null }, "keydown", (input) =>
      input.key(frame, parseKey("Escape")),
    );
    await settle(batch, since, "value");
  }
}

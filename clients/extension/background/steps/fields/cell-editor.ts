// The editor that a grid opens in or over a cell: opening it, finding it and closing it.

import { BridgeError } from "../../../protocol/errors.ts";
import type { Box } from "../../../protocol/tree.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { pressKey } from "../../engine/input/input.ts";
import { parseKey } from "../../engine/input/keys.ts";
import { clickOn } from "../../engine/pointer.ts";
import { beginObserving, settle } from "../../engine/settle.ts";
import type { Control } from "../../engine/targets/targets.ts";
import { ignoring } from "../../lib/errors.ts";
import { poll } from "../../lib/time.ts";
import { type Frame, ignoreFrameGone } from "../../tab/frame.ts";
import { nodeById } from "../../tab/snapshot.ts";
import {
  closest,
  findAll,
  isField,
  keyOf,
  ownTexts,
  type TreeNode,
  topModal,
} from "../../view/nodes.ts";
import { cellText } from "../../view/table.ts";
import type { TrackedCell } from "./tracked-cell.ts";

// A grid may load its editor, and describes its canvas a moment after it has drawn it.
const OPENING_TIMEOUT_MS = 300;
const CANVAS_TIMEOUT_MS = 3000;
const DESCRIPTION_LAG_MS = 300;
const CLOSING_TIMEOUT_MS = 300;

export function isOnCanvas(cell: TreeNode): boolean {
  return !!closest(cell, ({ role }) => role === "canvas");
}

export async function fieldIn(frame: Frame, cell: TreeNode): Promise<Control | undefined> {
  const fields = findAll(cell, isField);
  const shown = fields.filter(({ unseen }) => !unseen);
  const node = shown.find(({ focused }) => focused) ?? shown[0];
  return node && controlOf(frame, node);
}

async function controlOf(frame: Frame, node: TreeNode): Promise<Control> {
  const field = await frame.call("inspect", node.id as number);
  return { frame, id: field.id, node, field };
}

export class CellEditor {
  /** What was on show before the editor opened. */
  private readonly known: Set<string>;
  private readonly modal: TreeNode | undefined;

  constructor(
    private readonly batch: Batch,
    private readonly frame: Frame,
    private readonly tracked: TrackedCell,
    cell: TreeNode,
  ) {
    const root = closest(cell, ({ parent }) => !parent) as TreeNode;
    this.known = new Set(findAll(root, ({ unseen }) => !unseen).map(keyOf));
    this.modal = topModal(root);
  }

  /** Gives nothing if the cell changed without an editor, as a tick may. */
  async open(first: TreeNode): Promise<Control | undefined> {
    const { tracked } = this;
    const timeoutMs = isOnCanvas(first) ? CANVAS_TIMEOUT_MS : OPENING_TIMEOUT_MS;
    let cell: TreeNode | undefined = first;
    for (const gesture of this.gesturesFor(first)) {
      await gesture(cell);
      let editor: Control | undefined;
      await poll(timeoutMs, async () => {
        cell = await tracked.now();
        editor = cell && (await this.find(cell));
        return editor ?? (!cell || cellText(cell) !== tracked.textBefore);
      });
      if (editor) return editor;
      if (!cell || (await this.hasNewModal())) {
        const cause = "opened no editor, and the page changed. Nothing was typed. Observe.";
        throw new BridgeError("unsupported_action", `${tracked.name} ${cause}`);
      }
      if (cellText(cell) !== tracked.textBefore) return undefined;
    }
    throw new BridgeError("target_readonly", `${tracked.name} opens no editor.`);
  }

  private gesturesFor(cell: TreeNode): ((cell: TreeNode) => Promise<unknown>)[] {
    const { batch, frame } = this;
    const pointer = (kind: "click" | "double_click") => async (node: TreeNode) => {
      const clicking = clickOn(batch, { frame, id: node.id as number, node }, kind);
      // An editor that opens at the press takes the place of what was pressed.
      const baseline = await clicking.catch(ignoring("outcome_unknown"));
      if (baseline) await settle(batch, baseline, "value");
    };
    const key = (name: string) => async (node: TreeNode) => {
      if (await this.select(node)) await this.press(node.id as number, name);
    };
    // A canvas that is drawn anew loses its selection, and the key with it.
    if (isOnCanvas(cell)) return [key("Enter"), key("Enter")];
    // A click on the cell would be one on its link or button.
    const holdsCommand = findAll(cell, ({ role }) => role === "link" || role === "button").length;
    return holdsCommand ? [key("F2")] : [pointer("click"), pointer("double_click"), key("F2")];
  }

  /** Gives whether a key would now go to this cell. */
  private async select(cell: TreeNode): Promise<boolean> {
    const { batch, frame } = this;
    const id = cell.id as number;
    batch.markSent();
    if ((await frame.call("focus", id).catch(ignoring("target_obscured"))) === undefined)
      return false;
    if (!isOnCanvas(cell)) return (await frame.call("focused"))?.id === id;
    // A canvas that gets the focus for the first time selects its first cell.
    const isSelected = async () => {
      if (await this.staysSelected(id)) return true;
      await frame.call("focus", id);
    };
    if (await poll(CANVAS_TIMEOUT_MS, isSelected)) return true;
    const cause =
      "is drawn on a canvas, which does not say that it is selected. Click it by x and y.";
    throw new BridgeError("unsupported_action", `${this.tracked.name} ${cause}`);
  }

  private async staysSelected(id: number): Promise<boolean> {
    const isUnselected = async () => !(await this.frame.call("cellSigns", id)).selected;
    return !(await poll(DESCRIPTION_LAG_MS, isUnselected));
  }

  /** In the cell, or else a new field that has the focus and lies over the cell. */
  private async find(cell: TreeNode): Promise<Control | undefined> {
    const { frame } = this;
    const inside = await fieldIn(frame, cell);
    if (inside) return inside;
    const node = nodeById(frame, (await frame.call("focused"))?.id ?? 0);
    if (!node || !isField(node) || !this.isNew(node) || (await this.hasNewModal()))
      return undefined;
    // It is the editor of another cell.
    if (
      closest(node, (at) => at.parent?.role === "row" && at.parent.parent === cell.parent?.parent)
    )
      return undefined;
    if (isOnCanvas(cell) && !(await this.staysSelected(cell.id as number))) return undefined;
    const area = closest(cell, ({ role }) => role === "canvas") ?? cell;
    const [own, other] = await Promise.all([
      frame.call("boxOf", area.id as number),
      frame.call("boxOf", node.id as number),
    ]);
    return overlaps(own, other) ? controlOf(frame, node) : undefined;
  }

  private isNew(node: TreeNode): boolean {
    return !node.unseen && !this.known.has(keyOf(node));
  }

  private async hasNewModal(): Promise<boolean> {
    const modal = topModal((await this.batch.snapshot("shape")).root);
    return !!modal && modal.id !== this.modal?.id;
  }

  /** Those of a list that came up with the editor. */
  async options(): Promise<TreeNode[]> {
    const { root } = await this.batch.snapshot("shape");
    const isOption = (node: TreeNode) =>
      // Without the debugger, nothing shows that a script listens on the items.
      (/^(option|menuitem|clickable)$/.test(node.role) ||
        (node.item && ownTexts(node).length > 0)) &&
      !!node.children &&
      this.isNew(node) &&
      !closest(node, ({ role }) => role === "row");
    return findAll(root, isOption);
  }

  async isOpen({ id }: Control): Promise<boolean> {
    await this.batch.snapshot("shape");
    const node = nodeById(this.frame, id);
    return !!node && !node.unseen;
  }

  /** Gives whether the editor closed. */
  async commit(editor: Control): Promise<boolean> {
    const hasClosed = () => poll(CLOSING_TIMEOUT_MS, async () => !(await this.isOpen(editor)));
    if (!(await this.isOpen(editor))) return true;
    await this.frame.call("focus", editor.id);
    await this.press(editor.id, "Enter");
    if (await hasClosed()) return true;
    await this.frame.call("blur", editor.id).catch(ignoreFrameGone);
    return hasClosed();
  }

  async cancel(editor: Control): Promise<void> {
    // The first may close only its list.
    for (let presses = 0; presses < 2 && (await this.isOpen(editor)); presses++) {
      await this.frame.call("focus", editor.id);
      await this.press(editor.id, "Escape");
    }
  }

  /** Without its text, Enter neither sends a form around the grid nor begins a line. */
  private async press(id: number, key: string): Promise<void> {
    const { batch, frame } = this;
    const baseline = await beginObserving(batch.tab);
    const focused = await frame.call("focused");
    await pressKey(batch, { frame, id: focused?.id ?? id }, { ...parseKey(key), text: undefined });
    await settle(batch, baseline, "value");
  }
}

/** Not by a shared edge, as the editor of the next cell would. */
function overlaps(cell: Box, editor: Box): boolean {
  const isInColumn = editor.x < cell.x + cell.width - 2 && editor.x + editor.width > cell.x + 2;
  return isInColumn && editor.y < cell.y + cell.height - 2 && editor.y + editor.height > cell.y + 2;
}

// Draws on a capture. All boxes are in CSS pixels from the viewport's corner, as steps take them.

import { LIMITS } from "../../../protocol/generated.ts";
import type { Box } from "../../../protocol/tree.ts";
import type { Capture } from "./capture.ts";

const GRID_STEPS = [10, 20, 50, 100, 200, 500, 1000];
const MIN_CELL_WIDTH = 70;
const LABEL_HEIGHT = 14;
const MARK_COLOR = "#d4006a";
// Base64 adds a third, sealing another, and the answer has to fit one frame.
const MAX_BYTES = LIMITS.FRAME_BYTES * 0.55;

export class Picture {
  readonly size: { width: number; height: number };
  private readonly context: OffscreenCanvasRenderingContext2D;

  constructor(
    capture: Capture,
    private readonly area: Box,
    readonly scale: number,
  ) {
    const pixels = (length: number) =>
      Math.min(LIMITS.SCREENSHOT_PIXELS, Math.max(1, Math.round(length * scale)));
    this.size = { width: pixels(area.width), height: pixels(area.height) };
    const canvas = new OffscreenCanvas(this.size.width, this.size.height);
    this.context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
    this.context.imageSmoothingQuality = "high";
    this.context.drawImage(capture.bitmap, ...this.toPixels(capture.area));
    capture.bitmap.close();
    this.context.font = "bold 12px sans-serif";
    this.context.textBaseline = "top";
  }

  shows({ x, y, width, height }: Box): boolean {
    const { area } = this;
    const overlapsInX = x < area.x + area.width && x + width > area.x;
    return overlapsInX && y < area.y + area.height && y + height > area.y;
  }

  mask(boxes: Box[]): void {
    const { context } = this;
    context.fillStyle = "#888";
    for (const box of boxes) {
      const [x, y, width, height] = this.toPixels(box);
      context.fillRect(Math.floor(x), Math.floor(y), Math.ceil(width) + 1, Math.ceil(height) + 1);
    }
  }

  drawGrid(): void {
    const { area, scale, size, context } = this;
    const step = GRID_STEPS.find((candidate) => candidate * scale >= MIN_CELL_WIDTH) ?? 2000;
    const ticks = (from: number, length: number) => {
      const first = Math.floor(from / step) + 1;
      return Array.from({ length: Math.ceil(length / step) }, (_, index) => (first + index) * step);
    };
    for (const x of ticks(area.x, area.width)) {
      context.fillStyle = `${MARK_COLOR}66`;
      context.fillRect(Math.round((x - area.x) * scale), 0, 1, size.height);
      this.label(String(x), (x - area.x) * scale + 1, 0);
    }
    for (const y of ticks(area.y, area.height)) {
      context.fillStyle = `${MARK_COLOR}66`;
      context.fillRect(0, Math.round((y - area.y) * scale), size.width, 1);
      this.label(String(y), 0, (y - area.y) * scale + 1);
    }
  }

  drawMarks(marks: [string, Box][]): void {
    this.context.strokeStyle = MARK_COLOR;
    for (const [, box] of marks) this.context.strokeRect(...this.toPixels(box));
    for (const [ref, box] of marks) {
      const [x, y] = this.toPixels(box);
      this.label(ref, Math.max(0, x), Math.max(0, y - LABEL_HEIGHT + 2));
    }
  }

  /** PNG keeps text sharp. A photograph that is too large that way becomes a JPEG. */
  async encode(): Promise<File> {
    let blob = await this.context.canvas.convertToBlob({ type: "image/png" });
    for (let quality = 0.85; blob.size > MAX_BYTES && quality > 0; quality -= 0.2) {
      blob = await this.context.canvas.convertToBlob({ type: "image/jpeg", quality });
    }
    const name = `screenshot.${blob.type === "image/png" ? "png" : "jpg"}`;
    return new File([blob], name, { type: blob.type });
  }

  private label(text: string, x: number, y: number): void {
    this.context.fillStyle = MARK_COLOR;
    this.context.fillRect(x, y, this.context.measureText(text).width + 4, LABEL_HEIGHT);
    this.context.fillStyle = "#fff";
    this.context.fillText(text, x + 2, y + 1);
  }

  private toPixels({ x, y, width, height }: Box): [number, number, number, number] {
    const { area, scale } = this;
    return [(x - area.x) * scale, (y - area.y) * scale, width * scale, height * scale];
  }
}

// Draws on a capture. All boxes are in CSS pixels from the viewport's corner, as steps take them.

import { toBase64 } from "../../../protocol/base64.ts";
import { LIMITS, type ScreenshotImage } from "../../../protocol/generated.ts";
import type { Box } from "../../../protocol/tree.ts";
import type { Capture } from "./capture.ts";

const GRID_STEPS = [10, 20, 50, 100, 200, 500, 1000];
const NARROWEST_CELL = 70;
const LABEL_HEIGHT = 14;
const INK = "#d4006a";
// Base64 adds a third, sealing another, and the answer has to fit one frame.
const MOST_BYTES = LIMITS.FRAME_BYTES * 0.55;

export class Picture {
  readonly size: { width: number; height: number };
  private readonly pen: OffscreenCanvasRenderingContext2D;

  constructor(
    capture: Capture,
    private readonly area: Box,
    readonly scale: number,
  ) {
    const pixels = (length: number) =>
      Math.min(LIMITS.SCREENSHOT_PIXELS, Math.max(1, Math.round(length * scale)));
    this.size = { width: pixels(area.width), height: pixels(area.height) };
    this.pen = new OffscreenCanvas(this.size.width, this.size.height).getContext(
      "2d",
    ) as OffscreenCanvasRenderingContext2D;
    this.pen.imageSmoothingQuality = "high";
    this.pen.drawImage(capture.bitmap, ...this.place(capture.area));
    capture.bitmap.close();
    this.pen.font = "bold 12px sans-serif";
    this.pen.textBaseline = "top";
  }

  shows({ x, y, width, height }: Box): boolean {
    const { area } = this;
    return (
      x < area.x + area.width &&
      x + width > area.x &&
      y < area.y + area.height &&
      y + height > area.y
    );
  }

  mask(boxes: Box[]): void {
    this.pen.fillStyle = "#888";
    for (const box of boxes) {
      const [x, y, width, height] = this.place(box);
      this.pen.fillRect(Math.floor(x), Math.floor(y), Math.ceil(width) + 1, Math.ceil(height) + 1);
    }
  }

  drawGrid(): void {
    const { area, scale, size, pen } = this;
    const step = GRID_STEPS.find((candidate) => candidate * scale >= NARROWEST_CELL) ?? 2000;
    const ticks = (from: number, length: number) => {
      const first = Math.floor(from / step) + 1;
      return Array.from({ length: Math.ceil(length / step) }, (_, index) => (first + index) * step);
    };
    for (const x of ticks(area.x, area.width)) {
      pen.fillStyle = `${INK}66`;
      pen.fillRect(Math.round((x - area.x) * scale), 0, 1, size.height);
      this.label(String(x), (x - area.x) * scale + 1, 0);
    }
    for (const y of ticks(area.y, area.height)) {
      pen.fillStyle = `${INK}66`;
      pen.fillRect(0, Math.round((y - area.y) * scale), size.width, 1);
      this.label(String(y), 0, (y - area.y) * scale + 1);
    }
  }

  drawMarks(marks: [string, Box][]): void {
    this.pen.strokeStyle = INK;
    for (const [, box] of marks) this.pen.strokeRect(...this.place(box));
    for (const [ref, box] of marks) {
      const [x, y] = this.place(box);
      this.label(ref, Math.max(0, x), Math.max(0, y - LABEL_HEIGHT + 2));
    }
  }

  /** PNG keeps text sharp. A photograph that is too large that way becomes a JPEG. */
  async encode(): Promise<ScreenshotImage> {
    let blob = await this.pen.canvas.convertToBlob({ type: "image/png" });
    for (let quality = 0.85; blob.size > MOST_BYTES && quality > 0; quality -= 0.2) {
      blob = await this.pen.canvas.convertToBlob({ type: "image/jpeg", quality });
    }
    return {
      mimeType: blob.type as ScreenshotImage["mimeType"],
      base64: toBase64(new Uint8Array(await blob.arrayBuffer())),
    };
  }

  private label(text: string, x: number, y: number): void {
    this.pen.fillStyle = INK;
    this.pen.fillRect(x, y, this.pen.measureText(text).width + 4, LABEL_HEIGHT);
    this.pen.fillStyle = "#fff";
    this.pen.fillText(text, x + 2, y + 1);
  }

  private place({ x, y, width, height }: Box): [number, number, number, number] {
    const { area, scale } = this;
    return [(x - area.x) * scale, (y - area.y) * scale, width * scale, height * scale];
  }
}

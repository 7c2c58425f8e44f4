// Fits the prompt window to its question, and explains Chromium's debugging bar while that is in it.
//
// Chromium puts the bar above every tab in every kind of window, and closing it detaches the
// debugger. Only the toolbar popup and the side panel go without, but the first takes the keyboard
// and the second needs a click. See test_the_debugging_bar_is_explained_and_hides_nothing.

import { PROMPT_WIDTH } from "../protocol/prompts.ts";
import { byId } from "./dom.ts";
import { restartGuard } from "./prompt-guard.ts";

const SCREEN_MARGIN = 16;
const RESIZE_SETTLES_MS = 100;
// Taller than a title bar alone.
const FRAME_WITH_BAR = 48;

let timer: ReturnType<typeof setTimeout> | undefined;
let isFitDue = false;

export function keepWindowFitted(): void {
  new ResizeObserver(() => adjustSoon(true)).observe(document.body);
  addEventListener("resize", () => adjustSoon(innerHeight < document.body.offsetHeight));
}

/** During a resize, the inner and outer heights disagree. */
function adjustSoon(needsFit: boolean): void {
  isFitDue ||= needsFit;
  clearTimeout(timer);
  timer = setTimeout(adjust, RESIZE_SETTLES_MS);
}

async function adjust(): Promise<void> {
  if (byId("question").hidden) return;
  // The page's sizes are zoomed, and the window's are not.
  const zoom = (await chrome.tabs.getZoom((await chrome.tabs.getCurrent())?.id)) || 1;
  const frame = await chrome.windows.getCurrent();
  const frameHeight = Math.max((frame.height ?? 0) - innerHeight * zoom, 0);
  await explainBar(frameHeight);
  if (!isFitDue) return;
  isFitDue = false;
  await fitWindow(frame, zoom, frameHeight);
}

async function explainBar(frameHeight: number): Promise<void> {
  const targets = frameHeight >= FRAME_WITH_BAR ? await chrome.debugger?.getTargets() : [];
  const hasBar = !!targets?.some(({ attached }) => attached);
  if (byId("bar-note").hidden !== hasBar) return;
  byId("bar-note").hidden = !hasBar;
  // The buttons have moved under the pointer.
  restartGuard();
}

/** No taller than the question, so that it hides little of the page. */
async function fitWindow(
  {
    id = chrome.windows.WINDOW_ID_CURRENT,
    top = 0,
    left = 0,
    width: now = outerWidth,
  }: chrome.windows.Window,
  zoom: number,
  frameHeight: number,
): Promise<void> {
  const { availTop = 0, availLeft = 0 } = screen as { availTop?: number; availLeft?: number };
  // Firefox zooms the sizes of the screen too.
  const scale = now / outerWidth;
  const room = Math.floor((availTop + screen.availHeight) * scale) - top - SCREEN_MARGIN;
  const height = Math.min(Math.ceil((document.body.offsetHeight + 1) * zoom + frameHeight), room);
  // The width too, since --window-size overrides the one that the window was opened with.
  const width = Math.floor(Math.min(PROMPT_WIDTH * zoom, screen.availWidth * scale));
  const furthest = Math.floor((availLeft + screen.availWidth) * scale) - width;
  const size = { width, height, ...(left > furthest && { left: furthest }) };
  // Whatever makes the browser refuse the size, the page then scrolls.
  await chrome.windows.update(id, size).catch(() => {});
}

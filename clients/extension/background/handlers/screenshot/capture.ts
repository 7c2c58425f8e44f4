import { fromBase64 } from "../../../protocol/base64.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import type { Box } from "../../../protocol/tree.ts";
import { ignoreBrowserError, ignoring } from "../../lib/errors.ts";
import { platform } from "../../platform/index.ts";
import { DebuggerLost } from "../../tab/debugger.ts";
import type { Frame } from "../../tab/frame.ts";
import type { Tab } from "../../tab/tab.ts";

// Drawing and encoding a large picture takes longer than a read.
const CAPTURE_TIMEOUT_MS = 12_000;

/** A picture, and the part of the page that it shows, in CSS pixels from the viewport's corner. */
export interface Capture {
  bitmap: ImageBitmap;
  area: Box;
}

/** `magnification` is the pixels wanted for each pixel that the screen has there. */
export async function capture(
  tab: Tab,
  area: Box,
  view: Box,
  magnification: number,
): Promise<Capture> {
  const viewport = { ...view, x: 0, y: 0 };
  const inView =
    area.x > -1 &&
    area.y > -1 &&
    area.x + area.width < view.width + 1 &&
    area.y + area.height < view.height + 1;
  if (tab.debugger.isAttached) {
    // A clip makes the page flicker for the person, so we crop what is on screen ourselves:
    // https://github.com/microsoft/playwright/issues/29487
    const isOnScreen = inView && magnification <= 1.01;
    const zoom = await chrome.tabs.getZoom(tab.id);
    const clip = {
      x: (view.x + area.x) * zoom,
      y: (view.y + area.y) * zoom,
      width: area.width * zoom,
      height: area.height * zoom,
      scale: magnification,
    };
    try {
      const options = {
        format: "png",
        optimizeForSpeed: true,
        ...(!isOnScreen && { clip, captureBeyondViewport: !inView }),
      };
      const send = () =>
        tab.debugger.send<{ data: string }>("Page.captureScreenshot", options, CAPTURE_TIMEOUT_MS);
      const { data } = await (inView ? send() : keepingLayout(tab, send));
      return { bitmap: await decode(data), area: isOnScreen ? viewport : area };
    } catch (error) {
      if (!(error instanceof DebuggerLost)) throw error;
    }
  }
  if (platform.captureTab) {
    const inDocument = { ...area, x: view.x + area.x, y: view.y + area.y };
    const url = await platform.captureTab(tab.id, inDocument, magnification * devicePixelRatio);
    return { bitmap: await decode(url.slice(url.indexOf(",") + 1)), area };
  }
  if (!inView) throw noDebugger("only what is in view can be captured");
  return { bitmap: await captureActiveTab(tab), area: viewport };
}

/** Chromium drops the scrollbars for a full page. See test_a_full_page_is_left_as_it_was. */
async function keepingLayout<T>(tab: Tab, send: () => Promise<T>): Promise<T> {
  await tryInEach(tab.openFrames(), (frame) => frame.call("holdPageWidth"));
  return send().finally(() =>
    tryInEach(tab.openFrames(), (frame) => frame.call("restoreScrollbars")),
  );
}

/** For setting up and cleaning up, which a document that is gone or busy must not fail. */
export async function tryInEach(frames: Frame[], call: (frame: Frame) => Promise<unknown>) {
  await Promise.all(frames.map((frame) => call(frame).catch(ignoring(BridgeError))));
}

async function captureActiveTab(tab: Tab): Promise<ImageBitmap> {
  let switched = false;
  const onSwitch = () => {
    switched = true;
  };
  chrome.tabs.onActivated.addListener(onSwitch);
  try {
    const { active, windowId } = await tab.info();
    const url =
      active &&
      (await chrome.tabs.captureVisibleTab(windowId, { format: "png" }).catch(ignoreBrowserError));
    // This captures whichever tab is in front.
    if (!url || switched || !(await tab.info()).active)
      throw noDebugger("only the tab in front can be captured, as after a focus_tab step");
    return await decode(url.slice(url.indexOf(",") + 1));
  } finally {
    chrome.tabs.onActivated.removeListener(onSwitch);
  }
}

function decode(base64: string): Promise<ImageBitmap> {
  return createImageBitmap(new Blob([fromBase64(base64)]));
}

function noDebugger(consequence: string): BridgeError {
  return new BridgeError(
    "unsupported_action",
    `The browser gives us no debugger on this page, so ${consequence}. Use observe.`,
  );
}

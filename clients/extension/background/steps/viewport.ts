// viewport: gives the tab another size, colour scheme or locale, or its own back.

import { capabilitiesOf } from "../../protocol/browsers.ts";
import { BridgeError } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { beginObserving, settle } from "../engine/settle.ts";
import { platform } from "../platform/index.ts";
import { DebuggerLost } from "../tab/debugger.ts";
import { ignorePageError } from "../tab/frame.ts";
import type { Snapshot } from "../tab/snapshot.ts";
import { retryAcrossNavigation } from "../tab/tab.ts";
import { unsentInputOf } from "../tab/unsent-input.ts";
import { awaitPaint, describeViewport } from "../tab/viewport.ts";

/** Call before any step of the batch runs. */
export function assertCanEmulate({ locale }: Step): void {
  if (!capabilitiesOf(platform.kind).includes("viewport"))
    throw new BridgeError(
      "unsupported_action",
      "viewport needs a browser built on Chromium. No step ran.",
    );
  try {
    Intl.getCanonicalLocales(locale);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new BridgeError("invalid_tool_input", "locale must be a language tag such as de-DE.");
  }
}

export async function viewport(batch: Batch, step: Step): Promise<void> {
  const { tab, agent } = batch;
  const { origin } = await tab.enter(batch, "act");
  if (describeViewport(step)) assertHasDebugger(batch);
  // An app may draw another layout from scratch, without what was typed into the first.
  if (step.width && (await unsentInputOf(tab, agent)).hasInput) {
    throw new BridgeError(
      "permission_denied",
      "This tab may hold the person's unsent input, which another layout could lose. This step did not run. Use open_tab first.",
    );
  }
  // So that the result's delta has the old layout to start from.
  await reportViewport(batch, await batch.snapshot("shape"));
  const baseline = await beginObserving(tab);
  batch.markSent();
  await (describeViewport(step) ? setViewport(batch, origin, step) : tab.viewport.reset(agent));
  await retryAcrossNavigation(async () => awaitPaint(await tab.enter(batch, "read")));
  await settle(batch, baseline, "value");
  batch.unreportedViewport = { tab, step };
}

export async function setViewport(batch: Batch, origin: string, step: Step): Promise<void> {
  const { tab, agent } = batch;
  assertHasDebugger(batch);
  const [locale] = Intl.getCanonicalLocales(step.locale);
  try {
    await tab.viewport.set(agent, origin, { ...step, locale });
  } catch (error) {
    await tab.viewport.reset(agent);
    if (!(error instanceof DebuggerLost)) throw error;
    // As when another tab in the same process has a locale already.
    const message = `The browser refused this viewport, and the tab has its own again: ${error.message}`;
    throw new BridgeError("unsupported_action", message);
  }
}

function assertHasDebugger({ tab }: Batch): void {
  if (tab.debugger.isAttached) return;
  const message = "The browser gives us no debugger on this page, so its viewport cannot be set.";
  throw new BridgeError("unsupported_action", message);
}

/**
 * As the page has it, which is not always what was asked for. Later steps may load another page, so
 * call this before the next viewport and at the end of the batch.
 */
export async function reportViewport(batch: Batch, { frames: [top] }: Snapshot): Promise<void> {
  const { tab, agent, unreportedViewport } = batch;
  batch.unreportedViewport = undefined;
  if (!top || unreportedViewport?.tab !== tab) return;
  const { step } = unreportedViewport;
  if (describeViewport(step) && !tab.viewport.isSetBy(agent)) return;
  const page = await top.call("environment").catch(ignorePageError);
  if (!page) return;
  const has = describeViewport({
    ...page,
    mobile: step.mobile && page.isTouch,
    colorScheme: page.isDark ? "dark" : "light",
    locale: page.language,
  });
  const lead = describeViewport(step) ? "" : "Reset: ";
  const remark =
    step.mobile && page.width > (step.width ?? 0) + 1
      ? `. The page is wider than the ${step.width} px screen: it overflows, or has no viewport meta tag.`
      : "";
  tab.effects.addFor(agent, { kind: "viewport", text: lead + has + remark });
}

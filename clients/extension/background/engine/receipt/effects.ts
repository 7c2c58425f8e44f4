// Puts a tab's downloads, new tabs, dialogs and messages on the receipt of the step behind them.

import type { Agent } from "../../../protocol/generated.ts";
import type { ReceiptStep, StepEvent } from "../../../protocol/receipt.ts";
import { downloadName } from "../../files/downloads.ts";
import { receiptStore } from "../../state/receipt-store.ts";
import type { Effect } from "../../tab/effects.ts";
import type { Tab } from "../../tab/tab.ts";
import { shownText, shownUrl } from "./shown-text.ts";
import { addEvent } from "./write-list.ts";
import { attributeNewTab, stepBehind } from "./writes.ts";

const MAX_MESSAGES = 2;
const MAX_MESSAGE_LENGTH = 150;

export function recordEffect(tab: Tab, agent: Agent, effect: Effect): void {
  const step = stepBehind(tab);
  if (!step) return;
  switch (effect.kind) {
    case "openedTabs":
      attributeNewTab(step, effect.tabId);
      addOnce(step, { kind: "tab", url: shownUrl(effect.url) });
      return;
    case "downloads":
      downloadName(agent, effect.id)
        .then((name) => add(step, { kind: "download", name: shownText(name) }))
        .catch(console.error);
      return;
    case "dialogs": {
      // The rest of an answer is advice for the agent.
      const [answer = ""] = effect.answer.split(":");
      const message = shownText(effect.message);
      add(step, { kind: "dialog", type: effect.type, message, answer });
      return;
    }
    case "messages":
    case "toasts":
      if (step.events.filter(({ kind }) => kind === "message").length < MAX_MESSAGES)
        addOnce(step, { kind: "message", text: shownText(effect.text, MAX_MESSAGE_LENGTH) });
  }
}

function addOnce(step: ReceiptStep, event: StepEvent): void {
  const text = JSON.stringify(event);
  if (!step.events.some((other) => JSON.stringify(other) === text)) add(step, event);
}

function add(step: ReceiptStep, event: StepEvent): void {
  addEvent(step, event);
  receiptStore.touch(step);
}

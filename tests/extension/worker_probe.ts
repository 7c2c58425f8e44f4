// The real worker, with a handle on what the engine calls. Only tests bundle this file.

import "../../clients/extension/background/index.ts";
import { ceilingFor, levelFor } from "../../clients/extension/background/permissions/grants.ts";
import { promptUser } from "../../clients/extension/background/permissions/prompts.ts";
import { logRequest, markWorking } from "../../clients/extension/background/state/activity.ts";
import { mayUsePrivateWindows } from "../../clients/extension/background/state/settings.ts";
import type { Question } from "../../clients/extension/protocol/prompts.ts";

const asked: { withdraw(): void; outcome?: unknown }[] = [];

/** Gives the question's place in `asked`. */
function startAsking(question: Question): number {
  const controller = new AbortController();
  const entry: (typeof asked)[number] = { withdraw: () => controller.abort() };
  promptUser(question, controller.signal).then(
    async (decision) => {
      const files = decision.answer === "allowed" && decision.files;
      entry.outcome = files ? await Promise.all(files.map(describe)) : decision.answer;
    },
    (error) => {
      entry.outcome = error.code;
    },
  );
  return asked.push(entry) - 1;
}

async function describe(file: File) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await file.arrayBuffer()));
  const sha256 = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return { name: file.name, type: file.type, sha256 };
}

Object.assign(globalThis, {
  probe: {
    asked,
    startAsking,
    levelFor,
    ceilingFor,
    mayUsePrivateWindows,
    logRequest,
    markWorking,
  },
});
